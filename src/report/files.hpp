#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "report/descriptor.hpp"
#include "report/json_entries.hpp"

namespace kprof::report {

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
