#include "cli/run/scratch_folder.hpp"

#include <cstdlib>
#include <cstring>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "kprof/error.hpp"

namespace kprof::cli {

std::filesystem::path temporary_folder() { return text::variable("TMPDIR").value_or("/tmp"); }

std::filesystem::path make_unique_folder(const std::filesystem::path& parent, const std::string& prefix) {
  std::string name = std::filesystem::absolute(parent) / (prefix + "XXXXXX");
  if (mkdtemp(name.data()) != nullptr) return name;
  throw Error("cannot make a folder in " + text::quote(parent.string()) + ": " + std::strerror(errno));
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  if (!is_kept_) std::filesystem::remove_all(path_, ignored);
}

}  // namespace kprof::cli
