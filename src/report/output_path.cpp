#include "report/output_path.hpp"

#include <unistd.h>

#include <array>
#include <filesystem>

#include "kprof/error.hpp"
#include "report/files.hpp"
#include "text/settings.hpp"
#include "text/strings.hpp"

namespace kprof::report {
namespace {

std::optional<int> rank_in(const char* variable) {
  const auto rank = text::to_unsigned(text::variable(variable).value_or(""));
  return rank && *rank <= INT32_MAX ? std::optional(static_cast<int>(*rank)) : std::nullopt;
}

std::string expand_placeholders(std::string_view pattern) {
  std::string path;
  for (std::size_t i = 0; i < pattern.size(); ++i) {
    if (pattern[i] != '%') {
      path += pattern[i];
      continue;
    }
    switch (++i < pattern.size() ? pattern[i] : '\0') {
      case 'p': path += std::to_string(getpid()); break;
      case 'h': path += host_name(); break;
      case 'r': path += std::to_string(process_rank().value_or(0)); break;
      case '%': path += '%'; break;
      default:
        throw Error("the output path " + text::quote(pattern) + " has the unknown placeholder " +
                    text::quote(pattern.substr(i - 1, 2)) +
                    "; use %p for the process id, %h for the host, %r for the rank or %% for a percent sign");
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

std::optional<int> process_rank() {
  // Launchers nest, and the innermost knows best: Slurm may start mpirun, and either may start torchrun.
  if (text::variable("TORCHELASTIC_RUN_ID") && rank_in("RANK")) return rank_in("RANK");
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMI_RANK", "PMIX_RANK", "RANK", "SLURM_PROCID"}) {
    if (const auto rank = rank_in(variable)) return rank;
  }
  return std::nullopt;
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

std::optional<std::string> bazel_folder() {
  const auto test_outputs = text::variable("TEST_UNDECLARED_OUTPUTS_DIR");
  return test_outputs ? test_outputs : text::variable("BUILD_WORKING_DIRECTORY");
}

std::string resolve_output_path(std::string_view pattern) {
  if (pattern.empty()) throw Error("the output path is empty; name a file, such as \"report.json\"");
  if (pattern.find('\0') != std::string_view::npos) {
    throw Error("the output path " + text::quote(pattern) + " holds a null character");
  }
  namespace fs = std::filesystem;
  std::error_code error;
  const fs::path path =
      fs::absolute(fs::path(bazel_folder().value_or("")) / expand_placeholders(pattern), error);
  if (error)
    throw Error("cannot find the folder of the output path " + text::quote(pattern) + ": " + error.message());
  if (!path.has_filename() || fs::is_directory(path, error)) {
    throw Error("the output path " + text::quote(pattern) + " is a folder; name a file in it");
  }
  return path.string();
}

std::string tagged_path(std::string_view path, std::string_view tag) {
  std::filesystem::path tagged(path);
  return tagged.replace_extension(std::string(tag) + tagged.extension().string()).string();
}

std::string child_output_pattern(std::string_view pattern) {
  try {
    const bool stream = find_target(resolve_output_path(pattern)).stream;
    if (!stream && !has_process_placeholder(pattern)) return tagged_path(pattern, "%p");
  } catch (const Error&) {
    return std::string(pattern);
  }
  return std::string(pattern);
}

}  // namespace kprof::report
