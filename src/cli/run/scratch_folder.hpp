#pragma once

#include <filesystem>
#include <string>

namespace kprof::cli {

/// $TMPDIR, or else /tmp.
std::filesystem::path temporary_folder();

/// Makes a private folder whose name starts with `prefix`, and gives its absolute path. Throws Error.
std::filesystem::path make_unique_folder(const std::filesystem::path& parent, const std::string& prefix);

/// Owns a folder, and removes it with all that it holds.
class ScratchFolder {
 public:
  explicit ScratchFolder(std::filesystem::path path) : path_(std::move(path)) {}
  ~ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  /// Leaves the folder standing, because it holds records that are nowhere else.
  void keep() { is_kept_ = true; }

 private:
  std::filesystem::path path_;
  bool is_kept_ = false;
};

}  // namespace kprof::cli
