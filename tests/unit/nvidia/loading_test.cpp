#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>

#include "nvidia/cupti_advice.hpp"
#include "nvidia/cupti_search.hpp"
#include "nvidia/platform.hpp"
#include "support/errors.hpp"

using namespace kprof::nvidia;

namespace {

// A folder that stands for the root of a Jetson's file system.
struct Jetson {
  explicit Jetson(const char* release) {
    std::filesystem::create_directories(root / "etc");
    std::filesystem::create_directories(root / "dev/nvgpu/igpu0");
    std::ofstream(root / "etc/nv_tegra_release")
        << "# " << release << " (release), REVISION: 4.1, BOARD: t186ref\n";
  }
  ~Jetson() { std::filesystem::remove_all(root); }
  Jetson(const Jetson&) = delete;
  Jetson& operator=(const Jetson&) = delete;

  [[nodiscard]] std::string obstacle() const {
    return tegra_obstacle(root).value_or(kprof::Diagnostic{}).code;
  }

  std::filesystem::path root =
      std::filesystem::temp_directory_path() / ("kprof-jetson-" + std::to_string(getpid()));
};

}  // namespace

TEST_CASE("the CUPTI of the driver's major version is tried first, in added folders before the toolkit's") {
  setenv("CUDA_HOME", "/opt/toolkit", 1);
  const auto candidates = cupti_candidates(12080, {"/wheel"});
  const auto position = [&](const char* path) {
    return std::find(candidates.begin(), candidates.end(), path);
  };
  CHECK(candidates.at(0) == "/wheel/libcupti.so.12");
  CHECK(position("/opt/toolkit/extras/CUPTI/lib64/libcupti.so.12") < position("/wheel/libcupti.so.13"));
  CHECK(position("/wheel/libcupti.so.13") != candidates.end());
  CHECK(cupti_candidates(13010, {"/wheel"}).at(0) == "/wheel/libcupti.so.13");
}

TEST_CASE("JetPack 5 may trace, and is told that counters need a newer JetPack") {
  const Jetson jetson("R35");
  CHECK(jetson.obstacle().empty());
  const auto old =
      cupti_is_old("libcupti.so.11.4", "is old", CuptiOrigin::search, {11040, jetson_release(jetson.root)});
  CHECK(old.code == "old_jetpack");
  CHECK_CONTAINS(old.message, "R35");
}

TEST_CASE("the advice names the wheel that the driver can run, and none on a Jetson") {
  CHECK_CONTAINS(how_to_get_cupti({13010, {}}), "\"nvidia-cuda-cupti>=13,<14\"");
  CHECK_CONTAINS(how_to_get_cupti({12080, {}}), "\"nvidia-cuda-cupti-cu12>=12.6.80\"");
  CHECK_CONTAINS(how_to_get_cupti({0, {}}), "\"nvidia-cuda-cupti-cu12>=12.6.80\"");
  CHECK_CONTAINS(how_to_get_cupti({11080, {}}), "\"nvidia-cuda-cupti-cu11\"");
  CHECK_CONTAINS(cupti_is_old("x", "is old", CuptiOrigin::search, {11080, {}}).fix,
                 "First update the driver");

  const auto on_jetpack_6 = cupti_is_old("x", "is old", CuptiOrigin::search, {12060, 36});
  CHECK(on_jetpack_6.code == "old_cupti");
  CHECK((on_jetpack_6.fix + how_to_get_cupti({12060, 36})).find("pip") == std::string::npos);
}

TEST_CASE("a Jetson's profiling device must be open to the user") {
  const Jetson jetson("R38");
  std::ofstream(jetson.root / "dev/nvgpu/igpu0/prof-ctx") << "";
  CHECK(jetson.obstacle().empty());
  // Root may open any file, but not one that is not there.
  std::filesystem::create_symlink("nowhere", jetson.root / "dev/nvgpu/igpu0/prof-dev");
  CHECK(jetson.obstacle() == "permission_denied");
}

TEST_CASE("any other machine has no such obstacle") { CHECK_FALSE(tegra_obstacle("/no/such/root")); }
