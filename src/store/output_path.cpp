#include "store/output_path.hpp"

#include <array>
#include <chrono>
#include <filesystem>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "io/files.hpp"
#include "kprof/error.hpp"
#include "store/launcher.hpp"

namespace kprof::store {
namespace {

// All of a process's sessions must get the same path, so the clock is read only once.
std::int64_t time_of_first_output() {
  using namespace std::chrono;
  static const auto first = duration_cast<microseconds>(system_clock::now().time_since_epoch()).count();
  return first;
}

std::string expand_placeholders(std::string_view pattern, const model::ProcessInfo& process) {
  std::string path;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      path += pattern[i];
      continue;
    }
    switch (++i < pattern.size() ? pattern[i] : '\0') {
      case 'p': path += std::to_string(process.id); break;
      case 'h': path += process.host; break;
      case 'r': path += std::to_string(process.launcher_rank.value_or(0)); break;
      case 't': path += std::to_string(time_of_first_output()); break;
      case '%': path += '%'; break;
      default:
        throw Error("the output path " + text::quote(pattern) + " has the unknown placeholder " +
                    text::quote(pattern.substr(i - 1, 2)) +
                    "; use %p for the process id, %h for the host, %r for the rank, %t for the time "
                    "or %% for a percent sign");
    }
  }
  return path;
}

bool has_process_placeholder(std::string_view pattern) {
  for (auto at = pattern.find('%'); at != std::string_view::npos; at = pattern.find('%', at + 2)) {
    if (pattern.substr(at, 2) == "%p") return true;
  }
  return false;
}

}  // namespace

std::optional<std::string> bazel_folder() {
  const auto test_outputs = text::variable("TEST_UNDECLARED_OUTPUTS_DIR");
  return test_outputs ? test_outputs : text::variable("BUILD_WORKING_DIRECTORY");
}

std::string resolve_output_path(std::string_view pattern) {
  return resolve_output_path(pattern, describe_this_process());
}

std::string resolve_output_path(std::string_view pattern, const model::ProcessInfo& process) {
  if (pattern.empty()) throw Error("the output path is empty; name a file, such as \"report.json\"");
  if (pattern.find('\0') != std::string_view::npos) {
    throw Error("the output path " + text::quote(pattern) + " holds a null character");
  }
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path path = fs::absolute(
      fs::path(bazel_folder().value_or("")) / text::expand_home(expand_placeholders(pattern, process)),
      error);
  if (error)
    throw Error("cannot find the folder of the output path " + text::quote(pattern) + ": " + error.message());
  if (!path.has_filename() || fs::is_directory(path, error)) {
    throw Error("the output path " + text::quote(pattern) + " is a folder; name a file in it");
  }
  return path.string();
}

std::string absolute_pattern(std::string_view pattern) {
  namespace fs = std::filesystem;
  if (pattern.empty() || pattern.front() == '/' || text::expand_home(pattern) != pattern)
    return std::string(pattern);
  std::error_code error;
  const fs::path folder = fs::absolute(bazel_folder().value_or("."), error);
  if (error) return std::string(pattern);
  return (fs::path(literal_pattern((folder.filename() == "." ? folder.parent_path() : folder).string())) /
          pattern)
      .string();
}

std::string literal_pattern(std::string_view path) {
  std::string pattern;
  for (const char c : path) pattern.append(c == '%' ? 2 : 1, c);
  return pattern;
}

std::optional<Diagnostic> misleading_extension(const std::string& path) {
  // Each extension, and the format of `kprof show` that it suggests, if there is one.
  constexpr std::array<std::pair<std::string_view, std::string_view>, 19> extensions{{
      {".html", "html"},
      {".htm", "html"},
      {".csv", "csv"},
      {".tsv", "csv"},
      {".xlsx", "csv"},
      {".md", "markdown"},
      {".markdown", "markdown"},
      {".txt", "text"},
      {".trace", "trace"},
      {".pftrace", "trace"},
      {".ncu-rep", ""},
      {".nsys-rep", ""},
      {".sqlite", ""},
      {".xml", ""},
      {".yaml", ""},
      {".yml", ""},
      {".pdf", ""},
      {".gz", ""},
      {".zip", ""},
  }};
  const std::string extension = text::lower(std::filesystem::path(path).extension().string());
  for (const auto& [known, format] : extensions) {
    if (extension != known) continue;
    const std::string conversion =
        format.empty() ? "" : ", and convert it with `kprof show FILE --format " + std::string(format) + "`";
    return Diagnostic{
        "output_is_json",
        text::quote(path) + " holds JSON, as every saved report does; name it .json" + conversion, ""};
  }
  return std::nullopt;
}

std::string tagged_path(std::string_view path, std::string_view tag) {
  std::filesystem::path tagged(path);
  return tagged.replace_extension(std::string(tag) + tagged.extension().string()).string();
}

std::string child_output_pattern(std::string_view pattern) {
  try {
    const bool stream = io::find_target(resolve_output_path(pattern)).stream;
    if (!stream && !has_process_placeholder(pattern)) return tagged_path(pattern, "%p");
  } catch (const Error&) {
    return std::string(pattern);
  }
  return std::string(pattern);
}

}  // namespace kprof::store
