#pragma once

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <iterator>
#include <stdexcept>
#include <string>
#include <vector>

// For benchmarks that time the kprof command as a whole process. Their baseline is the benchmark's own
// program, started again with an argument.
namespace commands {

inline std::string this_program() { return std::filesystem::read_symlink("/proc/self/exe"); }

inline std::string kprof() {
  return std::filesystem::path(this_program()).parent_path().parent_path() / "bin" / "kprof";
}

/// A path in the temporary folder, whose file is removed with this object.
struct ScratchFile {
  explicit ScratchFile(const std::string& name)
      : path(std::filesystem::temp_directory_path() /
             ("kprof-bench-" + std::to_string(getpid()) + "-" + name)) {}
  ~ScratchFile() { unlink(path.c_str()); }
  ScratchFile(const ScratchFile&) = delete;
  ScratchFile& operator=(const ScratchFile&) = delete;

  /// How often `text` occurs in the file.
  [[nodiscard]] std::size_t count(const std::string& text) const {
    std::ifstream file(path);
    const std::string all(std::istreambuf_iterator<char>(file), {});
    std::size_t found = 0;
    for (auto at = all.find(text); at != std::string::npos; at = all.find(text, at + 1)) ++found;
    return found;
  }

  std::string path;
};

/// Runs a command with its stdout in `output`. Throws unless it succeeds.
inline void run(std::vector<std::string> words, const ScratchFile& output) {
  std::vector<char*> arguments(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) arguments[i] = words[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.path.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0600);
  pid_t child = 0;
  const int error = posix_spawn(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (error != 0 || waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error(words[0] + " " + words[1] + " failed");
}

}  // namespace commands
