#include "io/tool.hpp"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <chrono>
#include <system_error>
#include <thread>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "io/files.hpp"

namespace kprof::io {
namespace {

[[noreturn]] void refuse_running(const std::string& program, int error) {
  throw Error("cannot run " + text::quote(program) + ": " + std::generic_category().message(error));
}

std::string printed_to(const Descriptor& file) {
  std::string all(static_cast<std::size_t>(file.status().st_size), '\0');
  const ssize_t size = pread(file.number(), all.data(), all.size(), 0);
  all.resize(size < 0 ? 0 : static_cast<std::size_t>(size));
  return all;
}

// Nothing if the host program took the status first, as it does by ignoring SIGCHLD.
std::optional<int> wait_for_tool(pid_t child, const std::string& program, std::chrono::minutes patience) {
  const auto deadline = std::chrono::steady_clock::now() + patience;
  for (int status = 0; std::chrono::steady_clock::now() < deadline;) {
    const pid_t ended = waitpid(child, &status, WNOHANG);
    if (ended != 0) return ended == child ? std::optional(status) : std::nullopt;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
  throw Error(text::quote(program) + " did not end within " + text::counted(patience.count(), "minute"));
}

}  // namespace

std::optional<std::string> find_cuda_tool(std::string_view name) {
  std::string folders = text::variable("PATH").value_or("");
  for (const char* toolkit : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto folder = text::variable(toolkit)) folders += ":" + *folder + "/bin";
  }
  folders += ":/usr/local/cuda/bin";
  for (const std::string_view folder : text::split(folders, ':')) {
    const std::string path = std::string(folder).append("/").append(name);
    if (folder.front() == '/' && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

std::string run_tool(const std::string& program, std::vector<std::string> arguments, std::string_view input,
                     std::chrono::minutes patience) {
  // Its three standard streams are files, so neither side can block on a full pipe.
  std::array<Descriptor, 3> streams;
  for (Descriptor& stream : streams) {
    stream = nameless_file();
    if (!stream) refuse_running(program, errno);
  }
  if (write_all(streams[STDIN_FILENO].number(), input, 0) != input.size()) refuse_running(program, errno);

  arguments.insert(arguments.begin(), program);
  std::vector<char*> words(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) words[i] = arguments[i].data();
  std::array<char*, 1> no_variables{};  // So that it loads nothing that the host program preloads.

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  for (int i = 0; i < 3; ++i) posix_spawn_file_actions_adddup2(&actions, streams.at(i).number(), i);
  pid_t child = 0;
  const int error =
      posix_spawn(&child, program.c_str(), &actions, nullptr, words.data(), no_variables.data());
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) refuse_running(program, error);

  const auto status = wait_for_tool(child, program, patience);
  std::string output = printed_to(streams[STDOUT_FILENO]);
  if (status ? *status == 0 : !output.empty()) return output;
  const std::string complaint = printed_to(streams[STDERR_FILENO]);
  const auto lines = text::split(complaint, '\n');
  throw ToolFailure(
      text::quote(program) + " failed" + (lines.empty() ? "" : ": " + text::quote(lines.front())), complaint);
}

}  // namespace kprof::io
