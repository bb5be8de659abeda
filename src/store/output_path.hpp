#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "kprof/error.hpp"
#include "store/launcher.hpp"

namespace kprof::store {

/// Where relative output paths start under Bazel: TEST_UNDECLARED_OUTPUTS_DIR, else BUILD_WORKING_DIRECTORY.
std::optional<std::string> bazel_folder();

/// Expands `~`, `%p`, `%h`, `%r`, `%t` and `%%`, and makes the path absolute. Throws Error for a bad pattern.
std::string resolve_output_path(std::string_view pattern);
/// The same with another process's id, host and rank.
std::string resolve_output_path(std::string_view pattern, const model::ProcessInfo& process);

/// A pattern that names the same files after the program has changed its current folder.
std::string absolute_pattern(std::string_view pattern);

/// The pattern that names exactly this path, whatever percent signs it has.
std::string literal_pattern(std::string_view path);

/// A remark for a path such as "out.html", whose name promises something other than JSON.
std::optional<Diagnostic> misleading_extension(const std::string& path);

/// `path` with `tag` before its extension: "out.json" and "12" give "out.12.json".
std::string tagged_path(std::string_view path, std::string_view tag);

/// The output pattern for a forked child of a process that writes to `pattern`: "out.json" gives
/// "out.%p.json". A pattern that has `%p` is unchanged. So is a stream, such as /dev/stdout or a pipe, to
/// which each process writes a report of its own. Does not throw for a bad pattern, which Output will refuse.
std::string child_output_pattern(std::string_view pattern);

}  // namespace kprof::store
