#include "cli/doctor_child.hpp"

#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <thread>

#include "base/text/strings.hpp"
#include "base/text/units.hpp"
#include "cli/json.hpp"

namespace kprof::cli {
namespace {

using Clock = std::chrono::steady_clock;

// The child sends one line for each Checkup, and this one when it has no more.
constexpr std::string_view all_checked = "done";

std::string checkup_line(const Checkup& checkup) {
  const auto& [code, message, fix] = checkup.trouble;
  return Json::array(
             {checkup.name, checkup.device.value_or(-1), checkup.health, checkup.detail, code, message, fix})
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

Checkup checkup_of_line(const std::string& line) {
  const Json fields = Json::parse(line);
  const auto word = [&](std::size_t index) { return fields.at(index).get<std::string>(); };
  const int device = fields.at(1).get<int>();
  return {word(0),
          device < 0 ? std::nullopt : std::optional(device),
          fields.at(2).get<Health>(),
          word(3),
          {word(4), word(5), word(6)}};
}

int started_or_throw(int result) {
  if (result < 0) throw Error(std::string("cannot start the checks' process: ") + std::strerror(errno));
  return result;
}

[[noreturn]] void be_the_child(int channel, int output) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  // The library prints each diagnostic too, and nothing may get into the command's JSON.
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  const auto send = [&](const std::string& line) { dprintf(channel, "%s\n", line.c_str()); };
  try {
    doctor([&](const Checkup& checkup) { send(checkup_line(checkup)); });
    send(std::string(all_checked));
  } catch (const std::exception& error) {
    dprintf(output, "%s\n", error.what());
    _exit(EXIT_FAILURE);
  }
  _exit(EXIT_SUCCESS);
}

class Child {
 public:
  Child() : output_(started_or_throw(memfd_create("kprof-doctor", 0))) {
    std::array<int, 2> ends{};
    started_or_throw(pipe(ends.data()));
    std::signal(SIGCHLD, SIG_DFL);  // if it was inherited as ignored, the child's status would be lost
    pid_ = started_or_throw(fork());
    if (pid_ == 0) be_the_child(ends[1], output_);
    close(ends[1]);
    channel_ = ends[0];
  }
  ~Child() {
    if (!status_) kill(pid_, SIGKILL);
    wait_until(Clock::now() + std::chrono::seconds(2));
    close(channel_);
    close(output_);
  }
  Child(const Child&) = delete;
  Child& operator=(const Child&) = delete;

  /// Nothing once the child is gone or the deadline has passed.
  std::optional<std::string> read_line(Clock::time_point deadline) {
    std::string line;
    for (char byte = 0; Clock::now() < deadline;) {
      pollfd wanted{channel_, POLLIN, 0};
      if (poll(&wanted, 1, 50) <= 0) continue;
      if (read(channel_, &byte, 1) != 1) break;
      if (byte == '\n') return line;
      line += byte;
    }
    return std::nullopt;
  }

  /// It never blocks: a process that is stuck inside the driver may outlive even SIGKILL.
  std::optional<int> wait_until(Clock::time_point deadline) {
    for (int status = 0; !status_; std::this_thread::sleep_for(std::chrono::milliseconds(2))) {
      if (waitpid(pid_, &status, WNOHANG) == pid_) status_ = status;
      if (Clock::now() >= deadline) break;
    }
    return status_;
  }

  [[nodiscard]] std::string last_printed_line() const {
    std::array<char, 1000> tail{};
    const off_t from = std::max<off_t>(0, lseek(output_, 0, SEEK_END) - static_cast<off_t>(tail.size()));
    const ssize_t size = std::max<ssize_t>(0, pread(output_, tail.data(), tail.size(), from));
    const auto lines = text::split({tail.data(), static_cast<std::size_t>(size)}, '\n');
    return lines.empty() ? "" : std::string(lines.back());
  }

 private:
  int output_;
  int channel_ = -1;
  pid_t pid_ = 0;
  std::optional<int> status_;
};

Diagnostic diagnose_death(const std::string& check, int status, const std::string& last_words) {
  const std::string how = WIFSIGNALED(status) ? "died of signal " + std::to_string(WTERMSIG(status)) + " (" +
                                                    strsignal(WTERMSIG(status)) + ")"
                                              : "exited with status " + std::to_string(WEXITSTATUS(status));
  const std::string jetson =
      "On a Jetson, cuptiSubscribe crashes without access to the profiling device nodes: run as root. ";
  return {"crashed",
          "the process " + how + " in the " + check + " check" +
              (last_words.empty() ? "" : ", having last printed: " + last_words),
          (check == "subscription" ? jetson : "") +
              "Set KPROF_CUPTI_LIBRARY to the CUPTI of the CUDA "
              "version that nvidia-smi shows, or reinstall the driver."};
}

Diagnostic diagnose_hang(const std::string& check, std::chrono::nanoseconds patience) {
  return {"hung",
          "the " + check + " check did not end within " +
              text::quantity(static_cast<double>(patience.count()), "ns"),
          "See whether nvidia-smi answers, and stop other profilers and debuggers on this GPU. On a slow or "
          "busy machine, raise --timeout."};
}

}  // namespace

void doctor_in_child(std::chrono::nanoseconds patience, const std::function<void(const Checkup&)>& finished) {
  Child child;
  Checkup latest{"platform", {}, Health::running, {}, {}};
  auto deadline = Clock::now() + patience;
  while (const auto line = child.read_line(deadline)) {
    if (*line == all_checked) return;
    latest = checkup_of_line(*line);
    if (latest.health != Health::running) finished(latest);
    deadline = Clock::now() + patience;
  }
  const auto status = child.wait_until(deadline);
  finished({latest.name, latest.device, Health::failed, "",
            status ? diagnose_death(latest.name, *status, child.last_printed_line())
                   : diagnose_hang(latest.name, patience)});
}

}  // namespace kprof::cli
