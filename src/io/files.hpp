#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "io/descriptor.hpp"

namespace kprof::io {

/// Takes text that lasts only as long as the call.
using TextSink = std::function<void(std::string_view)>;

/// What an output path leads to.
struct Target {
  /// With symbolic links followed, so that replacing the file leaves them standing.
  std::string path;
  /// A pipe, a device or one of the process's descriptors, which is written in place and has no journal.
  bool stream = false;
  int descriptor = -1;  ///< 1 for `/dev/stdout`, even where that is redirected to a file.
  FileId file = {};     ///< What that descriptor led to when the target was found.
  /// Whether to wait for a named pipe's reader however long it takes. A session must not hang the exit.
  bool waits_for_reader = false;
};
Target find_target(const std::string& path);

/// All before the last slash, or "." if there is none.
std::string folder_of(const std::string& path);

/// Throws Error with errno's meaning.
[[noreturn]] void refuse_writing(const std::string& path);
/// Throws Error if one cannot be made.
void make_parent_folders(const std::string& path);

/// Gives all of a file's text to a sink.
using Contents = std::function<void(const TextSink&)>;
/// A file is replaced whole or not at all, and keeps its permissions. Throws Error.
void write_target(const Target& target, const Contents& contents);

/// Makes a private file in the folder for temporary files, and returns its path. Throws Error.
std::string temporary_file();
/// A file in that folder that has no name. If it cannot be made the result is false, and errno says why.
Descriptor nameless_file();

}  // namespace kprof::io
