#include <thread>

#include "driver.hpp"
#include "scenario.hpp"

using namespace kprof;
using namespace scenario;

TEST_CASE("launches from another thread count, as autograd's do") {
  create_context();
  for (const Mode mode : {Mode::ranges, Mode::kernels, Mode::timeline}) {
    Session session(Options().mode(mode).ranges("backward"));
    {
      KPROF_RANGE("backward");
      std::thread([] { run(Idle::first, 12); }).join();
    }
    const Record backward = session.report().at("backward");
    CHECK(backward.selected_launches() == 1);
    CHECK_FALSE(backward.has(Mark::shared));
    if (mode != Mode::timeline) CHECK(warps(backward) == 12);
  }
}

TEST_CASE("ranges open at once on two threads are marked shared, and keep their own paths") {
  create_context();
  Session session;
  {
    KPROF_RANGE("main");
    run(Idle::first, 1);
    std::thread([] {
      create_context();
      KPROF_RANGE("worker");
      run(Idle::second, 20);
    }).join();
  }
  const Report report = session.report();
  CHECK(report.at("worker").path() == Path{"worker"});
  CHECK(report.at("worker").has(Mark::shared));
  CHECK(report.at("main").has(Mark::shared));
  CHECK(warps(report.at("worker")) == 20);
  CHECK(warps(report.at("main")) == 21);
}

TEST_CASE("with many threads in ranges at once, each range's counters match the launches that it lists") {
  create_context();
  Session session;
  on_threads(4, [](int) {
    create_context();
    cudaStream_t stream = new_stream();
    for (int i = 0; i < 50; ++i) {
      KPROF_RANGE("work");
      run(Idle::first, 3, stream);
    }
  });
  const Report report = session.report();
  REQUIRE(report.records().size() == 200);
  for (const Record& record : report.records()) {
    const auto launches = static_cast<double>(record.kernels().at(0).count);
    CHECK(warps(record) == 3 * launches);
    if (launches > 1) CHECK(record.has(Mark::shared));
  }
}

TEST_CASE("threads on two GPUs measure independently [device=h100+a100]") {
  Session session(Options().metrics("basic"));
  on_threads(2, [&](int device) {
    CUDA_OK(cudaSetDevice(device));
    for (int i = 0; i < 3; ++i) {
      session.measure(
          "work", [&] { run(Idle::first, 5 + device); }, MeasureOptions().repeats(2));
    }
  });
  const Report report = session.report();
  REQUIRE(report.records().size() == 6);
  for (const Record& record : report.records()) {
    CHECK(status(record) == "ok");
    CHECK(warps(record) == 5 + record.device().value_or(-1));
    CHECK(record["kernel_time"] > 0);
    CHECK_FALSE(record.has(Mark::shared));
  }
}

TEST_CASE("a session may stop while other threads launch and open ranges") {
  create_context();
  std::atomic<bool> done{false};
  std::thread sessions([&] {
    for (const Mode mode : {Mode::ranges, Mode::kernels, Mode::timeline, Mode::ranges}) {
      Session session(Options().mode(mode));
      while (session.report().records().size() < 10) std::this_thread::yield();
      session.stop();
      for (const Record& record : session.report().records()) CHECK(status(record) != "suspect");
    }
    done = true;
  });
  on_threads(2, [&](int) {
    create_context();
    while (!done) {
      KPROF_RANGE("work");
      run(Idle::first);
      std::this_thread::sleep_for(std::chrono::microseconds(200));
    }
  });
  sessions.join();
}

TEST_CASE("launches on another context get a diagnostic [device=h100+h100]") {
  create_context();
  Session session;
  {
    KPROF_RANGE("on zero");
    run(Idle::first, 2);
    CUDA_OK(cudaSetDevice(1));
    run(Idle::first, 50);
  }
  CHECK(warps(session.report().at("on zero")) == 2);
  CHECK_CONTAINS(diagnostic(session.report(), "other_context"), "of GPU 1");
}

TEST_CASE("kprof puts no context on a GPU that the program does not use [device=h100+h100]") {
  Session session;
  {
    KPROF_RANGE("early");
    CUDA_OK(cudaSetDevice(1));
    run(Idle::first, 2);
  }
  CHECK(session.report().at("early").device() == 1);
  CHECK_FALSE(has_primary_context(0));
}

TEST_CASE("Options::device retains that primary context up front [device=h100+a100]") {
  CHECK_ERROR(Session(Options().device(2)), "there is no device 2: CUDA sees 2");
  Session session(Options().device(1));
  CHECK(has_primary_context(1));
  CHECK_FALSE(has_primary_context(0));
  {
    KPROF_RANGE("early");
    CUDA_OK(cudaSetDevice(1));
    run(Idle::first, 2);
  }
  CHECK(warps(session.report().at("early")) == 2);
}

TEST_CASE("two contexts on one GPU take turns") {
  create_context();
  Session session;
  const DriverKernel primary("on_primary");
  CUcontext second = new_context();
  const DriverKernel other("on_second");
  {
    KPROF_RANGE("second");
    other.launch(3);
  }
  DRIVER_OK(cuCtxPopCurrent, &second);
  {
    KPROF_RANGE("primary");
    primary.launch(4);
    DRIVER_OK(cuCtxPushCurrent, second);
    KPROF_RANGE("blocked");
    DRIVER_OK(cuCtxPopCurrent, &second);
  }
  const Report report = session.report();
  CHECK(warps(report.at("second")) == 3);
  CHECK(warps(report.at("primary")) == 4);
  CHECK_CONTAINS(report.at("blocked").reason(), "another context on the same GPU");
}

TEST_CASE("cudaDeviceReset ends an open range with what it had, and later ranges work") {
  for (const Mode mode : {Mode::ranges, Mode::kernels}) {
    create_context();
    Session session(Options().mode(mode));
    {
      KPROF_RANGE("before");
      run(Idle::first, 3, new_stream());
      CUDA_OK(cudaDeviceReset());
    }
    {
      KPROF_RANGE("after");
      run(Idle::first, 4);
    }
    const Report report = session.report();
    CHECK(status(report.at("before")) == "incomplete");
    CHECK(warps(report.at("before")) == 3);
    CHECK(status(report.at("after")) == "ok");
    CHECK(warps(report.at("after")) == 4);
  }
}

TEST_CASE("a range opened just after a reset that no session saw binds at its first launch") {
  create_context();
  CUDA_OK(cudaDeviceReset());
  Session session;
  {
    KPROF_RANGE("after");
    run(Idle::first, 4);
  }
  CHECK(warps(session.report().at("after")) == 4);
}
