#include "cli/run/preload.hpp"

#include <dlfcn.h>

#include "kprof/format.hpp"

namespace kprof::cli {
namespace {

namespace fs = std::filesystem;

// It lies beside the library that this command uses, or, if that is static, in the installation's lib folder.
std::optional<fs::path> find_auto_library() {
  Dl_info library{};
  std::vector<fs::path> folders;
  std::error_code missing;
  if (dladdr(reinterpret_cast<void*>(&parse_format), &library) != 0)
    folders.push_back(fs::path(library.dli_fname).parent_path());
  const fs::path bin = fs::read_symlink("/proc/self/exe", missing).parent_path();
  folders.insert(folders.end(), {bin / KPROF_BIN_TO_LIB, bin / "../lib"});
  for (const fs::path& folder : folders) {
    const fs::path found = fs::canonical(folder, missing) / "libkprof_auto.so";
    if (!missing && fs::exists(found, missing)) return found;
  }
  return std::nullopt;
}

// The loader splits LD_PRELOAD at spaces and colons and expands `$LIB`, and nothing can be escaped.
bool suits_loader(const fs::path& path) { return path.string().find_first_of(" :$") == std::string::npos; }

}  // namespace

Preload::Preload(Variables& variables) {
  const auto library = find_auto_library();
  if (!library) return;
  has_library_ = true;
  fs::path preloaded = *library;
  if (!suits_loader(preloaded)) {
    const fs::path temporary = fs::absolute(temporary_folder());
    link_folder_.emplace(make_unique_folder(suits_loader(temporary) ? temporary : "/tmp", "kprof-lib-"));
    // The link leads to the folder, since the library looks for libkprof.so beside itself.
    fs::create_directory_symlink(library->parent_path(), link_folder_->path() / "lib");
    preloaded = link_folder_->path() / "lib" / library->filename();
  }
  variables.append("LD_PRELOAD", preloaded);
  // A program built with GCC's AddressSanitizer refuses to start behind any preloaded library, in case that
  // library replaces malloc. kprof replaces nothing.
  variables.append("ASAN_OPTIONS", "verify_asan_link_order=0");

  // A library's constructor may call NVTX before kprof's has run, and would then stay unheard for good.
  constexpr const char* nvtx_tool = "NVTX_INJECTION64_PATH";
  if (variables.is_on("KPROF_NVTX") && !variables.find(nvtx_tool)) variables.set(nvtx_tool, *library);
}

}  // namespace kprof::cli
