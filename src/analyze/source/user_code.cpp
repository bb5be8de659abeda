#include "analyze/source/user_code.hpp"

#include <algorithm>
#include <array>

#include "base/text/strings.hpp"

namespace kprof::analyze {
namespace {

// These are tried first, because the toolkit's folders hold CUB and Thrust.
constexpr std::array library_path_parts = {
    "/cub/agent/",       "/cub/block/",    "/cub/detail/",    "/cub/device/", "/cub/grid/",
    "/cub/iterator/",    "/cub/thread/",   "/cub/util_",      "/cub/warp/",   "/thrust/",
    "/include/cutlass/", "/include/cute/", "/torch/include/",
};

constexpr std::array toolkit_path_parts = {
    // Where NVIDIA's installers, conda, pip and Debian put the headers.
    "/usr/local/cuda",
    "/opt/cuda/",
    "/bin/../include/",
    "/bin/..//include/",
    "-linux/include/",
    "/hpc_sdk/",
    "-packages/nvidia/",
    "/usr/include/",
    // Parts of the toolkit that projects keep copies of.
    "/include/crt/",
    "/cooperative_groups",
    "/cuda/std/",
    "/cuda/__",
    "/libcudacxx/",
    "/cuda_fp16.h",
    "/cuda_bf16.h",
    "/cuda_fp8.h",
    // Other compilers.
    "/include/c++/",
    "/lib/clang/",
    "__nv_nvrtc_builtin_header.h",
    "/triton/language/",
    "/_inductor/runtime/triton_helpers.py",
};

}  // namespace

Author author_of(std::string_view path) {
  if (text::ends_with(path, ".cu")) return Author::user;  // It is no header, whatever its folders are named.
  const auto has = [&](const char* part) { return text::contains(path, part); };
  if (std::any_of(library_path_parts.begin(), library_path_parts.end(), has)) return Author::library;
  return std::any_of(toolkit_path_parts.begin(), toolkit_path_parts.end(), has) ? Author::toolkit
                                                                                : Author::user;
}

const symbols::Frame* UserCode::line_to_show(const symbols::Frame* innermost) {
  const symbols::Frame* best = nullptr;
  Author best_author = Author::toolkit;
  for (const symbols::Frame* frame = innermost; frame != nullptr; frame = frame->caller) {
    if (frame->line == 0) continue;
    const auto [at, is_new] = authors_.try_emplace(frame->file);
    if (is_new) at->second = author_of(frame->file->path);
    if (best != nullptr && at->second >= best_author) continue;
    best = frame;
    best_author = at->second;
  }
  return best;
}

}  // namespace kprof::analyze
