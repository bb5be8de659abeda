#include "nvidia/cupti_search.hpp"

#include <doctest/doctest.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>

#include "base/text/settings.hpp"

namespace {

// A folder of files that stand for CUPTIs, and variables that point into it.
class Installs {
 public:
  Installs() = default;
  ~Installs() {
    std::filesystem::remove_all(root_);
    for (const auto& [name, value] : saved_)
      value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }
  Installs(const Installs&) = delete;
  Installs& operator=(const Installs&) = delete;

  std::string add(const std::string& path, bool has_counters = true) {
    const std::filesystem::path file = root_ + path;
    std::filesystem::create_directories(file.parent_path());
    std::ofstream(file) << '\0' << (has_counters ? "cuptiRangeProfilerEnable" : "cuptiSubscribe") << '\0';
    std::filesystem::permissions(file, std::filesystem::perms::owner_all);
    return path;
  }

  void point(const char* variable, const std::string& folder) {
    saved_.emplace(variable, kprof::text::variable(variable));
    setenv(variable, (root_ + folder).c_str(), 1);
  }

  // The files that were added, in the order in which kprof would try them.
  [[nodiscard]] std::vector<std::string> tried(int driver) const {
    std::vector<std::string> order;
    for (const std::string& path : kprof::nvidia::cupti_candidates(driver, {})) {
      if (path.rfind(root_, 0) != 0 || !std::filesystem::exists(path)) continue;
      order.push_back(std::filesystem::path(path).lexically_normal().string().substr(root_.size()));
    }
    return order;
  }

 private:
  // Its name has characters that mean something in a glob pattern.
  std::string root_ =
      std::filesystem::temp_directory_path() / ("kprof-[a]{b,c}*-" + std::to_string(getpid()));
  std::map<std::string, std::optional<std::string>> saved_;
};

using Paths = std::vector<std::string>;

}  // namespace

TEST_CASE("the wheels of the active Python environment are tried after every toolkit") {
  Installs installs;
  const std::string cu13 = "/nvidia/cu13/lib/libcupti.so.13";
  const Paths expected{
      installs.add("/libraries/libcupti.so.13"),
      installs.add("/toolkit/lib64/libcupti.so.12"),
      installs.add("/path" + cu13),
      installs.add("/venv/lib/python3.12/site-packages" + cu13),
      installs.add("/conda/lib/python3.9/site-packages" + cu13),
      installs.add("/usr/local/lib/python3.11/dist-packages" + cu13),
      installs.add("/user/lib/python3.11/site-packages" + cu13),
      installs.add("/venv/lib/python3.12/site-packages/nvidia/cuda_cupti/lib/libcupti.so.12")};
  installs.add("/usr/bin/python3");
  installs.point("LD_LIBRARY_PATH", "/libraries");
  installs.point("CUDA_HOME", "/toolkit");
  installs.point("PYTHONPATH", "/path");
  installs.point("VIRTUAL_ENV", "/venv");
  installs.point("CONDA_PREFIX", "/conda");
  installs.point("PATH", "/usr/bin");
  installs.point("PYTHONUSERBASE", "/user");
  CHECK(installs.tried(13000) == expected);
}

TEST_CASE(
    "a CUPTI with counters comes before one that only traces, and one that the driver cannot run last") {
  Installs installs;
  const std::string v11_4 = installs.add("/toolkit/lib64/libcupti.so.11.4", false);
  const std::string v11_8 = installs.add("/toolkit/lib64/libcupti.so.11.8", false);
  const std::string v12_4 = installs.add("/toolkit/lib64/libcupti.so.12", false);
  const std::string v13 = installs.add("/toolkit/lib64/libcupti.so.13");
  const std::string v12_9 = installs.add("/path/nvidia/cuda_cupti/lib/libcupti.so.12");
  installs.point("CUDA_HOME", "/toolkit");
  installs.point("PYTHONPATH", "/path");
  CHECK(installs.tried(13000) == Paths{v13, v12_9, v12_4, v11_8, v11_4});
  CHECK(installs.tried(12040) == Paths{v12_9, v12_4, v11_8, v11_4, v13});
  CHECK(installs.tried(11040).at(0) == v11_4);
}
