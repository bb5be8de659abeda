#pragma once

#include <sys/stat.h>

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "report/json_entries.hpp"

namespace kprof::report {

/// Owns a file descriptor.
class Descriptor {
 public:
  Descriptor() = default;
  explicit Descriptor(int number) : number_(number) {}
  /// Closed on exec. If it cannot be opened it is false, and errno says why.
  Descriptor(const std::string& path, int flags);
  Descriptor(Descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }
  /// All zero if it is not open.
  [[nodiscard]] struct stat status() const;

  /// How much was written. If that is not all, errno says why.
  [[nodiscard]] std::size_t write(std::string_view text) const;
  /// As `write`, but a closed pipe or the file size limit cannot end the program with a signal.
  [[nodiscard]] std::size_t write_without_signals(std::string_view text) const;
  /// False if the file system reports a late failure, as NFS does for a full disk.
  bool close();

 private:
  int number_ = -1;
};

/// What an output path leads to.
struct Target {
  /// With symbolic links followed, so that replacing the file leaves them standing.
  std::string path;
  /// A pipe, a device or one of the process's descriptors, which is written in place and has no journal.
  bool stream = false;
  int descriptor = -1;  ///< 1 for `/dev/stdout`, even where that is redirected to a file.
};
Target find_target(const std::string& path);

/// Throws Error with errno's meaning.
[[noreturn]] void refuse_writing(const std::string& path);
/// Throws Error if one cannot be made.
void make_parent_folders(const std::string& path);

/// Gives all of a file's text to a sink.
using Contents = std::function<void(const TextSink&)>;
/// A file is replaced whole or not at all, and keeps its permissions. Throws Error.
void write_target(const Target& target, const Contents& contents);

/// A new private file in the folder for temporary files, and its path. Throws Error.
std::pair<Descriptor, std::string> temporary_file();

}  // namespace kprof::report
