#pragma once

#include <cstdint>

#include "io/descriptor.hpp"

namespace kprof::io {

/// A regular file that stays open while the program runs, and so may have its descriptor closed or replaced
/// (`closefrom`, `dup2`) at any time. It never uses or closes a descriptor that is no longer its own.
///
/// It knows its descriptor by the file position, which it sets to a value of its own. So all reading and
/// writing must name an offset (`pread`, `pwrite`). It also maps the file. The mapping outlives the
/// descriptor, and keeps both the file's `flock` and, if the file has no name, its contents.
class KeptFile {
 public:
  KeptFile() = default;
  /// `file` was opened at `path` with `access`, O_RDONLY or O_RDWR.
  /// It holds the flock `lock`, unless that is 0.
  KeptFile(Descriptor file, std::string path, int access, int lock = 0);
  KeptFile(KeptFile&& other) noexcept : state_(std::exchange(other.state_, {})) {}
  KeptFile& operator=(KeptFile&& other) noexcept {
    std::swap(state_, other.state_);
    return *this;
  }
  ~KeptFile() { close(); }

  explicit operator bool() const { return static_cast<bool>(state_.id); }
  /// Whether its path still leads to it.
  [[nodiscard]] bool is_at_its_path() const { return *this && FileId::of(state_.path) == state_.id; }

  /// A descriptor to use at once, at the cost of one `lseek`. If the program has taken the last one, the file
  /// is opened again. If it cannot be, its first `size` bytes are copied to a nameless file, which takes its
  /// place. Returns -1, and errno, if that fails too.
  int descriptor(std::uint64_t size);

  /// Removes the file, if its path still leads to it, and closes it.
  void remove();
  void close();
  /// For a forked child, which has no mapping and must leave its parent's lock standing.
  void close_inherited();

 private:
  [[nodiscard]] bool owns_number() const;
  void take(Descriptor file);
  bool reopen(std::uint64_t size);
  bool copy_from_mapping(std::uint64_t size);

  struct State {
    std::string path;
    FileId id;
    int access = 0;
    int lock = 0;
    int number = -1;
    off_t position = -1;
    void* mapping = nullptr;
  } state_;
};

}  // namespace kprof::io
