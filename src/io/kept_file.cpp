#include "io/kept_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>

#include "io/files.hpp"

namespace kprof::io {
namespace {

constexpr std::size_t mapped_bytes = 1;

// An odd number between 1 and 2 GiB: every file system can seek there, and no program is likely to.
off_t unused_position() {
  static std::atomic<std::uint32_t> count{0};
  return 0x6b700001 + 2 * static_cast<off_t>(count++ % (1U << 26));
}

}  // namespace

KeptFile::KeptFile(Descriptor file, std::string path, int access, int lock) {
  if (!file) return;
  state_ = {std::move(path), FileId::of(file.number()), access, lock};
  void* mapping = mmap(nullptr, mapped_bytes, PROT_READ, MAP_SHARED, file.number(), 0);
  if (mapping != MAP_FAILED) {
    madvise(mapping, mapped_bytes, MADV_DONTFORK);
    state_.mapping = mapping;
  }
  take(std::move(file));
}

// A program that closes every descriptor opens its next files at the lowest numbers. Far above those, a write
// that races with the closing fails, and does not reach the program's file.
void KeptFile::take(Descriptor file) {
  constexpr int out_of_the_way = 200;
  state_.number = fcntl(file.number(), F_DUPFD_CLOEXEC, out_of_the_way);
  if (state_.number < 0) state_.number = file.release();
  state_.position = lseek(state_.number, unused_position(), SEEK_SET);
}

bool KeptFile::owns_number() const {
  if (state_.number < 0) return false;
  if (state_.position < 0) return FileId::of(state_.number) == state_.id;  // its file system cannot seek
  return lseek(state_.number, 0, SEEK_CUR) == state_.position;
}

int KeptFile::descriptor(std::uint64_t size) {
  if (owns_number()) return state_.number;
  state_.number = -1;
  errno = EBADF;
  return *this && (reopen(size) || copy_from_mapping(size)) ? state_.number : -1;
}

bool KeptFile::reopen(std::uint64_t size) {
  errno = ENOENT;
  if (!is_at_its_path()) return false;
  Descriptor file(state_.path, state_.access);
  if (!file) return false;
  // With no mapping, the lock went with the descriptor, and another process may have had the file since.
  const bool taken = state_.mapping == nullptr && state_.lock != 0 &&
                     flock(file.number(), state_.lock | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  if (taken || FileId::of(file.number()) != state_.id || file.status().st_size < static_cast<off_t>(size)) {
    errno = ESTALE;
    return false;
  }
  take(std::move(file));
  return true;
}

// Only the kernel reads the mapping, so a file that has been cut short gives an error and not SIGBUS.
bool KeptFile::copy_from_mapping(std::uint64_t size) {
  if (state_.mapping == nullptr) return false;
  Descriptor copy = nameless_file();
  if (!copy) return false;
  if (size > 0) {
    // An old size of zero asks for a second mapping of the same file.
    void* whole = mremap(state_.mapping, 0, size, MREMAP_MAYMOVE);
    if (whole == MAP_FAILED) return false;
    const WriteSignalsBlocked blocked;
    const bool copied = write_all(copy.number(), {static_cast<const char*>(whole), size}) == size;
    munmap(whole, size);
    if (!copied) return false;
  }
  *this = KeptFile(std::move(copy), "", O_RDWR);
  return true;
}

void KeptFile::remove() {
  if (is_at_its_path()) unlink(state_.path.c_str());
  close();
}

void KeptFile::close() {
  // Closing alone would leave the lock with a child that has just been started, until that child calls exec.
  if (state_.lock != 0 && owns_number()) flock(state_.number, LOCK_UN);
  if (state_.mapping != nullptr) munmap(state_.mapping, mapped_bytes);
  close_inherited();
}

void KeptFile::close_inherited() {
  if (owns_number()) ::close(state_.number);
  state_ = {};
}

}  // namespace kprof::io
