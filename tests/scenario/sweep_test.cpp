// Session::sweep, and the stopping rule of Session::measure.
#include <cmath>
#include <map>
#include <random>

#include "kprof/kprof.h"
#include "timeline_scenario.hpp"

using namespace kprof;
using namespace scenario;
using namespace std::chrono_literals;

namespace {

void run_for(std::uint64_t nanoseconds, unsigned warps = 1) {
  simulator::script_kernel(nanoseconds);
  run(Idle::first, warps);
}

/// A warm cache needs no flush, which would take a scripted time.
MeasureOptions warm() { return MeasureOptions().cache(Cache::warm); }
SweepOptions warm_sweep() { return SweepOptions().measure(warm()); }

Axes six_tiles() { return Axes().add("tile", {6, 2, 1, 5, 3, 4}); }

/// Takes `tile` times 10 us, with `tile` warps.
void run_tile(const Point& point) { run_for(10'000 * point.integer("tile"), point.integer("tile")); }

std::vector<std::int64_t> tiles_of(const std::vector<Record>& records) {
  std::vector<std::int64_t> tiles;
  tiles.reserve(records.size());
  for (const Record& record : records) tiles.push_back(record.point().integer("tile"));
  return tiles;
}

}  // namespace

TEST_CASE("a sweep finds the launch with the fewest blocks, and gives it counters") {
  create_context();
  Session session;
  const Sweep sweep = session.sweep("blocks", Axes().add("blocks", {400'000, 4, 40'000}),
                                    [](const Point& point) { run(Idle::first, point.integer("blocks")); });
  CHECK(sweep.best().point().integer("blocks") == 4);
  CHECK(warps(sweep.best()) == 4);
  CHECK(sweep.best()["registers"] > 0);
  CHECK(session.report().records().size() == 3);
}

TEST_CASE("a sweep ranks its points, stops the slower ones early and counts only the finalists [sim]") {
  create_context();
  Session session;
  const Sweep sweep = session.sweep("gemm", six_tiles(), run_tile, warm_sweep());
  const std::vector<Record> ranked = sweep.records();
  CHECK(tiles_of(ranked) == std::vector<std::int64_t>{1, 2, 3, 4, 5, 6});
  CHECK(ranked[0].stopped_by() == StoppedBy::precision);
  CHECK(ranked[0].stats("kernel_time").samples == std::vector<double>(6, 10'000));
  CHECK(ranked[2].stopped_by() == StoppedBy::slower);
  CHECK(warps(ranked[2]) == 3);
  CHECK(ranked[3].stats("kernel_time").samples == std::vector<double>{40'000});
  CHECK_ERROR(ranked[3]["dram_bytes"], "only a sweep's finalists get counters");
  CHECK(sweep.ties().empty());
  CHECK(tiles_of(session.report().records()) == std::vector<std::int64_t>{6, 2, 1, 5, 3, 4});
  CHECK(session.report().diagnostics().empty());
  CHECK_CONTAINS(to_string(sweep), "The best is tile=1. Against tile=2: 2.0x faster");
}

TEST_CASE("a sweep gives every point counters on request, or none [sim]") {
  create_context();
  Session session;
  CHECK(warps(session.sweep("all", six_tiles(), run_tile, warm_sweep().all_counters()).records().back()) ==
        6);
  simulator::reset_calls();
  CHECK(session.sweep("none", six_tiles(), run_tile, warm_sweep().finalists(0)).best().passes() == 0);
  CHECK(simulator::calls("cuptiRangeProfilerStart") == 0);
}

TEST_CASE("a sweep's points take turns, in one stretch of tracing [sim]") {
  create_context();
  Session session;
  std::vector<std::int64_t> order;
  const auto work = [&](const Point& point) {
    order.push_back(point.integer("tile"));
    run_for(1000);
  };
  const Sweep sweep = session.sweep("gemm", six_tiles(), work, warm_sweep().finalists(0));
  REQUIRE(order.size() == 6 * 7);
  for (auto round = order.begin(); round != order.end(); round += 6)
    CHECK(std::is_permutation(round, round + 6, order.begin()));
  CHECK(sweep.ties().size() == 5);
  CHECK_CONTAINS(to_string(sweep), "in a tie with 5 other points");
}

TEST_CASE("points whose times differ by less than their noise are ties [sim]") {
  create_context();
  Session session;
  std::map<std::int64_t, int> runs;
  const auto work = [&](const Point& point) {
    const std::int64_t tile = point.integer("tile");
    run_for(100'000 + 500 * tile + (tile == 6 ? 50'000 : 0) + 1000 * (runs[tile]++ % 3));
  };
  const Sweep sweep = session.sweep("gemm", Axes().add("tile", {1, 2, 6}), work, warm_sweep().finalists(1));
  CHECK(tiles_of(sweep.ties()) == std::vector<std::int64_t>{2});
  CHECK(sweep.records().back().passes() == 1);  // The best is explained against it.
}

TEST_CASE("equal points with jitter seldom give a speed-up, though some are stopped early [sim]") {
  create_context();
  Session session;
  const Axes axes = Axes().add("tile", {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12});
  int speed_ups = 0;
  int stopped_early = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    std::normal_distribution<double> time(100'000, 2000);
    const Sweep sweep = session.sweep(
        "gemm", axes, [&](const Point&) { run_for(std::lround(time(random))); }, warm_sweep().finalists(0));
    const bool says_faster = to_string(sweep).find("faster") != std::string::npos;
    CHECK(says_faster == (sweep.ties().size() < 11));
    speed_ups += says_faster ? 1 : 0;
    for (const Record& tie : sweep.ties()) stopped_early += tie.stopped_by() == StoppedBy::slower ? 1 : 0;
  }
  CHECK(speed_ups <= 4);
  CHECK(stopped_early > 0);
}

TEST_CASE("a sweep's sentence agrees with its table on small differences [sim]") {
  create_context();
  Session session;
  const auto sweep_of = [&](const std::vector<int>& times) {
    const auto work = [](const Point& point) { run_for(point.integer("ns")); };
    return to_string(session.sweep("gemm", Axes().add("ns", times), work, warm_sweep()));
  };
  CHECK_CONTAINS(sweep_of({2000, 2400}), "Against ns=2400: 1.2x faster");
  CHECK_CONTAINS(sweep_of({100'000, 100'400}), "Against ns=100400: 1.004x faster");
  CHECK_CONTAINS(sweep_of({992, 1024}), "in a tie with 1 other point");  // one tick of the GPU's timer
}

TEST_CASE("a point that fails to launch or throws is marked, and the sweep goes on") {
  create_context();
  Session session;
  const Sweep sweep = session.sweep("block", Axes().add("threads", {2048, 0, 64}), [](const Point& point) {
    if (point.integer("threads") == 0) throw std::runtime_error("no such kernel");
    launch(Idle::first, 1, static_cast<unsigned>(point.integer("threads")));
  });
  CHECK(warps(sweep.best()) == 2);
  const Report report = session.report();
  CHECK(status(report.at("block{threads=2048}")) == "launch_failed");
  CHECK(status(report.at("block{threads=0}")) == "launch_failed");
  CHECK_CONTAINS(to_string(sweep), "threads=0 is launch_failed: its work threw: no such kernel");
}

TEST_CASE("a check sees each point's result once, and a wrong result cannot win [sim]") {
  int* result = zeroed_ints(1);
  Session session;
  const auto work = [&](const Point& point) {
    if (point.integer("tile") != 1) CUDA_OK(cudaMemset(result, 1, sizeof(int)));
    run_tile(point);
  };
  int checks = 0;
  const auto is_right = [&](const Point&) {
    int value = 0;
    CUDA_OK(cudaMemcpy(&value, result, sizeof value, cudaMemcpyDeviceToHost));
    ++checks;
    return value != 0;
  };
  const auto clear = [&](const Point&) { CUDA_OK(cudaMemset(result, 0, sizeof(int))); };
  const Sweep sweep =
      session.sweep("gemm", six_tiles(), work, warm_sweep().setup(clear).check(is_right).finalists(0));
  CHECK(checks == 6);
  CHECK(sweep.best().point().integer("tile") == 2);
  CHECK(status(sweep.records().back()) == "rejected");
  CHECK_ERROR(sweep.records().back()["kernel_time"], "rejected");
}

TEST_CASE("a failed launch's pending error does not fail the next point, or its reason says what to do") {
  create_context();
  Session session;
  const Axes axes = Axes().add("threads", {2048, 64, 256});
  const auto work = [](const Point& point) {
    cudaLaunchKernel(address(Idle::first), 1, point.integer("threads"), nullptr, 0, nullptr);
  };
  const auto has_no_error = [](const Point&) { return cudaGetLastError() == cudaSuccess; };
  session.sweep("checked", axes, work, SweepOptions().check(has_no_error));
  CHECK(status(session.report().at("checked{threads=2048}")) == "launch_failed");
  CHECK(status(session.report().at("checked{threads=64}")) == "ok");

  const auto peeking_work = [&](const Point& point) {
    work(point);
    if (cudaPeekAtLastError() != cudaSuccess) throw std::runtime_error("CUDA failed");
  };
  session.sweep("peeks", axes, peeking_work);
  CHECK_CONTAINS(session.report().at("peeks{threads=256}").reason(), "the launch of threads=2048 had failed");
  session.sweep("clears", axes, peeking_work, SweepOptions().setup(has_no_error));
  CHECK(status(session.report().at("clears{threads=64}")) == "ok");
}

TEST_CASE("if the leader fails while it is counted, the next point is timed in full and counted [sim]") {
  create_context();
  Session session;
  int runs = 0;
  const auto work = [&](const Point& point) {
    // The warm-up and six timed runs come before the counters.
    if (point.integer("tile") == 1 && ++runs > 7) throw std::runtime_error("out of memory");
    run_tile(point);
  };
  const Sweep sweep = session.sweep("gemm", six_tiles(), work, warm_sweep().finalists(1));
  CHECK(tiles_of(sweep.records()) == std::vector<std::int64_t>{2, 3, 4, 5, 6, 1});
  CHECK(sweep.best().stopped_by() == StoppedBy::precision);
  CHECK(sweep.best().stats("kernel_time").samples == std::vector<double>(6, 20'000));
  CHECK(warps(sweep.best()) == 2);
  CHECK(warps(sweep.records()[1]) == 3);
}

TEST_CASE("what is no std::exception passes through a sweep [sim]") {
  create_context();
  Session session;
  struct Cancelled {};
  CHECK_THROWS_AS(session.sweep("gemm", six_tiles(), [](const Point&) { throw Cancelled(); }), Cancelled);
}

TEST_CASE("a kernel's fault ends a sweep, which keeps the times that it has [sim]") {
  create_context();
  Session session;
  int runs = 0;
  const auto work = [&](const Point& point) {
    if (point.integer("tile") == 1 && ++runs == 3) simulator::fault_next_kernel();
    simulator::script_kernel(10'000 * point.integer("tile"));
    launch(Idle::first);
  };
  const Sweep sweep = session.sweep("gemm", six_tiles(), work, warm_sweep());
  CHECK(status(sweep.records().back()) == "launch_failed");
  CHECK(sweep.records().back().point().integer("tile") == 1);
  CHECK(sweep.best()["kernel_time"] == 20'000);
  CHECK(status(sweep.best()) == "incomplete");
}

TEST_CASE("a mistake in a sweep's work passes through, and the session goes on [sim]") {
  create_context();
  Session session;
  CHECK_ERROR(session.sweep("gemm", six_tiles(), [](const Point& point) { run_for(point.integer("tiel")); }),
              "there is no axis \"tiel\"; there are: tile");
  CHECK(session.report().records().empty());
  CHECK(warps(session.measure("after", [] { run(Idle::first, 2); })) == 2);
}

TEST_CASE("a sweep that is interrupted leaves the points that it had timed [sim]") {
  create_context();
  Session session;
  int runs = 0;
  const auto work = [&](const Point& point) {
    if (++runs == 14) throw Error("stop");
    run_tile(point);
  };
  CHECK_ERROR(session.sweep("gemm", six_tiles(), work, warm_sweep()), "stop");
  const Record kept = sweeps(session.report()).at(0).best();
  CHECK(kept["kernel_time"] == 10'000);
  CHECK_CONTAINS(kept.reason(), "interrupted");
}

TEST_CASE("without counter permission a sweep still ranks its points [fault=no_permission]") {
  create_context();
  Session session;
  const Sweep sweep = session.sweep("gemm", six_tiles(), run_tile, warm_sweep());
  CHECK(sweep.best()["kernel_time"] == 10'000);
  CHECK(sweep.best()["registers"] > 0);
}

TEST_CASE("with no GPU a sweep runs no point twice, and its best says why there is none [fault=no_gpu]") {
  Session session;
  int runs = 0;
  const Sweep sweep = session.sweep("gemm", six_tiles(), [&](const Point&) { ++runs; });
  CHECK(runs <= 6);
  CHECK(sweep.records().size() == 6);
  CHECK_ERROR(sweep.best(), "no point of the sweep \"gemm\" has a time");
}

TEST_CASE("a sweep works in every mode, and before there is a context [sim]") {
  for (const Mode mode : {Mode::ranges, Mode::kernels, Mode::timeline, Mode::source}) {
    CAPTURE(to_string(mode));
    Session session(Options().mode(mode));
    const Sweep sweep = session.sweep("blocks", Axes().add("blocks", {400'000, 4}),
                                      [](const Point& point) { run(Idle::first, point.integer("blocks")); });
    CHECK(sweep.best().point().integer("blocks") == 4);
  }
}

TEST_CASE("a saved sweep keeps the types of its axes, and its labels stay texts [sim]") {
  create_context();
  Session session;
  const Axes axes =
      Axes().add("tile", {-8}).add("alpha", {1.0}).add("layout", {"64", "=n,t"}).add("fused", {true});
  for (int i = 0; i < 2; ++i)
    session.sweep(
        "gemm", axes, [](const Point&) { run(Idle::first); }, SweepOptions().finalists(0));
  const std::string json = to_string(session.report(), Format::json);
  CHECK_CONTAINS(json, R"("axes":{"tile":-8,"alpha":1.0,"layout":"64","fused":true})");
  const Report loaded = Report::parse(json);
  const Record first = loaded.records().front();
  CHECK(first.point().type("alpha") == AxisType::number);
  CHECK(first.point().number("tile") == -8);
  CHECK(first.point().boolean("fused"));
  CHECK_ERROR(first.point().integer("layout"), "holds texts, not integers");
  CHECK(first.labels() == Labels{{"alpha", "1"}, {"fused", "1"}, {"layout", "64"}, {"tile", "-8"}});
  CHECK(first.stopped_by() == StoppedBy::precision);
  CHECK(sweeps(loaded).size() == 2);
  CHECK_CONTAINS(to_string(loaded, Format::csv), ",axis.tile,axis.alpha,axis.layout,axis.fused,");
  CHECK_CONTAINS(to_string(loaded, Format::csv), R"(,-8,1.0,"64",true,)");
  CHECK_CONTAINS(to_string(loaded, Format::csv), R"(,-8,1.0,"'=n,t",true,)");
  CHECK_CONTAINS(to_string(loaded), "gemm: a sweep of 2 points");
}

TEST_CASE("sweeps of one name stay apart and whole, saved and merged [sim]") {
  create_context();
  Session session;
  for (const std::vector<int>& tiles : {std::vector{1, 2}, {3, 4, 1}, {5, 6}})
    session.sweep("gemm", Axes().add("tile", tiles), run_tile, warm_sweep());
  const auto points_in = [](const Report& report) {
    std::vector<std::vector<std::int64_t>> all;
    for (const Sweep& sweep : sweeps(report)) all.push_back(tiles_of(sweep.records()));
    return all;
  };
  using Points = std::vector<std::vector<std::int64_t>>;
  const Report saved = Report::parse(to_string(session.report(), Format::json));
  CHECK(points_in(saved) == Points{{1, 2}, {1, 3, 4}, {5, 6}});
  CHECK(points_in(Report::merge({saved, saved})) ==
        Points{{1, 2}, {1, 3, 4}, {5, 6}, {1, 2}, {1, 3, 4}, {5, 6}});
}

TEST_CASE("an axis of floats holds the numbers as they were written [sim]") {
  create_context();
  Session session;
  const Sweep sweep = session.sweep("gemm", Axes().add("alpha", {0.1F}), [](const Point& point) {
    CHECK(static_cast<float>(point.number("alpha")) == 0.1F);
    run(Idle::first);
  });
  CHECK(sweep.best().point().text("alpha") == "0.1");
  CHECK(sweep.best().labels() == Labels{{"alpha", "0.1"}});
}

TEST_CASE("axes that make no sense are refused [sim]") {
  CHECK_ERROR(Axes().add("tile", std::vector<int>()), "has no values");
  CHECK_ERROR(Axes().add("tile", {1, 2, 1}), "has \"1\" twice");
  CHECK_ERROR(Axes().add("tile", {1}).add("tile", {2}), "added twice");
  CHECK_ERROR(Axes().add("alpha", {std::nan("")}), "not finite");
  CHECK_ERROR(Session().sweep("gemm", Axes(), run_tile), "at least one axis");
  CHECK_ERROR(SweepOptions().set("finalist", "2"), "finalists");
  CHECK_ERROR(MeasureOptions().precision(5), "0.01 for 1%");
}

TEST_CASE("measure times until the median is precise, and counts only its repeats [sim]") {
  create_context();
  Session session;
  int runs = 0;
  // The first two timed runs, after the warm-up and two counted ones, are disturbed.
  const auto work = [&] { run_for(++runs == 4 || runs == 5 ? 90'000 : 10'000); };
  const Measurement measured =
      session.measure("gemm", work, warm().repeats(2).precision(0.01).time_limit(1h).bytes(1000));
  CHECK(measured.stopped_by() == StoppedBy::precision);
  CHECK(measured["kernel_time"] == 10'000);
  CHECK(measured["achieved_bandwidth"] == doctest::Approx(1e8));
  CHECK(measured.stats("kernel_time").samples.size() == 12);  // the first interval that leaves out two a side
  CHECK(measured.stats("warps_launched").samples.size() == 2);
  CHECK_CONTAINS(to_string(measured), "time known to 0.0% from 12 samples");
}

TEST_CASE("measure says when its time limit ended it, and keeps fixed repeats by default [sim]") {
  create_context();
  Session session;
  int runs = 0;
  const auto work = [&] { run_for(++runs % 2 == 0 ? 90'000 : 10'000); };
  CHECK(
      session.measure("noisy", work, warm().set("precision", "1%").set("time_limit", "20ms")).stopped_by() ==
      StoppedBy::time_limit);
  const Measurement fixed = session.measure("fixed", work, warm());
  CHECK(fixed.stopped_by() == StoppedBy::repeats);
  CHECK(fixed.stats("kernel_time").samples.size() == 5);
}

TEST_CASE("a C sweep fails one point, and a callback's refusal ends it [sim]") {
  create_context();
  kprof_session* session = nullptr;
  kprof_axes* axes = nullptr;
  const std::array<std::int64_t, 3> tiles{3, 1, 2};
  REQUIRE(kprof_session_create(nullptr, &session) == KPROF_SUCCESS);
  REQUIRE(kprof_axes_create(&axes) == KPROF_SUCCESS);
  REQUIRE(kprof_axes_add_integers(axes, "tile", tiles.data(), tiles.size()) == KPROF_SUCCESS);
  const auto work = [](kprof_point* point, void*) -> int {
    std::int64_t tile = 0;
    kprof_point_integer(point, "tile", &tile);
    return tile == 1 ? kprof_point_fail(point, "too small") : launch(Idle::first, 100'000 * tile);
  };
  kprof_sweep* sweep = nullptr;
  REQUIRE(kprof_session_sweep(session, "gemm", axes, work, nullptr, nullptr, &sweep) == KPROF_SUCCESS);
  char* text = nullptr;
  REQUIRE(kprof_sweep_to_string(sweep, KPROF_FORMAT_TEXT, &text) == KPROF_SUCCESS);
  CHECK_CONTAINS(text, "The best is tile=2.");
  CHECK_CONTAINS(text, "too small");
  CHECK(kprof_session_sweep(
            session, "gemm", axes, [](kprof_point*, void*) { return 7; }, nullptr, nullptr, nullptr) ==
        KPROF_ERROR_ABORTED);
  kprof_free(text);
  kprof_sweep_destroy(sweep);
  kprof_axes_destroy(axes);
  kprof_session_destroy(session);
}
