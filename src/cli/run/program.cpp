#include "cli/run/program.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstring>
#include <filesystem>
#include <iostream>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/variable_names.hpp"

namespace kprof::cli {
namespace {

constexpr std::array relayed_signals{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM};

std::atomic<pid_t> running_program{0};
std::atomic<int> last_stop_signal{0};
std::atomic<int> stop_signals_heard{0};

void relay_signal(int signal, siginfo_t* origin, void* /*context*/) {
  const int saved_errno = errno;
  if (signal != SIGUSR1 && signal != SIGUSR2 && signal != SIGALRM) {
    last_stop_signal = signal;
    ++stop_signals_heard;
  }
  const pid_t program = running_program;
  // A terminal sends Ctrl-C to the program as well, and a second one would interrupt its cleaning up.
  const bool program_has_it =
      origin->si_code == SI_KERNEL ? signal == SIGINT || signal == SIGQUIT : origin->si_pid == program;
  if (program != 0 && !program_has_it) kill(program, signal);
  errno = saved_errno;
}

bool is_ignored(int signal) {
  struct sigaction current {};
  return sigaction(signal, nullptr, &current) == 0 && current.sa_handler == SIG_IGN;
}

// Runs in the forked child. If the program cannot be started, errno goes back through `failure`.
[[noreturn]] void become(const Program& program, const sigset_t& signal_mask, int failure) {
  // Nothing can relay SIGKILL, and the program must not go on holding the GPU.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  for (const int signal : relayed_signals) {
    if (!is_ignored(signal)) static_cast<void>(std::signal(signal, SIG_DFL));
  }
  sigprocmask(SIG_SETMASK, &signal_mask, nullptr);
  if (program.prints_to_stderr) dup2(STDERR_FILENO, STDOUT_FILENO);
  program.variables.apply();
  if (!program.children_are_measured)
    setenv(text::only_process_variable, std::to_string(getpid()).c_str(), 1);

  std::vector<std::string> words = program.words;
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  execvp(arguments[0], arguments.data());
  const int cause = errno;
  _exit(::write(failure, &cause, sizeof cause) < 0 ? 1 : 0);
}

[[noreturn]] void refuse_start(const std::string& name, int cause) {
  std::error_code ignored;
  const bool is_here =
      cause == ENOENT && !text::contains(name, "/") && std::filesystem::exists(name, ignored);
  throw CannotStart("cannot run " + text::quote(name) + ": " + std::strerror(cause) +
                        (is_here ? "; for the one in this folder, write " + text::quote("./" + name) : ""),
                    cause == ENOENT ? 127 : 126);
}

// Adopted orphans end here too. The program is reaped last, so that no signal goes to a reused process id.
Ending wait_for(pid_t program) {
  siginfo_t child{};
  while (child.si_pid != program) {
    child.si_pid = 0;
    if (waitid(P_ALL, 0, &child, WEXITED | WNOWAIT) != 0 && errno != EINTR)
      throw Error(std::string("cannot wait for the program: ") + std::strerror(errno));
    if (child.si_pid == program) running_program = 0;
    if (child.si_pid != 0) waitpid(child.si_pid, nullptr, 0);
  }
  return child.si_code == CLD_EXITED ? Ending{child.si_status, 0} : Ending{0, child.si_status};
}

}  // namespace

std::string Ending::text() const {
  return signal != 0 ? "died of signal " + std::to_string(signal)
                     : "exited with status " + std::to_string(status);
}

SignalRelay::SignalRelay() {
  struct sigaction relay {};
  relay.sa_sigaction = relay_signal;
  relay.sa_flags = SA_SIGINFO | SA_RESTART;
  for (const int signal : relayed_signals) {
    if (is_ignored(signal)) continue;  // as under nohup, which the program must inherit
    auto& replaced = replaced_.emplace_back();
    replaced.first = signal;
    sigaction(signal, &relay, &replaced.second);
  }
}

SignalRelay::~SignalRelay() {
  for (const auto& [signal, action] : replaced_) sigaction(signal, &action, nullptr);
}

int SignalRelay::stop_signal() { return last_stop_signal; }
int SignalRelay::stop_count() { return stop_signals_heard; }

bool is_on_path(const std::string& name) {
  const std::string path = text::variable("PATH").value_or("/bin:/usr/bin");
  for (const std::string_view folder : text::split(path, ':')) {
    const auto file = std::filesystem::path(folder) / name;
    std::error_code missing;
    if (std::filesystem::is_regular_file(file, missing) && access(file.c_str(), X_OK) == 0) return true;
  }
  return false;
}

Ending run_program(const Program& program) {
  static_cast<void>(std::signal(SIGCHLD, SIG_DFL));  // were it ignored, the program's status would be lost
  std::array<int, 2> failure{};
  if (pipe2(failure.data(), O_CLOEXEC) != 0) refuse_start(program.words[0], errno);

  // A signal waits until there is a process to relay it to.
  sigset_t relayed;
  sigset_t mask;
  sigemptyset(&relayed);
  for (const int signal : relayed_signals) sigaddset(&relayed, signal);
  sigprocmask(SIG_BLOCK, &relayed, &mask);
  const pid_t child = fork();
  if (child == 0) become(program, mask, failure[1]);
  int cause = child < 0 ? errno : 0;
  if (child > 0) running_program = child;
  if (child > 0 && last_stop_signal != 0) kill(child, last_stop_signal);  // it came just before the start
  sigprocmask(SIG_SETMASK, &mask, nullptr);

  close(failure[1]);
  const bool has_started = child > 0 && read(failure[0], &cause, sizeof cause) <= 0;
  close(failure[0]);
  const Ending ending = child > 0 ? wait_for(child) : Ending{};
  if (!has_started) refuse_start(program.words[0], cause);
  return ending;
}

void adopt_orphans() { prctl(PR_SET_CHILD_SUBREAPER, 1); }

bool has_descendants() {
  pid_t ended = 0;
  do {
    ended = waitpid(-1, nullptr, WNOHANG);
  } while (ended > 0);
  return ended == 0;
}

int end_like(const Ending& ending) {
  if (ending.signal == 0) return ending.status;
  std::cout.flush();
  prctl(PR_SET_DUMPABLE, 0);  // this command's core file would replace the program's
  static_cast<void>(std::signal(ending.signal, SIG_DFL));
  static_cast<void>(std::raise(ending.signal));
  return 128 + ending.signal;
}

}  // namespace kprof::cli
