#include "nvidia/wheel_search.hpp"

#include <glob.h>
#include <unistd.h>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "nvidia/cupti_search.hpp"

namespace kprof::nvidia {
namespace {

// Where pip installs under a prefix. Debian's own Python uses local/ and dist-packages.
constexpr const char* site_pattern = "/{lib,lib64,local/lib}/python3*/{site,dist}-packages";
// CUDA 13's wheel, and then the wheel of CUDA 12 or 11.
constexpr const char* wheel_pattern = "/nvidia/{cu13,cuda_cupti}/lib";

void add_matches(const std::string& folder, const std::string& pattern, std::vector<std::string>& matches) {
  std::string escaped;
  for (const char c : folder) {
    if (text::contains("\\*?[]{},", {&c, 1})) escaped += '\\';
    escaped += c;
  }
  glob_t found{};
  if (glob((escaped + pattern).c_str(), GLOB_BRACE, nullptr, &found) == 0)
    matches.insert(matches.end(), found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
}

// A container often activates an environment by putting it on the PATH and nothing more.
std::optional<std::string> prefix_of_python() {
  for (const std::string& folder : folders_in("PATH")) {
    if (access((folder + "/python3").c_str(), X_OK) == 0) return folder + "/..";
  }
  return std::nullopt;
}

std::optional<std::string> user_prefix() {
  if (auto base = text::variable("PYTHONUSERBASE")) return base;
  const auto home = text::variable("HOME");
  return home ? std::optional(*home + "/.local") : std::nullopt;
}

}  // namespace

std::vector<std::string> wheel_folders() {
  std::vector<std::string> folders;
  for (const std::string& site : folders_in("PYTHONPATH")) add_matches(site, wheel_pattern, folders);
  for (const auto& prefix :
       {text::variable("VIRTUAL_ENV"), text::variable("CONDA_PREFIX"), prefix_of_python(), user_prefix()}) {
    if (prefix) add_matches(*prefix, std::string(site_pattern) + wheel_pattern, folders);
  }
  return folders;
}

}  // namespace kprof::nvidia
