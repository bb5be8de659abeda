#include "driver.hpp"
#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

namespace {

Options kernels_mode(const KernelFilter& filter = {}) { return Options().mode(Mode::kernels).filter(filter); }

}  // namespace

TEST_CASE("a launch that runs once gets every pass, its names, its place and its facts") {
  int* counter = zeroed_ints(1);
  cudaStream_t stream = new_stream();
  Session session(kernels_mode().metrics("basic"));
  CUDA_OK(launch_increment(counter));
  {
    KPROF_RANGE("step");
    CUDA_OK(launch(Idle::tile64, dim3(3, 2), dim3(16, 4), stream));
  }
  const Report report = session.report();
  const Record tile = report.at("step/tile");
  CHECK(status(tile) == "ok");
  CHECK(tile.passes() > 1);
  CHECK(tile.replay() == Replay::kernel);
  CHECK(tile.path() == Path{"step"});
  CHECK(tile.device() == 0);
  CHECK(warps(tile) == 12);
  CHECK(tile["compute_throughput"] > 0);
  CHECK(tile["kernel_time"] == tile["gpu__time_duration.sum"]);
  CHECK_FALSE(tile.get("elapsed"));
  CHECK(tile["launch__grid_size"] == 6);
  CHECK(tile["launch__block_size"] == 64);
  CHECK(launch_of(tile).kernel->mangled == "_ZN2nn4tileILi64EEEvv");
  CHECK_CONTAINS(launch_of(tile).kernel->demangled, "void nn::tile<");
  CHECK(launch_of(tile).id == 1);
  CHECK(launch_of(tile).stream != launch_of(report.at("increment")).stream);

  int count = 0;
  CUDA_OK(cudaMemcpy(&count, counter, sizeof count, cudaMemcpyDeviceToHost));
  if (!simulator::present()) CHECK(count == 1);
}

TEST_CASE("registers and shared memory are right for both kinds of kernel handle") {
  create_context();
  cudaFuncAttributes attributes{};
  CUDA_OK(cudaFuncGetAttributes(&attributes, address(Idle::first)));
  const DriverKernel loaded("loaded");
  int registers = 0;
  DRIVER_OK(cuFuncGetAttribute, &registers, CU_FUNC_ATTRIBUTE_NUM_REGS, loaded.function);

  Session session(kernels_mode());
  run(Idle::first);
  DRIVER_OK(cuLaunchKernel, loaded.function, 1, 1, 1, 32, 1, 1, 512, nullptr, nullptr, nullptr);
  const Report report = session.report();
  CHECK(report.at("first")["registers"] == attributes.numRegs);
  CHECK(report.at("first")["static_shared_memory"] == attributes.sharedSizeBytes);
  CHECK(report.at("loaded")["registers"] == registers);
  CHECK(report.at("loaded")["dynamic_shared_memory"] == 512);
}

TEST_CASE("a range gets the sum of its selected launches, and ids count the others too") {
  create_context();
  Session session(kernels_mode(KernelFilter("second").skip(1)));
  {
    KPROF_RANGE("step");
    for (unsigned blocks = 1; blocks <= 3; ++blocks) {
      run(Idle::first, 100);
      run(Idle::second, blocks);
    }
    KPROF_RANGE("unselected");
    run(Idle::third);
  }
  const Report report = session.report();
  const auto kernels = of_kind(report, Kind::kernel);
  REQUIRE(kernels.size() == 2);
  CHECK(launch_of(kernels[0]).id == 3);
  CHECK(launch_of(kernels[1]).id == 5);
  const Record step = report.at("step");
  CHECK(warps(step) == 5);
  CHECK(step["kernel_time"] == doctest::Approx(kernels[0]["kernel_time"] + kernels[1]["kernel_time"]));
  CHECK(step.selected_launches() == 2);
  CHECK(step.launches() == 7);
  CHECK(status(report.at("unselected")) == "empty");
}

TEST_CASE("a launch's key does not depend on the mode or on the filter") {
  create_context();
  const auto last_key = [](Mode mode, const KernelFilter& filter) {
    Session session(Options().mode(mode).filter(filter));
    run(Idle::first, 2);
    for (int i = 0; i < 3; ++i) {
      KPROF_RANGE("step");
      run(Idle::first, 9);
      run(Idle::first, 2);
    }
    auto kernels = of_kind(session.report(), Kind::kernel);
    const auto last = std::max_element(kernels.begin(), kernels.end(), [](const Record& a, const Record& b) {
      return launch_of(a).id < launch_of(b).id;
    });
    REQUIRE(last != kernels.end());
    return last->full_name() + " #" + std::to_string(launch_of(*last).occurrence) + " id " +
           std::to_string(launch_of(*last).id);
  };
  CHECK(last_key(Mode::kernels, {}) == "step/first #3 id 6");
  CHECK(last_key(Mode::kernels, KernelFilter().skip(6)) == "step/first #3 id 6");
  CHECK(last_key(Mode::timeline, {}) == "step/first #3 id 6");
}

TEST_CASE("launches can be picked by stream, by the range around them and by selected ranges") {
  create_context();
  cudaStream_t stream = new_stream();
  const auto picked = [&](const Options& options) {
    Session session(options);
    run(Idle::first, 1, stream);
    for (const unsigned blocks : {2U, 4U}) {
      KPROF_RANGE("step");
      KPROF_RANGE("attn");
      run(Idle::first, blocks);
    }
    return of_kind(session.report(), Kind::kernel);
  };
  const auto all = picked(kernels_mode());
  REQUIRE(all.size() == 3);
  CHECK(picked(kernels_mode(KernelFilter().stream(launch_of(all[0]).stream))).size() == 1);
  CHECK(picked(kernels_mode(KernelFilter().inside("step"))).size() == 2);
  const auto warm = picked(kernels_mode().ranges(RangeFilter("step").skip(1)));
  REQUIRE(warm.size() == 1);
  CHECK(warps(warm[0]) == 4);
}

TEST_CASE("a filter that matches nothing says what it saw") {
  create_context();
  Session session(kernels_mode(KernelFilter("secnod")));
  run(Idle::first);
  run(Idle::second);
  const std::string said = diagnostic(session.report(), "no_kernel_matched");
  CHECK_CONTAINS(said, "2 launches");
  CHECK_CONTAINS(said, "\"second\"");
}

TEST_CASE("NCCL's kernels are skipped unless the filter names them") {
  create_context();
  for (const bool named : {false, true}) {
    Session session(kernels_mode(named ? KernelFilter("regex:nccl") : KernelFilter()));
    run(Idle::nccl);
    CHECK(session.report().records().size() == (named ? 1 : 0));
    CHECK(diagnostic(session.report(), "nccl_skipped").empty() == named);
  }
}

TEST_CASE("a handle that is reused after an unload gets the new name and the new decision") {
  create_context();
  Session session(kernels_mode(KernelFilter("wanted")));
  std::vector<CUfunction> handles;
  for (const char* name : {"unwanted", "wanted", "unwanted"}) {
    const DriverKernel kernel(name);
    kernel.launch(1 + static_cast<unsigned>(handles.size()));
    handles.push_back(kernel.function);
    kernel.unload();
  }
  if (simulator::present()) CHECK(handles[0] == handles[1]);
  REQUIRE(session.report().records().size() == 1);
  CHECK(warps(session.report().at("wanted")) == 2);
}

TEST_CASE("launches from eight threads are each attributed exactly") {
  int* memory = zeroed_ints(2048);
  Session session(kernels_mode(KernelFilter("second")));
  on_threads(8, [&](int thread) {
    create_context();
    cudaStream_t stream = new_stream();
    KPROF_RANGE("thread " + std::to_string(thread));
    for (int i = 0; i < 100; ++i) {
      run(Idle::first, 1000, stream);
      CUDA_OK(cudaMemsetAsync(memory, 0, 4096, stream));
      CUDA_OK(cudaMemcpyAsync(memory + 1024, memory, 4096, cudaMemcpyDeviceToDevice, stream));
      if (i % 10 == 0) run(Idle::second, 1 + thread, stream);
    }
  });
  const Report report = session.report();
  const auto kernels = of_kind(report, Kind::kernel);
  REQUIRE(kernels.size() == 80);
  for (const Record& kernel : kernels)
    CHECK(kernel.path().at(0) == "thread " + std::to_string(static_cast<int>(warps(kernel)) - 1));
  for (int thread = 0; thread < 8; ++thread)
    CHECK(warps(report.at("thread " + std::to_string(thread))) == 10 * (1 + thread));
  const auto events = simulator::events();
  const auto measured =
      std::count_if(events.begin(), events.end(), [](const auto& event) { return event.measured; });
  if (simulator::present()) CHECK(measured == 80);
}

TEST_CASE("a launch that is filtered out makes no call [sim]") {
  create_context();
  Session session(kernels_mode(KernelFilter("second").count(1)));
  KPROF_RANGE("step");
  run(Idle::second);
  simulator::reset_calls();
  run(Idle::first);
  run(Idle::second);
  CHECK(simulator::direct_calls() == 0);
}

TEST_CASE("another number of ranges than launches is a diagnostic, never a shifted row [sim]") {
  create_context();
  for (const char* fault : {"extra_range", "missing_range"}) {
    Session session(kernels_mode());
    {
      KPROF_RANGE("step");
      simulator::set_fault(fault);
      run(Idle::first, 3);
      simulator::clear_faults();
      run(Idle::second, 4);
    }
    const Report report = session.report();
    CHECK(status(report.at("first")) == "suspect");
    CHECK(warps(report.at("second")) == 4);
    CHECK(status(report.at("step")) == "suspect");
    CHECK_CONTAINS(diagnostic(report, "range_mismatch"), "\"first\"");
  }
}

TEST_CASE("a launch that fails has a record that says so, and the next is whole") {
  create_context();
  Session session(kernels_mode());
  CHECK(launch(Idle::first, 1, dim3(32, 32, 2)) != cudaSuccess);
  run(Idle::second, 4);
  CHECK(status(session.report().at("first")) == "launch_failed");
  CHECK(warps(session.report().at("second")) == 4);
}
