#include "io/descriptor.hpp"

#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>

namespace kprof::io {
namespace {

constexpr std::array write_signals{SIGPIPE, SIGXFSZ};

// A new descriptor gets the lowest free number. So while `open_file` runs, any free number below 3 is taken
// by a placeholder, on which another thread's reads and writes fail just as on a closed descriptor.
template <class Open>
int open_above_standard(const Open& open_file) {
  std::array<int, 3> placeholders{-1, -1, -1};
  for (int standard = 0; standard <= STDERR_FILENO; ++standard) {
    if (fcntl(standard, F_GETFD) < 0) placeholders.at(standard) = open("/", O_PATH | O_CLOEXEC);
  }
  const int number = open_file();
  const int cause = errno;
  for (const int placeholder : placeholders) {
    if (placeholder >= 0) close(placeholder);
  }
  errno = cause;
  return number;
}

}  // namespace

FileId FileId::of(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 ? FileId{status.st_dev, status.st_ino} : FileId();
}

FileId FileId::of(const std::string& path) {
  struct stat status {};
  return stat(path.c_str(), &status) == 0 ? FileId{status.st_dev, status.st_ino} : FileId();
}

WriteSignalsBlocked::WriteSignalsBlocked() {
  sigset_t blocked;
  sigemptyset(&blocked);
  for (const int signal : write_signals) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, &mask_before_);
  sigpending(&pending_before_);
}

// A signal that was pending before is the program's own, and stays pending.
WriteSignalsBlocked::~WriteSignalsBlocked() {
  const int cause = errno;
  if (cause == EPIPE || cause == EFBIG) {
    const int signal = cause == EPIPE ? SIGPIPE : SIGXFSZ;
    sigset_t raised;
    sigemptyset(&raised);
    sigaddset(&raised, signal);
    const timespec no_wait{};
    if (sigismember(&pending_before_, signal) == 0) sigtimedwait(&raised, nullptr, &no_wait);
  }
  pthread_sigmask(SIG_SETMASK, &mask_before_, nullptr);
  errno = cause;
}

std::size_t write_all(int descriptor, std::string_view text, off_t offset) {
  std::size_t written = 0;
  while (written < text.size()) {
    const std::string_view rest = text.substr(written);
    const auto part =
        offset < 0 ? ::write(descriptor, rest.data(), rest.size())
                   : pwrite(descriptor, rest.data(), rest.size(), offset + static_cast<off_t>(written));
    if (part > 0) {
      written += part;
    } else if (part == 0 || errno != EINTR) {
      break;
    }
  }
  return written;
}

Descriptor::Descriptor(const std::string& path, int flags)
    : number_(open_above_standard([&] { return open(path.c_str(), flags | O_CLOEXEC, 0666); })) {}

Descriptor Descriptor::unique(std::string& path, int suffix_size) {
  Descriptor file;
  file.number_ = open_above_standard([&] { return mkostemps(path.data(), suffix_size, O_CLOEXEC); });
  return file;
}

struct stat Descriptor::status() const {
  struct stat result {};
  fstat(number_, &result);
  return result;
}

bool Descriptor::close() { return number_ < 0 || ::close(release()) == 0; }

}  // namespace kprof::io
