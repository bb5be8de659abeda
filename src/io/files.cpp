#include "io/files.hpp"

#include <fcntl.h>
#include <poll.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <cstdio>
#include <filesystem>
#include <thread>

#include "base/text/coded_error.hpp"
#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "io/standard_streams.hpp"

namespace kprof::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view temporary_suffix = ".json";

std::string temporary_pattern() {
  return text::variable("TMPDIR").value_or("/tmp") + "/kprof-XXXXXX" + std::string(temporary_suffix);
}

// `patience_ms` is how long a descriptor that does not block may go without taking anything; -1 is no limit.
void write_contents(int file, const std::string& path, const Contents& contents, int patience_ms = -1) {
  contents([&](std::string_view text) {
    const WriteSignalsBlocked blocked;
    const auto give_up_after = std::chrono::milliseconds(patience_ms);
    auto last_taken = std::chrono::steady_clock::now();
    while (true) {
      const std::size_t taken = write_all(file, text);
      text.remove_prefix(taken);
      if (text.empty()) return;
      if (errno != EAGAIN) refuse_writing(path);
      if (taken > 0) last_taken = std::chrono::steady_clock::now();
      if (patience_ms >= 0 && std::chrono::steady_clock::now() - last_taken >= give_up_after) {
        throw text::CodedError("output_failed",
                               "cannot write " + text::quote(path) + ": its reader has stopped reading");
      }
      pollfd writable{file, POLLOUT, 0};
      poll(&writable, 1, patience_ms);
    }
  });
}

// A named pipe's reader may be about to open it, as in `./app & cat pipe`.
Descriptor open_stream(const Target& target) {
  constexpr auto pause = std::chrono::milliseconds(20);
  constexpr int most_pauses = 100;
  for (int pauses = 0; pauses < most_pauses; ++pauses) {
    Descriptor stream(target.path, O_WRONLY | O_NOCTTY | (target.waits_for_reader ? 0 : O_NONBLOCK));
    if (stream) return stream;
    if (errno != ENXIO) refuse_writing(target.path);
    std::this_thread::sleep_for(pause);
  }
  throw text::CodedError("output_failed",
                         "cannot write " + text::quote(target.path) + ": nothing has it open for reading");
}

void write_stream(const Target& target, const Contents& contents) {
  constexpr int reader_patience_ms = 5000;
  if (target.descriptor < 0) {
    return write_contents(open_stream(target).number(), target.path, contents, reader_patience_ms);
  }
  const bool is_standard = target.descriptor <= STDERR_FILENO;
  const bool is_same =
      FileId::of(target.descriptor) == target.file &&
      (!is_standard || (was_open_at_load(target.descriptor) && fcntl(target.descriptor, F_GETFD) == 0));
  if (!is_same && !(is_standard && is_redirected(target.descriptor))) {
    throw text::CodedError(
        "output_failed", "cannot write " + text::quote(target.path) + ": the program has closed descriptor " +
                             std::to_string(target.descriptor) + ", or has reused it for a file of its own");
  }
  if (target.descriptor == STDOUT_FILENO) {
    const WriteSignalsBlocked blocked;
    static_cast<void>(std::fflush(stdout));
  }
  // Opening /dev/stdout anew would start at the beginning of a redirected file.
  write_contents(target.descriptor, target.path, contents);
}

void replace_file(const std::string& path, const Contents& contents) {
  make_parent_folders(path);
  // A fixed name, so that the next writer clears up after one that was killed.
  // A LockedOutput keeps writers apart.
  const std::string partial = path + ".partial";
  unlink(partial.c_str());
  Descriptor file(partial, O_WRONLY | O_CREAT | O_EXCL);
  if (!file) refuse_writing(path);
  try {
    if (struct stat old{}; stat(path.c_str(), &old) == 0) fchmod(file.number(), old.st_mode & 0777);
    write_contents(file.number(), path, contents);
    if (!file.close() || rename(partial.c_str(), path.c_str()) != 0) refuse_writing(path);
  } catch (...) {
    unlink(partial.c_str());
    throw;
  }
}

}  // namespace

Target find_target(const std::string& path) {
  constexpr int most_links = 40;  // the kernel's own limit
  std::error_code error;
  const fs::path own_descriptors = fs::canonical("/proc/self/fd", error);
  fs::path place = path;
  for (int links = 0; links < most_links; ++links) {
    const fs::path folder = fs::weakly_canonical(fs::absolute(place, error).parent_path(), error);
    if (error) break;
    place = folder / place.filename();
    const auto number = text::to_unsigned(place.filename().native());
    if (number && *number <= INT32_MAX && folder == own_descriptors)
      return {path, true, static_cast<int>(*number), FileId::of(static_cast<int>(*number))};
    const fs::path link = fs::read_symlink(place, error);
    if (error) break;
    place = folder / link;
  }
  if (fs::is_other(fs::status(path, error))) return {path, true};
  return {place.string()};
}

std::string folder_of(const std::string& path) {
  const auto slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, slash);
}

void refuse_writing(const std::string& path) {
  const int cause = errno;
  throw text::CodedError("output_failed",
                         "cannot write " + text::quote(path) + ": " + std::generic_category().message(cause));
}

void make_parent_folders(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw text::CodedError("output_failed", "cannot write " + text::quote(path) +
                                                ", because its folder cannot be made: " + error.message());
  }
}

void write_target(const Target& target, const Contents& contents) {
  if (target.stream) {
    write_stream(target, contents);
  } else {
    replace_file(target.path, contents);
  }
}

std::string temporary_file() {
  std::string path = temporary_pattern();
  if (!Descriptor::unique(path, temporary_suffix.size())) refuse_writing(path);
  return path;
}

Descriptor nameless_file() {
  std::string path = temporary_pattern();
  Descriptor file = Descriptor::unique(path, temporary_suffix.size());
  if (file) unlink(path.c_str());
  return file;
}

}  // namespace kprof::io
