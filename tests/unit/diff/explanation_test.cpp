#include "analyze/diff/explanation.hpp"

#include <doctest/doctest.h>

#include <random>

#include "analyze/diff/figure_text.hpp"
#include "analyze/findings/inputs.hpp"
#include "made_records.hpp"

namespace {

using kprof::analyze::explain_change;
namespace analyze = kprof::analyze;

std::pair<std::string, double> with(const analyze::Input& input, double value) {
  return {std::string(input.name), value};
}

NamedValues shared_loads(double needed, double conflicts, double l1_use) {
  return {with(analyze::shared_load_wavefronts, needed + conflicts),
          {"bank_conflicts", conflicts},
          {"l1_throughput", l1_use}};
}

NamedValues global_loads(double requests, double sectors, double dram_bytes) {
  return {with(analyze::load_requests, requests),
          with(analyze::load_sectors, sectors),
          {"dram_bytes", dram_bytes}};
}

NamedValues compiled(double registers, double occupancy, double local_bytes = 0, double waves = 20) {
  return {{"registers", registers},
          {"theoretical_occupancy", occupancy},
          {"local_memory_per_thread", local_bytes},
          {"waves", waves}};
}

kprof::Record range_of(const NamedValues& values, std::uint64_t launches = 1) {
  auto detail = std::make_shared<kprof::model::Detail>();
  detail->kernels = {{std::make_shared<kprof::Kernel>(), {8}, {64}, launches}};
  detail->launches = detail->selected_launches = launches;
  kprof::Record::Data data = sample_record(kprof::Kind::range, values);
  data.detail = std::move(detail);
  return finished(std::move(data));
}

}  // namespace

TEST_CASE("figures in a sentence have about three digits") {
  CHECK(analyze::brief_figure(65'011'712) == "65M");
  CHECK(analyze::brief_figure(999'700) == "1M");
  CHECK(analyze::brief_figure(1024) == "1,024");
  CHECK(analyze::brief_figure(100) == "100");
  CHECK(analyze::brief_figure(0, "byte") == "0");
  CHECK(analyze::brief_figure(41'216, "ns") == "41.2 us");
  CHECK(analyze::brief_figure(16.667, "%") == "16.7%");
  CHECK(analyze::speed_text(104, 100) == "1.04x faster");
  CHECK(analyze::speed_text(100, 180) == "1.8x slower");
  CHECK(analyze::speed_text(1970, 100) == "20x faster");
}

TEST_CASE("bank conflicts explain a change, and its reverse") {
  const auto slow = launch_of(900, shared_loads(4e6, 60e6, 90));
  const auto fast = launch_of(500, shared_loads(4e6, 0, 12));
  CHECK(explain_change(slow, fast) == "1.8x faster: bank conflicts 60M to 0");
  CHECK(explain_change(fast, slow) == "1.8x slower: bank conflicts 0 to 60M");
}

TEST_CASE("a change that is too small to matter, or that went the other way, is no cause") {
  const std::string unexplained = "2.0x faster; nothing that was measured explains it";
  CHECK(
      explain_change(launch_of(1000, shared_loads(100, 900, 90)), launch_of(500, shared_loads(100, 0, 90))) ==
      "2.0x faster: L1 busy time 900 us to 450 us");
  CHECK(explain_change(launch_of(1000, {{"bank_conflicts", 900}}), launch_of(500, {{"bank_conflicts", 0}})) ==
        unexplained);
  CHECK(explain_change(launch_of(1000, {{"bank_conflicts", 0}}), launch_of(500, {{"bank_conflicts", 6e7}})) ==
        unexplained);
  CHECK(explain_change(launch_of(1000, compiled(32, 100)), launch_of(500, compiled(128, 25, 64))) ==
        unexplained);
}

TEST_CASE("conflicts that grow in step with the accesses are only more work") {
  CHECK(explain_change(launch_of(500, shared_loads(1e7, 2e7, 90)),
                       launch_of(1000, shared_loads(2e7, 4e7, 90))) ==
        "2.0x slower: shared memory wavefronts 30M to 60M");
}

TEST_CASE("scattered loads are named in place of the traffic that they cause, and wider loads are not") {
  CHECK(explain_change(launch_of(1000, global_loads(1e6, 32e6, 1024e6)),
                       launch_of(130, global_loads(1e6, 4e6, 128e6))) ==
        "7.7x faster: sectors per global load 32 to 4");
  CHECK(explain_change(launch_of(1000, global_loads(1e6, 16e6, 1024e6)),
                       launch_of(500, global_loads(4e6, 16e6, 512e6))) ==
        "2.0x faster: DRAM traffic 1.02 GB to 512 MB");
}

TEST_CASE("the busiest unit's work is named, and not that of a unit with time to spare") {
  const auto values = [](double bytes, double dram, double instructions, double issue) {
    return NamedValues{{"dram_bytes", bytes},
                       {"dram_throughput", dram},
                       {"instructions", instructions},
                       {"issue_activity", issue}};
  };
  CHECK(
      explain_change(launch_of(1000, values(8e8, 90, 9e7, 20)), launch_of(500, values(4e8, 90, 1e7, 4.4))) ==
      "2.0x faster: DRAM traffic 800 MB to 400 MB");
  CHECK(explain_change(launch_of(1000, values(8e8, 20, 8e8, 90)), launch_of(500, values(1e8, 5, 4e8, 90))) ==
        "2.0x faster: instructions 800M to 400M");
}

TEST_CASE("double precision, divergence, tensor cores and spills are each named") {
  const auto pipes = [](double fp64, double instructions, double issue, double threads, double tensor) {
    return NamedValues{with(analyze::fp64_pipe, fp64),
                       {"instructions", instructions},
                       {"issue_activity", issue},
                       with(analyze::active_threads, threads),
                       {"tensor_activity", tensor}};
  };
  CHECK(explain_change(launch_of(600, pipes(85, 6e6, 4, 32, 0)), launch_of(30, pipes(0, 5e6, 70, 32, 0))) ==
        "20x faster: FP64 pipe busy time 510 us to 0");
  CHECK(explain_change(launch_of(100, pipes(0, 1e7, 80, 32, 0)), launch_of(400, pipes(0, 4e7, 80, 8, 0))) ==
        "4.0x slower: active threads per warp 32 to 8");
  CHECK(explain_change(launch_of(800, pipes(0, 4e8, 80, 32, 0)), launch_of(100, pipes(0, 2e7, 32, 32, 60))) ==
        "8.0x faster: tensor core use 0% to 60%");

  const auto spilling = [](double sectors, double bytes, double l2) {
    return NamedValues{
        with(analyze::local_load_sectors, sectors), {"local_memory_per_thread", bytes}, {"l2_sectors", l2}};
  };
  CHECK(explain_change(launch_of(200, spilling(0, 0, 1e7)), launch_of(600, spilling(5e7, 736, 5e7))) ==
        "3.0x slower: local memory sectors 0 to 50M (local memory per thread 0 to 736 B)");
}

TEST_CASE("compiler facts alone give a cause that is marked as a guess") {
  CHECK(explain_change(measurement_of({100}, compiled(64, 50)), measurement_of({130}, compiled(128, 25))) ==
        "1.3x slower, perhaps from theoretical occupancy 50% to 25% (registers 64 to 128)");
  CHECK(explain_change(measurement_of({300}, compiled(64, 50, 736)),
                       measurement_of({100}, compiled(128, 25))) ==
        "3.0x faster, perhaps from local memory per thread 736 B to 0");
  CHECK(explain_change(measurement_of({300}, compiled(64, 50, 8)), measurement_of({100}, compiled(64, 50))) ==
        "3.0x faster; nothing that was measured explains it");
}

TEST_CASE("theoretical occupancy is no cause if the grid is too small to use it, or a unit is at its peak") {
  CHECK(explain_change(launch_of(130, compiled(128, 25, 0, 0.8)), launch_of(100, compiled(64, 50, 0, 0.4))) ==
        "1.3x faster; nothing that was measured explains it");
  const auto saturated = [](NamedValues values, double use) {
    values.insert(values.end(), {{"dram_throughput", use}, {"dram_bytes", 1e8}});
    return values;
  };
  CHECK(explain_change(launch_of(110, saturated(compiled(128, 25), 85)),
                       launch_of(100, saturated(compiled(64, 50), 93))) ==
        "1.10x faster; nothing that was measured explains it");
}

TEST_CASE("one kernel's larger grid is taken for more work only if the time follows it") {
  const auto in_grid = [](std::uint32_t blocks, double time, const char* symbol = "k") {
    kprof::model::Subject subject;
    subject.kernel = std::make_shared<kprof::Kernel>(kprof::Kernel{symbol, symbol, symbol});
    subject.grid = {blocks};
    return finished(sample_record(kprof::Kind::kernel, {{"gpu__time_duration.sum", time}}, subject));
  };
  CHECK(explain_change(in_grid(100, 1e5), in_grid(400, 4e5)) ==
        "4.0x slower, perhaps from blocks 100 to 400");
  CHECK(explain_change(in_grid(100, 1e5), in_grid(400, 1.1e5)) ==
        "1.10x slower; nothing that was measured explains it");
  CHECK(explain_change(in_grid(100, 1e5), in_grid(400, 4e5, "other")) ==
        "4.0x slower; nothing that was measured explains it");
}

TEST_CASE("a changed clock is named in place of the units that it slows") {
  const auto at = [](double clock) { return NamedValues{{"sm_clock", clock}, {"l1_throughput", 90}}; };
  CHECK(explain_change(launch_of(100, at(1.8e9)), launch_of(150, at(1.2e9))) ==
        "1.5x slower: SM clock 1.8 GHz to 1.2 GHz");
  // The reading of a short kernel's clock wavers by this much.
  CHECK(explain_change(launch_of(10, {{"sm_clock", 1e9}}), launch_of(11, {{"sm_clock", 0.9e9}})) ==
        "1.10x slower; nothing that was measured explains it");
}

TEST_CASE("a range is explained by its launches and by the gaps between them") {
  CHECK(explain_change(range_of({{"kernel_time", 1e5}}, 10), range_of({{"kernel_time", 3e5}}, 30)) ==
        "3.0x slower: launches 10 to 30");
  CHECK(explain_change(range_of({{"kernel_time", 1e5}, {"elapsed", 1.1e5}}),
                       range_of({{"kernel_time", 1e5}, {"elapsed", 5.5e5}})) ==
        "5.0x slower: GPU idle time 10 us to 450 us");
}

TEST_CASE("with every unit idle, more instructions are the cause only if each takes as long as before") {
  const auto running = [](double instructions, double cycles) {
    return NamedValues{{"instructions", instructions}, with(analyze::cycles_per_instruction, cycles)};
  };
  CHECK(explain_change(launch_of(100, running(1e6, 10)), launch_of(200, running(2e6, 10))) ==
        "2.0x slower: instructions 1M to 2M");
  CHECK(explain_change(launch_of(100, running(1e6, 10)), launch_of(110, running(2e6, 5.5))) ==
        "1.10x slower; nothing that was measured explains it");
}

TEST_CASE("a stall is named only if its share of a warp's time grew") {
  const auto waiting = [](double all, double barrier) {
    return NamedValues{with(analyze::cycles_per_instruction, all),
                       {"smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio", barrier}};
  };
  CHECK(explain_change(launch_of(100, waiting(10, 1)), launch_of(200, waiting(20, 11))) ==
        "2.0x slower: cycles waiting for a barrier 1 to 11 per instruction");
  CHECK(explain_change(launch_of(100, waiting(10, 8)), launch_of(200, waiting(20, 16))) ==
        "2.0x slower; nothing that was measured explains it");
}

TEST_CASE("times are equal within the noise of their repeats, or within 3% if there are none") {
  CHECK(explain_change(measurement_of({90, 95, 100, 105, 110}), measurement_of({98, 103, 108, 113, 118})) ==
        "the same time within noise (100 us and 108 us)");
  CHECK(explain_change(measurement_of({99.9, 100, 100.1}), measurement_of({101.9, 102, 102.1})) ==
        "1.02x slower; nothing that was measured explains it");
  CHECK(explain_change(launch_of(100, {{"instructions", 1e6}}), launch_of(102, {{"instructions", 2e6}})) ==
        "about the same time (100 us and 102 us), despite instructions 1M to 2M");
  CHECK(explain_change(launch_of(1.5), launch_of(1.9)) == "about the same time (1.5 us and 1.9 us)");
}

TEST_CASE("one repeat that became far slower is not hidden by the median") {
  const auto usual = launch_of(10, {{"instructions", 5e6}});
  const auto huge = launch_of(4000, {{"instructions", 2e9}});
  CHECK(explain_change({&usual, &usual, &usual}, {&usual, &huge, &usual}) ==
        "400x slower in its slowest repeat: instructions 5M to 2G");
}

TEST_CASE("records with no time, or with no values, say so") {
  const auto built = [](const NamedValues& values) {
    return finished(sample_record(kprof::Kind::kernel, values));
  };
  CHECK(explain_change(built(compiled(96, 50)), built(compiled(168, 50, 736))) ==
        "not timed: registers 96 to 168, local memory per thread 0 to 736 B");
  CHECK(explain_change(launch_of(0), launch_of(5)) == "not timed, and no change of note");
  kprof::Record::Data failed = launch_of(5).data();
  failed.set_status(kprof::Status::unavailable, "no counters");
  CHECK(explain_change(launch_of(5), finished(failed)) == "no longer measured: its status is unavailable");
}

TEST_CASE("on random values, no count is blamed unless the slower record has more of it") {
  const std::vector<std::pair<std::string, std::string>> counts = {{"bank_conflicts", "bank conflicts"},
                                                                   {"dram_bytes", "DRAM traffic"},
                                                                   {"l2_sectors", "L2 sectors"},
                                                                   {"instructions", "instructions"}};
  std::mt19937 random(1);  // NOLINT(cert-*): the same cases in every run
  const auto random_launch = [&](double microseconds) {
    NamedValues values;
    for (const auto& [metric, label] : counts)
      values.emplace_back(metric, 1e7 * static_cast<double>(random() % 50));
    for (const char* use : {"dram_throughput", "l1_throughput", "l2_throughput", "issue_activity"}) {
      if (random() % 4 != 0) values.emplace_back(use, random() % 100);
    }
    return launch_of(microseconds, values);
  };
  int blamed = 0;
  for (int round = 0; round < 500; ++round) {
    const auto slow = random_launch(1000);
    const auto fast = random_launch(600);
    const std::string sentence = explain_change(slow, fast);
    for (const auto& [metric, label] : counts) {
      if (sentence.find(label) == std::string::npos) continue;
      ++blamed;
      CHECK_MESSAGE(slow[metric] > fast[metric], sentence);
    }
  }
  CHECK(blamed > 200);
}
