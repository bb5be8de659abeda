#include "report/files.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>

#include "text/settings.hpp"
#include "text/strings.hpp"

namespace kprof::report {
namespace {

namespace fs = std::filesystem;

void write_contents(int file, const std::string& path, const Contents& contents) {
  contents([&](std::string_view text) {
    const WriteSignalsBlocked blocked;
    if (write_all(file, text) != text.size()) refuse_writing(path);
  });
}

void write_stream(const Target& target, const Contents& contents) {
  if (target.descriptor == STDOUT_FILENO) static_cast<void>(std::fflush(stdout));
  // Opening /dev/stdout anew would start at the beginning of a redirected file.
  if (target.descriptor >= 0) return write_contents(target.descriptor, target.path, contents);
  const Descriptor stream(target.path, O_WRONLY | O_NOCTTY);
  if (!stream) refuse_writing(target.path);
  write_contents(stream.number(), target.path, contents);
}

void replace_file(const std::string& path, const Contents& contents) {
  make_parent_folders(path);
  // A fixed name, so that the next writer clears up after one that was killed. A Claim keeps writers apart.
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
      return {path, true, static_cast<int>(*number)};
    const fs::path link = fs::read_symlink(place, error);
    if (error) break;
    place = folder / link;
  }
  if (fs::is_other(fs::status(path, error))) return {path, true};
  return {place.string()};
}

void refuse_writing(const std::string& path) {
  const int cause = errno;
  throw Error("cannot write " + text::quote(path) + ": " + std::generic_category().message(cause));
}

void make_parent_folders(const std::string& path) {
  const fs::path folder = fs::path(path).parent_path();
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    throw Error("cannot write " + text::quote(path) +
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

std::pair<Descriptor, std::string> temporary_file() {
  constexpr std::string_view suffix = ".json";
  std::string path = text::variable("TMPDIR").value_or("/tmp") + "/kprof-XXXXXX" + std::string(suffix);
  Descriptor file = Descriptor::unique(path, suffix.size());
  if (!file) refuse_writing(path);
  return {std::move(file), path};
}

}  // namespace kprof::report
