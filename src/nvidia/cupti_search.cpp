#include "nvidia/cupti_search.hpp"

#include <link.h>

#include <algorithm>
#include <array>
#include <fstream>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "io/files.hpp"
#include "nvidia/wheel_search.hpp"

namespace kprof::nvidia {
namespace {

struct Soname {
  const char* name;
  int release;  // as cuDriverGetVersion gives it
};

// Before CUDA 12, each minor release had a name of its own.
constexpr std::array<Soname, 7> cupti_sonames{{{"libcupti.so.13", 13000},
                                               {"libcupti.so.12", 12000},
                                               {"libcupti.so.11.8", 11080},
                                               {"libcupti.so.11.7", 11070},
                                               {"libcupti.so.11.6", 11060},
                                               {"libcupti.so.11.5", 11050},
                                               {"libcupti.so.11.4", 11040}}};

// The file is searched for the function's name. Loading it to ask would leave two CUPTIs in the process.
bool file_lacks_range_profiler(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) return false;
  for (std::string word; std::getline(file, word, '\0');) {
    if (text::ends_with(word, "cuptiRangeProfilerEnable")) return false;
  }
  return true;
}

// The best first. One that is too new for the driver is still tried, so that the diagnostic can say so.
enum class Promise { counters, wheel_with_counters, unknown, tracing, too_new };

struct Candidate {
  std::string path;
  Promise promise;
};

class Candidates {
 public:
  explicit Candidates(int driver) : driver_(driver) {}

  void add_file(const std::string& folder, const Soname& soname, Promise at_best) {
    const std::string path = folder + "/" + soname.name;
    const bool only_traces =
        soname.release < 12000 || (soname.release == 12000 && file_lacks_range_profiler(path));
    add(path, soname, only_traces ? Promise::tracing : at_best);
  }

  // kprof cannot see which file the loader will find, and a libcupti.so.12 may or may not have counters.
  void add_bare_name(const Soname& soname) {
    if (soname.release == 12000) return add(soname.name, soname, Promise::unknown);
    add(soname.name, soname, soname.release > 12000 ? Promise::counters : Promise::tracing);
  }

  std::vector<std::string> best_first() {
    std::stable_sort(all_.begin(), all_.end(),
                     [](const Candidate& a, const Candidate& b) { return a.promise < b.promise; });
    std::vector<std::string> paths;
    paths.reserve(all_.size());
    for (const Candidate& candidate : all_) paths.push_back(candidate.path);
    return paths;
  }

 private:
  void add(const std::string& path, const Soname& soname, Promise promise) {
    all_.push_back({path, driver_ != 0 && soname.release > driver_ ? Promise::too_new : promise});
  }

  int driver_;
  std::vector<Candidate> all_;
};

}  // namespace

std::optional<std::string> loaded_library(const std::string& prefix) {
  struct Search {
    std::string_view prefix;
    const char* found;
  } search{prefix, nullptr};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t, void* data) {
        auto& wanted = *static_cast<Search*>(data);
        const std::string_view path = info->dlpi_name;
        if (!text::starts_with(path.substr(path.rfind('/') + 1), wanted.prefix)) return 0;
        wanted.found = info->dlpi_name;
        return 1;
      },
      &search);
  if (search.found == nullptr) return std::nullopt;
  return search.found;
}

std::vector<std::string> folders_in(const char* variable) {
  const std::string list = text::variable(variable).value_or("");
  const auto folders = text::split(list, ':');
  return {folders.begin(), folders.end()};
}

std::vector<std::string> cupti_candidates(int driver, std::vector<std::string> folders) {
  const auto add_toolkit = [&](const std::string& root) {
    for (const char* inside : {"/lib64", "/lib", "/extras/CUPTI/lib64"}) folders.push_back(root + inside);
  };
  if (const auto runtime = loaded_library("libcudart.so")) folders.push_back(io::folder_of(*runtime));
  for (const char* name : {"CUDA_HOME", "CUDA_PATH"}) {
    if (const auto root = text::variable(name)) add_toolkit(*root);
  }
  folders.emplace_back(KPROF_BUILD_CUPTI_FOLDER);
  if (const auto root = text::variable("CONDA_PREFIX")) add_toolkit(*root);
  add_toolkit("/usr/local/cuda");
  for (std::string& folder : folders_in("LD_LIBRARY_PATH")) folders.push_back(std::move(folder));
  const std::vector<std::string> wheels = wheel_folders();

  Candidates candidates(driver);
  for (const Soname& soname : cupti_sonames) {
    for (const auto& folder : folders) candidates.add_file(folder, soname, Promise::counters);
    candidates.add_bare_name(soname);
    for (const auto& folder : wheels) candidates.add_file(folder, soname, Promise::wheel_with_counters);
  }
  return candidates.best_first();
}

std::vector<std::string> cupti_candidates_in(const std::string& folder, int driver) {
  Candidates candidates(driver);
  for (const Soname& soname : cupti_sonames) candidates.add_file(folder, soname, Promise::counters);
  return candidates.best_first();
}

}  // namespace kprof::nvidia
