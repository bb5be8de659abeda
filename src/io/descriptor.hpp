#pragma once

#include <sys/stat.h>

#include <csignal>
#include <string>
#include <string_view>
#include <utility>

namespace kprof::io {

/// Tells files apart, whatever their names. It is false for a file that does not exist.
struct FileId {
  static FileId of(int descriptor);
  static FileId of(const std::string& path);

  explicit operator bool() const { return inode != 0 || device != 0; }
  bool operator==(const FileId& other) const { return device == other.device && inode == other.inode; }
  bool operator!=(const FileId& other) const { return !(*this == other); }

  dev_t device = 0;
  ino_t inode = 0;
};

/// While it lives, a closed pipe or the file size limit makes this thread's writes fail, where they would
/// otherwise end the program with a signal.
class WriteSignalsBlocked {
 public:
  WriteSignalsBlocked();
  ~WriteSignalsBlocked();
  WriteSignalsBlocked(const WriteSignalsBlocked&) = delete;
  WriteSignalsBlocked& operator=(const WriteSignalsBlocked&) = delete;

 private:
  sigset_t mask_before_{};
  sigset_t pending_before_{};
};

/// Returns how much was written. If that is not all, errno says why. A negative `offset` writes at the
/// descriptor's own position; any other leaves that position as it is.
[[nodiscard]] std::size_t write_all(int descriptor, std::string_view text, off_t offset = -1);

/// Owns a file descriptor for the length of one call into kprof. KeptFile owns one for longer.
/// It is closed on exec, and it is never 0, 1 or 2, even if the program has closed those.
class Descriptor {
 public:
  Descriptor() = default;
  /// If the file cannot be opened the result is false, and errno says why.
  Descriptor(const std::string& path, int flags);
  /// Makes a private file, and replaces the XXXXXX that stands `suffix_size` characters from the path's end.
  static Descriptor unique(std::string& path, int suffix_size);

  Descriptor(Descriptor&& other) noexcept : number_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(number_, other.number_);
    return *this;
  }
  ~Descriptor() { close(); }

  explicit operator bool() const { return number_ >= 0; }
  [[nodiscard]] int number() const { return number_; }
  /// All zero if it is not open.
  [[nodiscard]] struct stat status() const;

  /// False if the file system reports a late failure, as NFS does for a full disk.
  bool close();
  /// The caller now owns the number.
  int release() { return std::exchange(number_, -1); }

 private:
  int number_ = -1;
};

}  // namespace kprof::io
