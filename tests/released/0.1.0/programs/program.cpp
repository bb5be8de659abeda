// A user's program of kprof 0.1.0, which checks what it gets.
#include <algorithm>
#include <functional>
#include <kprof/kprof.hpp>
#include <sstream>
#include <type_traits>

#include "launch.h"

using namespace kprof;

namespace {

template <class Action>
bool refuses(Action action, const char* words) {
  try {
    action();
  } catch (const Error& error) {
    return std::string(error.what()).find(words) != std::string::npos;
  }
  return false;
}

void step() {
  KPROF_RANGE("step", {{"n", 4096}, {"fused", true}, {"scale", 0.5}, {"dtype", "f16"}});
  Range attn("attn");
  launch("gemm", 3);
  launch("softmax", 4);
  attn.end();
  launch("gemm", 5);
}

Report run_step(const Options& options) {
  Session session(options);
  step();
  session.stop();
  return session.report();
}

const std::vector<KernelCount>& kernels_of(const Report& report, const char* range) {
  return report.at(range).kernels();
}

void ranges() {
  const Report report = run_step(Options().metrics(MetricSet::overview()).output("cpp.json").label("run", 7));
  EXPECT(report.records().size() == 2 && report.find_all("attn").size() == 1);
  const Record outer = report.at("step");
  EXPECT(outer[WARPS] == 12 && outer.get("warps_launched") == 12 && !outer.get("no_such_metric"));
  EXPECT(outer.kind() == Kind::range && outer.status() == Status::ok && outer.reason().empty());
  EXPECT(outer.launches() == 3 && outer.selected_launches() == 3 && outer.device() == 0 && !outer.rank());
  EXPECT(outer.passes() == 1 && outer.replay() == Replay::none && outer.cache() == Cache::uncontrolled);
  EXPECT(!outer.has(Mark::shared) && !outer.launch() && !outer.values().empty());
  EXPECT(outer.labels() == Labels{{"dtype", "f16"}, {"fused", "1"}, {"n", "4096"}, {"scale", "0.5"}});
  EXPECT(report.run().labels == Labels{{"run", "7"}} && report.run().mode == Mode::ranges);
  EXPECT(report.run().complete && report.producer().driver > 0 && !report.metrics().empty());
  EXPECT(report.devices().at(0).chip == "GH100" && report.devices().at(0).compute_major == 9);

  // While the report lives, so does whatever a temporary copy of one of its records refers to.
  const Record* first = &report.records()[0];
  const std::string_view name = report.at("attn").name();
  const KernelCount& gemm = report.at("attn").kernels()[0];
  const auto* path = &report.at("attn").path();
  EXPECT(Path(report.at("attn").path().begin(), report.at("attn").path().end()) == Path{"step", "attn"});
  EXPECT(name == "attn" && path == &first->path() && &kernels_of(report, "attn")[0] == &gemm);
  EXPECT(gemm.kernel->function == "gemm" && gemm.grid == Dim3{3} && gemm.block.size() == 32 &&
         gemm.count == 1);
  EXPECT(std::mem_fn(&Record::name)(*first) == "attn" && !std::invoke(&Record::kernels, *first).empty());
  auto findings = report.at("attn").findings();
  static_assert(std::is_same_v<decltype(findings), std::vector<Finding>>);
  static_assert(std::is_nothrow_move_constructible_v<Record> && std::is_nothrow_move_assignable_v<Report>);
  EXPECT(findings.size() == first->findings().size());

  const auto& loaded = Report::load("cpp.json").at("step/attn");
  EXPECT(loaded[WARPS] == 7 && loaded.full_name() == "step/attn");
  for (const Record& record : Report::parse(to_string(report, Format::json)).records())
    EXPECT(record[WARPS] > 0);
  report.save("cpp-copy.json");
  EXPECT(Report::load("cpp-copy.json").records().size() == 2);
  for (const char* format : {"text", "table", "markdown", "csv", "json", "html", "details"}) {
    EXPECT(to_string(report, parse_format(format)).find("attn") != std::string::npos);
  }
  std::ostringstream printed;
  printed << report << outer;
  EXPECT(printed.str() == to_string(report) + to_string(outer));
  EXPECT(run_step(Options().ranges(RangeFilter("attn").count(1))).records().size() == 1);
}

void kernels_and_timeline() {
  std::uint64_t blocks_seen = 0;
  const auto filter =
      KernelFilter("regex:^gemm").exclude("other").inside("step").where([&](const Launch& launch) {
        blocks_seen += launch.path.front() == "step" && launch.kernel.function == "gemm" ? launch.grid.x : 0;
        return true;
      });
  const Report kernels = run_step(Options().mode(Mode::kernels).metrics("basic").filter(filter));
  const Record gemm = kernels.at("attn/gemm");
  EXPECT(blocks_seen == 8 && gemm[WARPS] == 3 && gemm.kind() == Kind::kernel &&
         gemm.replay() == Replay::kernel);
  EXPECT(gemm.launch()->id == 0 && gemm.launch()->occurrence == 1 && gemm.launch()->grid == Dim3{3});
  EXPECT(kernels.select(KernelFilter().min_grid_size(4)).find_all("gemm").size() == 1);

  const Report timeline =
      run_step(Options().mode(Mode::timeline).sample_interval(std::chrono::microseconds(50)));
  const Span span = timeline.at("softmax").span().value();
  EXPECT(span.start < span.end && to_string(timeline, Format::trace).find("softmax") != std::string::npos);
  for (const Curve& curve : timeline.curves()) EXPECT(!curve.metric.empty() && curve.device == 0);

  const Annotation joined = annotate(timeline, kernels, PairBy::key);
  EXPECT(joined.paired == 2 && joined.borrowed == 0 && joined.report.at("attn/gemm")[WARPS] == 3);
  EXPECT(joined.unpaired_timeline.size() == 1 && joined.unpaired_timeline[0].reason == Mismatch::kernel);
  EXPECT(joined.unpaired_timeline[0].record.name() == "softmax");
}

void measurements() {
  Session session(Options().metrics(MetricSet("overview").derive("twice", "2 * warps_launched")));
  const auto measure = [&](unsigned warps) {
    int setups = 0;
    const auto options = MeasureOptions().warmup(1).repeats(3).cache(Cache::warm).bytes(1e6).label("n", 1);
    const Measurement measured = session.measure(
        "gemm", [&] { launch("gemm", warps); }, MeasureOptions(options).setup([&] { ++setups; }));
    EXPECT(measured["twice"] == 2.0 * warps && measured["declared_bytes"] == 1e6 && setups > 3);
    EXPECT(measured.stats(WARPS).samples.size() == 3 && measured.stats(WARPS).max == warps);
    return session.take_report();
  };
  const Report small = measure(1000);
  const Report large = measure(4000);
  EXPECT(compare(small, measure(1000), CompareOptions().ignore("kernel_time").ignore("elapsed")).passed());
  const Comparison worse = compare(small, large, CompareOptions().tolerance("instructions", 0.1));
  EXPECT(!worse.passed() && worse.verdict == Verdict::regressed && worse.records.at(0).name == "gemm");
  const auto& metrics = worse.records.at(0).metrics;
  EXPECT(std::any_of(metrics.begin(), metrics.end(), [](const MetricComparison& metric) {
    return metric.metric == "instructions" && metric.change == 3.0 && metric.direction == Direction::lower;
  }));
  EXPECT(to_string(worse, Format::markdown).find("regressed") != std::string::npos);

  struct OwnError : Error {
    using Error::Error;
  };
  EXPECT(refuses([&] { session.measure("throws", [] { throw OwnError("my own"); }); }, "my own"));
  EXPECT(refuses([] { Session second; }, "already running"));
}

void without_a_gpu() {
  const Plan plan = MetricSet::basic().add("dram__sectors_read.sum").plan("h100");
  EXPECT(plan.chip == "GH100" && plan.passes > 1 && !plan.metrics.empty() && !plan.one_pass.empty());
  const auto chips = list_chips();
  EXPECT(std::count(chips.begin(), chips.end(), "GH100") == 1);
  EXPECT(list_metrics("h100", "regex:^dram__bytes$").at(0).name == "dram__bytes");

  // 48 registers leave room for 20 blocks of two warps, of the 64 warps that an SM holds.
  const Record occupied = occupancy(device_limits("7.0", 80), {{64}, 48, 0, Dim3{64}});
  EXPECT(occupied["sm__maximum_warps_per_active_cycle_pct"] == 62.5);
  EXPECT(!occupied.findings().at(0).id.empty() && !occupied.findings().at(0).advice.empty());

  EXPECT(refuses([] { Options().set("mode", "sideways"); }, "sideways"));
  EXPECT(refuses([] { KernelFilter("regex:("); }, "("));
  EXPECT(refuses([] { Report::load("absent.json"); }, "absent.json"));
  EXPECT(refuses([&] { occupied["dram_bytes"]; }, "dram_bytes"));
  EXPECT(std::string(to_string(Status::launch_failed)) == "launch_failed" && Report().records().empty());
}

}  // namespace

int main() {
  start_cuda();
  ranges();
  kernels_and_timeline();
  measurements();
  without_a_gpu();
  bool driver_is_ok = false;
  EXPECT(doctor(
      [&](const Checkup& check) { driver_is_ok |= check.name == "driver" && check.health == Health::ok; }));
  EXPECT(driver_is_ok);
  puts("finished");
}
