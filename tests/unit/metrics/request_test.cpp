#include "metrics/request.hpp"

#include <doctest/doctest.h>

#include "metrics/resolve.hpp"
#include "names.hpp"
#include "support/errors.hpp"

namespace {

using kprof::MetricSet;
using kprof::metrics::check_names;

kprof::metrics::Request expanded(const MetricSet& set, const std::string& chip = "GH100") {
  return kprof::metrics::expand(set.data(), kprof::metrics::Catalogue::of(chip));
}

Names collected(const MetricSet& set, const std::string& chip = "GH100") {
  Names names;
  for (const auto& metric : expanded(set, chip).metrics) names.push_back(metric.name);
  return names;
}

// Without the two that every set starts with.
Names named_by(const std::string& list, const std::string& chip = "GH100") {
  return collected(MetricSet().remove("duration,warps_launched").add(list), chip);
}

}  // namespace

TEST_CASE("every set starts with the duration and the warps launched, unless they are removed") {
  CHECK(collected(MetricSet("instructions")) ==
        Names{"gpu__time_duration.sum", "sm__warps_launched.sum", "smsp__inst_executed.sum"});
  CHECK(collected(MetricSet().remove("sm__warps_launched")) == Names{"gpu__time_duration.sum"});
  CHECK_ERROR(MetricSet().remove("regex:.").plan("gh100"), "leaves no counter");
}

TEST_CASE("a short name resolves on each chip") {
  CHECK(named_by("dram_read_bytes") == Names{"dram__bytes_read.sum"});
  CHECK(named_by(" dram_bytes, ,dram__bytes.sum ") == Names{"dram__bytes.sum"});
  CHECK_ERROR(named_by("dram_bytes", "GA10B"), "GA10B has no counter for \"dram_bytes\"");
}

TEST_CASE("a short name follows a counter that Blackwell has renamed" *
          doctest::skip(!holds(kprof::list_chips(), "GB202"))) {
  CHECK(named_by("dram_read_bytes", "GB202") == Names{"dram__bytes_op_read.sum"});
  CHECK_ERROR(named_by("dram__bytes_read.sum", "GB202"), "\"dram_read_bytes\" names it on every chip");
}

TEST_CASE("a base name stands for its roll-ups") {
  CHECK(named_by("dram__bytes") ==
        Names{"dram__bytes.sum", "dram__bytes.avg", "dram__bytes.min", "dram__bytes.max"});
  CHECK(holds(named_by("lts__t_sector_hit_rate"), "lts__t_sector_hit_rate.pct"));
  CHECK(holds(named_by("sm__throughput"), "sm__throughput.avg.pct_of_peak_sustained_elapsed"));
}

TEST_CASE("a regular expression picks base names, or full ones") {
  CHECK(named_by("regex:^dram__bytes$", "TU104") == named_by("dram__bytes", "TU104"));
  CHECK(named_by(R"(regex:^dram__bytes_\w{4,5}\.sum$,instructions)", "TU104") ==
        Names{"dram__bytes_read.sum", "dram__bytes_write.sum", "smsp__inst_executed.sum"});
  CHECK_ERROR(named_by("regex:^nothing", "TU104"), "no metric on TU104 matches");
  CHECK_ERROR(named_by("regex:.", "TU104"), "more than 4096 metrics");
  CHECK_ERROR(MetricSet("regex:(dram"), "(dram");
}

// Nsight Compute lists these two under Compute Throughput, and the others under Memory Throughput.
TEST_CASE("a breakdown gives the counters behind a throughput") {
  const Names compute = named_by("breakdown:compute_throughput", "GA102");
  CHECK(holds(compute, "sm__issue_active.avg.pct_of_peak_sustained_elapsed"));
  CHECK(holds(compute, "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed"));
  CHECK_FALSE(holds(compute, "lts__t_sectors.avg.pct_of_peak_sustained_elapsed"));
  CHECK(compute == named_by("breakdown:sm__throughput", "GA102"));
  const Names memory =
      named_by("breakdown:gpu__compute_memory_throughput.max.pct_of_peak_sustained_active", "GA102");
  CHECK(holds(memory, "lts__t_sectors.max.pct_of_peak_sustained_active"));
  CHECK(holds(memory, "dram__cycles_active.max.pct_of_peak_sustained_active"));
  CHECK_ERROR(named_by("breakdown:dram_bytes"), "only a throughput has");
}

TEST_CASE("kprof's own values are accepted, and nothing is collected for them") {
  CHECK(named_by("launch__grid_size,registers,theoretical_occupancy,elapsed,kernel_time,achieved_flops")
            .empty());
  CHECK_ERROR(named_by("launch__uses_vgpu_or_mps"), "`kprof metrics launch__` lists them");
  CHECK_ERROR(named_by("launch__grid_sze"), "did you mean \"launch__grid_size\"?");
}

TEST_CASE("an unknown name comes with the nearest one") {
  CHECK_ERROR(named_by("dram__byte.sum"),
              "unknown metric \"dram__byte.sum\" on GH100; did you mean \"dram__bytes.sum\"?");
  CHECK_ERROR(named_by("dram__bytes.summ"), "did you mean \"dram__bytes.sum\"?");
  CHECK_ERROR(named_by("overveiw"), "did you mean \"overview\"?");
  CHECK_ERROR(named_by("ocupancy"), "did you mean \"occupancy\"?");
  CHECK_ERROR(named_by("zzzzzz"), "`kprof metrics --chip gh100` lists them");
  CHECK_ERROR(expanded(MetricSet::overview().remove("instrutions")), "did you mean \"instructions\"?");
  CHECK_ERROR(named_by("derived__avg_thread_executed"),
              "CUPTI cannot collect \"derived__avg_thread_executed\"");
}

TEST_CASE("remove takes every form, and acts on what came before it") {
  CHECK(collected(MetricSet("stalls,l2_sectors").remove("stalls")) == collected(MetricSet("l2_sectors")));
  CHECK(collected(MetricSet("dram__bytes,l2_sectors").remove("regex:^dram__bytes$")) ==
        collected(MetricSet("l2_sectors")));
  CHECK(collected(MetricSet("breakdown:sm__throughput").remove("breakdown:sm__throughput")) ==
        collected(MetricSet()));
  CHECK(holds(collected(MetricSet::overview().remove("dram_bytes").add("dram_bytes")), "dram__bytes.sum"));
  CHECK_FALSE(holds(dropped_names(expanded(MetricSet::overview().remove("dram_bytes"), "GA10B").dropped),
                    "dram_bytes"));
  CHECK(collected(MetricSet::overview().remove("dram__bytes.sum"), "GA10B") ==
        collected(MetricSet::overview(), "GA10B"));
}

TEST_CASE("adding a set is a union, whatever was removed from it") {
  const Names names =
      collected(MetricSet("dram_bytes").add(MetricSet::overview().remove("dram_bytes,instructions")));
  CHECK(holds(names, "dram__bytes.sum"));
  CHECK(holds(names, "lts__t_sectors.sum"));
  CHECK_FALSE(holds(names, "smsp__inst_executed.sum"));
}

TEST_CASE("a copy of a set is its own, and a call that throws changes nothing") {
  MetricSet set("instructions");
  MetricSet copy = set;
  copy.add("l2_sectors");
  CHECK_THROWS(set.add("dram_bytes,regex:("));
  CHECK(collected(set) == collected(MetricSet("instructions")));
  CHECK(collected(copy).size() == collected(set).size() + 1);
}

TEST_CASE("a derived value brings its inputs, which no removal takes away") {
  MetricSet set;
  set.derive("intensity", "instructions / dram_bytes").remove("instructions");
  CHECK(holds(collected(set), "smsp__inst_executed.sum"));
  CHECK(collected(set.remove("intensity")) == collected(MetricSet()));
  CHECK(named_by("peak=max(l2_sectors, registers),instructions") ==
        Names{"smsp__inst_executed.sum", "lts__t_sectors.sum"});
}

TEST_CASE("a mistake in a derived value is named") {
  CHECK_ERROR(MetricSet().derive("two words", "1"), "cannot name a derived value");
  CHECK_ERROR(MetricSet().derive("occupancy", "1"), "kprof has that name");
  CHECK_ERROR(named_by("x=dram__bytes"), "such as \"dram__bytes.sum\"");
  CHECK_ERROR(named_by("x=x+1"), "before that is derived");
  CHECK_ERROR(named_by("x=1,x=2"), "derived in two ways");
  CHECK_ERROR(named_by("intensity=1,y=intensty"), "did you mean \"intensity\"?");
}

TEST_CASE("a set that outgrows its limits is refused at once") {
  CHECK_ERROR(MetricSet(std::string(10000, 'x')), "longer than 8192");
  const auto doubled = [](MetricSet set) {
    for (int i = 0; i < 64; ++i) set.add(set);
  };
  CHECK_ERROR(doubled(MetricSet::overview()), "at most 4096 names");
  const auto nested = [](MetricSet set) {
    for (int i = 0; i < 64; ++i) set = MetricSet::basic().add(set).remove("ipc");
  };
  CHECK_ERROR(nested(MetricSet()), "at most 32 deep");
}

TEST_CASE("before the chip is known, only what no chip could collect is refused") {
  CHECK_NOTHROW(
      check_names(MetricSet("overview,sm__inst_executed_pipe_fp16.sum,x=dram_bytes/duration,y=2*x")));
  CHECK_ERROR(check_names(MetricSet("sm__inst_executed_pipe_fp16.sum,dram__byte.sum")),
              "unknown metric \"dram__byte.sum\" on any chip; did you mean \"dram__bytes.sum\"?");
  CHECK_ERROR(check_names(MetricSet("late=duration-50")), "as in 50us");
}
