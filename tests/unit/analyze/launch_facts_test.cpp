#include "analyze/occupancy/launch_facts.hpp"

#include "kprof/occupancy.hpp"
#include "support/errors.hpp"

namespace {

kprof::analyze::LaunchConfig tiled_launch() {
  kprof::analyze::LaunchConfig launch;
  launch.grid = {66, 12};
  launch.block = {32, 4};
  launch.registers_per_thread = 32;
  launch.static_shared_memory = 24 * 1024;
  launch.dynamic_shared_memory = 48 * 1024;
  return launch;
}

}  // namespace

TEST_CASE("static, dynamic and the driver's shared memory limit the blocks together") {
  // 228 KiB hold three blocks of 24 + 48 + 1 KiB: 12 of 64 warps, and 792 blocks are two waves of 3 x 132.
  const auto facts = kprof::analyze::launch_facts(kprof::device_limits("9.0", 132), tiled_launch());
  CHECK(facts.find("launch__occupancy_limit_shared_mem") == 3);
  CHECK(facts.find("sm__maximum_warps_per_active_cycle_pct") == 18.75);
  CHECK(facts.find("launch__waves_per_multiprocessor") == 2);
  CHECK_FALSE(facts.find("launch__cluster_size"));
}

TEST_CASE("facts that follow from something unknown are left out") {
  auto launch = tiled_launch();
  launch.registers_per_thread.reset();
  const auto facts = kprof::analyze::launch_facts(kprof::device_limits("9.0", 132), launch);
  CHECK(facts.find("launch__occupancy_limit_warps") == 16);
  CHECK_FALSE(facts.find("launch__occupancy_limit_registers"));
  CHECK_FALSE(facts.find("sm__maximum_warps_per_active_cycle_pct"));

  auto future = kprof::device_limits("9.0", 132);
  future.compute_major = 99;
  const auto shape_only = kprof::analyze::launch_facts(future, tiled_launch());
  CHECK(shape_only.find("launch__thread_count") == 792 * 128);
  CHECK_FALSE(shape_only.find("launch__occupancy_limit_warps"));
  CHECK((shape_only.columns() == facts.columns()));
  CHECK_ERROR(kprof::occupancy(future, {{128}, 32, 0, {}}), "newer than the CUDA Toolkit");
}

TEST_CASE("small blocks with few registers can fill an SM of every architecture up to Hopper") {
  for (const char* capability : {"7.0", "7.2", "75", "sm_80", "8.6", "8.7", "8.9", "sm_90a"}) {
    CAPTURE(capability);
    CHECK(kprof::occupancy(kprof::device_limits(capability), {{128}, 32, 0, {}})["theoretical_occupancy"] ==
          100);
  }
}

TEST_CASE("a launch has at least 16 registers, and a question about occupancy has those that it names") {
  auto launch = tiled_launch();
  launch.registers_per_thread = 4;
  const kprof::Device device = kprof::device_limits("9.0", 132);
  CHECK(kprof::analyze::launch_facts(device, launch).find("launch__registers_per_thread") == 16);
  CHECK(kprof::occupancy(device, {{128}, 4, 0, {}})["launch__registers_per_thread"] == 4);
}
