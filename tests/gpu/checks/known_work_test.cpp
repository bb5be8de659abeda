// Counters and times against work whose size is known.
#include "gpu.hpp"

using namespace kprof;
using namespace scenario;
using namespace gpu;

namespace {

std::size_t l2_bytes() {
  return static_cast<std::size_t>(device_attribute(cudaDevAttrL2CacheSize)) / 65536 * 65536;
}

// The result of one launch of `launch_increment`, as `profile` runs it.
template <class Profile>
int incremented(Profile profile) {
  int* counter = zeroed_ints(1);
  profile([&] { CUDA_OK(launch_increment(counter)); });
  return read_int(counter);
}

}  // namespace

TEST_CASE("a copy moves the DRAM bytes that it must") {
  if (is_integrated()) return not_run("this GPU has no DRAM counters");
  const std::size_t bytes = simulator::present() ? 1 << 20 : 32 * l2_bytes();
  float* from = device_memory(bytes);
  float* to = device_memory(bytes);
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    Session session(Options().mode(mode));
    Range range("copied");
    CUDA_OK(launch_copy(from, to, bytes));
    range.end();
    const Record copied = session.report().at("copied");
    const double read = copied["dram_read_bytes"] / bytes;
    const double written = copied["dram_write_bytes"] / bytes;
    answer(to_string(mode), " mode: ", read, " of the bytes read, ", written, " written");
    if (!on_hardware()) continue;
    // Up to one L2 of the writes may still be in it, or have been left by the launch before.
    CHECK(read == doctest::Approx(1).scale(0).epsilon(0.05));
    CHECK(written == doctest::Approx(1).scale(0).epsilon(0.08));
  }
}

TEST_CASE("a chain of FMAs is counted exactly") {
  constexpr int blocks = 300;
  constexpr int steps = 1000;
  constexpr const char* fmas = "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum";
  float* out = device_memory(std::size_t{blocks} * block_threads * sizeof(float));
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    Session session(Options().mode(mode).metrics(fmas));
    const double counted =
        session.measure("chain", [&] { CUDA_OK(launch_multiply_add(out, blocks, steps)); })[fmas];
    if (on_hardware()) CHECK(counted == blocks * block_threads * steps);
  }
}

TEST_CASE("two streams overlap inside a range") {
  cudaStream_t one = new_stream();
  load_kernels();
  Session session;
  const auto milliseconds_with = [&](cudaStream_t other) {
    Range range("pair");
    CUDA_OK(launch_spin(50ms, one));
    CUDA_OK(launch_spin(50ms, other));
    range.end();
    return session.take_report().at("pair")["elapsed"] / 1e6;
  };
  const double in_turn = milliseconds_with(one);
  const double together = milliseconds_with(new_stream());
  answer("two kernels of 50 ms: ", in_turn, " ms on one stream, ", together, " ms on two");
  if (!on_hardware()) return;
  CHECK(in_turn > 99);
  CHECK(together > 49);
  CHECK(together < 75);
}

TEST_CASE("a measured kernel runs as fast as an unmeasured one") {
  constexpr int blocks = 4096;
  float* out = device_memory(std::size_t{blocks} * block_threads * sizeof(float));
  const auto best_microseconds = [&] {
    std::vector<double> times(10);
    for (double& time : times) {
      time = host_microseconds([&] {
        CUDA_OK(launch_multiply_add(out, blocks, 1 << 19));
        CUDA_OK(cudaDeviceSynchronize());
      });
    }
    return *std::min_element(times.begin(), times.end());
  };
  const double alone = best_microseconds();
  for (const Mode mode : {Mode::ranges, Mode::timeline}) {
    const Session session(Options().mode(mode));
    const Range range("measured");
    const double slowdown = best_microseconds() / alone;
    answer(to_string(mode), " mode: ", slowdown, " times the ", alone, " us that it takes alone");
    if (on_hardware()) CHECK(slowdown < 1.1);
  }
}

TEST_CASE("the cost of a range around one launch, in each mode" * doctest::test_suite("speed")) {
  constexpr int steps = 200;
  const auto microseconds_a_step = [](int count) {
    const auto work = [&] {
      for (int i = 0; i < count; ++i) {
        const Range range("step");
        run(Idle::first);
      }
      CUDA_OK(cudaDeviceSynchronize());
    };
    return host_microseconds(work) / count;
  };
  load_kernels();
  answer("no session: ", microseconds_a_step(steps), " us a step");
  for (const Mode mode : {Mode::ranges, Mode::kernels, Mode::timeline}) {
    Session session(Options().mode(mode));
    const double first = microseconds_a_step(1);
    answer(to_string(mode), " mode: ", microseconds_a_step(steps), " us a step, after ", first,
           " us for the first");
    CHECK(without_fallback(session.report()).find_all("step").size() == steps + 1);
  }
  on_hardware();
}

TEST_CASE("an increment under restore_memory ends at one") {
  Session session(Options().metrics("basic"));
  const auto measured_with = [&](const MeasureOptions& options) {
    return incremented([&](auto work) { CHECK(status(session.measure("add", work, options)) == "ok"); });
  };
  // With no warm-up the kernel is loaded after the save, and the timed runs disable the profiler before a
  // restore.
  const int loaded_late = measured_with(MeasureOptions().warmup(0).repeats(2).restore_memory());
  const int restored = measured_with(MeasureOptions().repeats(2).restore_memory());
  const int not_restored = measured_with(MeasureOptions().repeats(2));
  without_fallback(session.report());
  if (!on_hardware()) return;
  CHECK(loaded_late == 1);
  CHECK(restored == 1);
  CHECK(not_restored > 2);
}

TEST_CASE("an increment that CUPTI replays ends at one") {
  Session session(Options().mode(Mode::kernels).metrics("basic"));
  const int result = incremented([](auto work) { work(); });
  CHECK(session.report().at("increment").passes() > 1);
  if (on_hardware()) CHECK(result == 1);
}

TEST_CASE("cold reads more DRAM than warm") {
  if (is_integrated()) return not_run("this GPU has no DRAM counters");
  const std::size_t bytes = l2_bytes() / 16;
  float* from = device_memory(bytes);
  float* to = device_memory(bytes);
  Session session;
  const auto measured = [&](Cache cache) {
    return session.measure(
        "copy", [&] { CUDA_OK(launch_copy(from, to, bytes)); }, MeasureOptions().cache(cache));
  };
  const Measurement cold = measured(Cache::cold);
  const double cold_share = cold["dram_read_bytes"] / bytes;
  const double warm_share = measured(Cache::warm)["dram_read_bytes"] / bytes;
  answer("of the input, cold reads ", cold_share, " from DRAM and warm ", warm_share);
  CHECK(warps(cold) == bytes / 16 / 32);  // the flush is not counted
  if (!on_hardware()) return;
  CHECK(cold_share > 0.9);
  CHECK(cold_share < 1.25);
  CHECK(warm_share < cold_share / 2);
}

TEST_CASE("a measurement has the local memory that its kernel declares, and the driver's occupancy") {
  float* values = device_memory(block_threads * sizeof(float));
  cudaStream_t stream = new_stream();
  Session session;
  // With no warm-up, the kernel is loaded and then asked about while the counters run.
  const Measurement direct = session.measure(
      "direct", [&] { CUDA_OK(launch_look_up(values)); }, MeasureOptions().warmup(0));
  CHECK(warps(direct) == block_threads / 32);
  int blocks = 0;
  CUDA_OK(look_up_blocks_per_sm(&blocks));
  CHECK(direct["theoretical_occupancy"] ==
        doctest::Approx(100.0 * blocks * block_threads /
                        device_attribute(cudaDevAttrMaxThreadsPerMultiProcessor)));
  answer("local memory of a thread with an array of ", local_bytes,
         " bytes: ", direct["local_memory_per_thread"]);

  CUDA_OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  CUDA_OK(launch_look_up(values, stream));
  cudaGraphExec_t graph = instantiate(stream);
  const Measurement replayed = session.measure("graph", [&] { CUDA_OK(cudaGraphLaunch(graph, stream)); });
  CHECK(replayed["registers"] == direct["registers"]);
  if (on_hardware()) CHECK(direct["local_memory_per_thread"] == local_bytes);
}
