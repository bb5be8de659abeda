#include <array>
#include <cstdio>
#include <thread>

#include "sample_report.hpp"

using namespace std::string_literals;

TEST_CASE("a range's record reads in C as it was made") {
  OwnedReport report;
  parse_sample(report.out());
  const kprof_record* step = record_at(report, "step");

  CHECK(ask(kprof_record_id, step) == 1);
  CHECK(ask(kprof_record_kind, step) == KPROF_KIND_RANGE);
  CHECK(ask(kprof_record_status, step) == KPROF_STATUS_OK);
  CHECK(ask(kprof_record_device, step) == 1);
  CHECK(ask(kprof_record_passes, step) == 9);
  CHECK(ask(kprof_record_replay, step) == KPROF_REPLAY_MEASURE);
  CHECK(ask(kprof_record_cache, step) == KPROF_CACHE_WARM);
  CHECK(ask(kprof_record_launches, step) == 16);
  CHECK(ask(kprof_record_selected_launches, step) == 15);
  CHECK(ask(kprof_record_labels, step).at(0).value == "4096"s);
  CHECK(ask(kprof_record_values, step).at(1).name == "sm__warps_launched.sum"s);
  CHECK(value_of(step, "sm__warps_launched.sum") == 168);

  bool has = false;
  KPROF_OK(kprof_record_has(step, KPROF_MARK_SUMMED, &has));
  CHECK(has);
  KPROF_OK(kprof_record_has(step, KPROF_MARK_SHARED, &has));
  CHECK_FALSE(has);

  const kprof_stats* stats = nullptr;
  KPROF_OK(kprof_record_stats(step, "elapsed", &stats));
  CHECK(std::vector(stats->samples, stats->samples + stats->samples_count) == std::vector{10.0, 40.0, 20.0});
  CHECK(std::array{stats->median, stats->min, stats->max, stats->spread} ==
        std::array{20.0, 10.0, 40.0, 1.5});

  const kprof_finding* finding = ask(kprof_record_findings, step).at(0);
  CHECK(finding->size == sizeof(kprof_finding));
  CHECK(finding->id + "|"s + finding->message + "|" + finding->advice == "slow|It is slow.|Hurry.");
  REQUIRE(finding->figures_count == 1);
  CHECK(finding->figures[0].value == 20);

  const kprof_kernel_count* counted = ask(kprof_record_kernels, step).at(0);
  CHECK(counted->kernel->demangled == "gemm(float *)"s);
  CHECK(std::array<uint64_t, 3>{counted->grid.y, counted->block.z, counted->count} ==
        std::array<uint64_t, 3>{3, 7, 14});
}

TEST_CASE("a launch's record reads in C as it was made, and a copy outlives the report") {
  OwnedRecord gemm;
  {
    OwnedReport report;
    parse_sample(report.out());
    KPROF_OK(kprof_record_copy(record_at(report, "gemm"), gemm.out()));
  }
  CHECK(ask(kprof_record_name, gemm) == "gemm"s);
  CHECK(ask(kprof_record_full_name, gemm) == "step/gemm"s);
  CHECK(ask(kprof_record_path, gemm).at(0) == "step"s);
  CHECK(ask(kprof_record_span, gemm).end == 250);
  const kprof_launch_info* launch = ask(kprof_record_launch, gemm);
  CHECK(launch->kernel->mangled == "_Z4gemmPf"s);
  CHECK(std::array<uint64_t, 5>{launch->id, launch->occurrence, launch->stream, launch->grid.x,
                                launch->block.x} == std::array<uint64_t, 5>{11, 12, 13, 2, 5});
}

TEST_CASE("a record is found in C by its printed name") {
  OwnedReport report;
  parse_sample(report.out());
  const kprof_record* step = record_at(report, "step");
  const std::string key = ask(kprof_record_labels, step).at(0).key;
  CHECK(ask(kprof_record_id, record_at(report, ("step{" + key + "=4096}").c_str())) == 1);
  CHECK(ask(kprof_record_full_name, record_at(report, "gemm(float*)")) == "step/gemm"s);
  CHECK_FAILS(kprof_report_at(report, ("step{" + key + "=1}").c_str(), &step), KPROF_ERROR, "=4096}");
}

TEST_CASE("what a record lacks is absent, or an error with the reason") {
  OwnedReport report;
  parse_sample(report.out());
  const kprof_record* idle = record_at(report, "idle");
  double value = 7;
  int number = 0;
  kprof_span span{};
  const kprof_launch_info* launch = nullptr;
  const kprof_stats* stats = nullptr;

  CHECK(kprof_record_get(idle, "elapsed", &value) == KPROF_ABSENT);
  CHECK(kprof_record_device(idle, &number) == KPROF_ABSENT);
  CHECK(kprof_record_rank(idle, &number) == KPROF_ABSENT);
  CHECK(kprof_record_span(idle, &span) == KPROF_ABSENT);
  CHECK(kprof_record_launch(idle, &launch) == KPROF_ABSENT);
  CHECK(ask(kprof_record_findings, idle).empty());
  CHECK(ask(kprof_record_reason, idle) == "nothing was launched"s);
  CHECK_FAILS(kprof_record_value(idle, "elapsed", &value), KPROF_ERROR, "nothing was launched");
  CHECK_FAILS(kprof_record_stats(idle, "elapsed", &stats), KPROF_ERROR, "nothing was launched");
  CHECK(value == 7);
}

TEST_CASE("a report's head reads in C as it was made") {
  OwnedReport report;
  parse_sample(report.out());

  const kprof_producer* producer = ask(kprof_report_producer, report);
  CHECK(producer->kprof == "9.8.7"s);
  CHECK(std::array{producer->cupti, producer->driver} == std::array{130001, 13000});

  const kprof_run* run = ask(kprof_report_run, report);
  CHECK(run->program + "|"s + run->started + "|" + run->host == "bench|2026-01-31T10:00:00Z|node");
  CHECK(run->mode == KPROF_MODE_TIMELINE);
  CHECK(run->rank == 3);
  CHECK_FALSE(run->complete);
  REQUIRE(run->labels_count == 1);
  CHECK(run->labels[0].key == "commit"s);

  const kprof_device& gpu = *ask(kprof_report_devices, report).at(0);
  CHECK(gpu.name + "|"s + gpu.chip == "Sample GPU|GH100");
  CHECK(std::vector<int64_t>{gpu.index, gpu.rank, gpu.compute_major, gpu.compute_minor, gpu.sm_count,
                             gpu.max_threads_per_sm, gpu.max_blocks_per_sm, gpu.registers_per_sm,
                             gpu.shared_memory_per_sm, gpu.reserved_shared_memory_per_block, gpu.l2_bytes,
                             gpu.memory_bytes} ==
        std::vector<int64_t>{1, -1, 9, 2, 132, 2048, 32, 65536, 233472, 1024, 50, 80});

  const kprof_curve* curve = ask(kprof_report_curves, report).at(0);
  REQUIRE(curve->samples_count == 2);
  CHECK(curve->samples[1].span.end == 30);
  CHECK(curve->samples[1].value == 0.75);
  CHECK(ask(kprof_report_metrics, report).at(0)->unit == "ns"s);
  CHECK(ask(kprof_report_diagnostics, report).at(0)->fix == "fix"s);
}

TEST_CASE("threads that ask one report at once are lent the same answer") {
  OwnedReport report;
  parse_sample(report.out());
  std::array<const kprof_record* const*, 4> lent{};
  std::vector<std::thread> threads;
  threads.reserve(lent.size());
  for (auto& records : lent) {
    threads.emplace_back([&] {
      size_t count = 0;
      kprof_report_records(report, &records, &count);
    });
  }
  for (auto& thread : threads) thread.join();
  REQUIRE(lent[0] != nullptr);
  for (const auto* records : lent) CHECK(records == lent[0]);
}

TEST_CASE("reports merge, and a null among them is an error") {
  OwnedReport first;
  OwnedReport second;
  OwnedReport merged;
  parse_sample(first.out(), 1e6, 0);
  parse_sample(second.out(), 1e6, 5);
  const std::array<const kprof_report*, 3> parts{first, second, nullptr};
  CHECK_FAILS(kprof_report_merge(parts.data(), 3, merged.out()), KPROF_ERROR_ARGUMENT,
              "`reports[2]` is null");
  KPROF_OK(kprof_report_merge(parts.data(), 2, merged.out()));

  const kprof_record* const* steps = nullptr;
  size_t count = 0;
  KPROF_OK(kprof_report_find_all(merged, "step", &steps, &count));
  REQUIRE(count == 2);
  CHECK(ask(kprof_record_rank, steps[1]) == 5);
  const kprof_record* only = steps[0];
  CHECK_FAILS(kprof_report_at(merged, "step", &only), KPROF_ERROR, "step");
  CHECK(only == nullptr);
}

TEST_CASE("a FILE gets the same text as a string, and a full disk is an error") {
  OwnedReport report;
  parse_sample(report.out());
  Owned<char> text;
  KPROF_OK(kprof_report_to_string(report, KPROF_FORMAT_MARKDOWN, text.out()));
  CHECK_CONTAINS(static_cast<char*>(text), "gemm");

  std::string written(1 << 16, '\0');
  FILE* file = fmemopen(written.data(), written.size(), "w");
  KPROF_OK(kprof_report_write(report, KPROF_FORMAT_MARKDOWN, file));
  written.resize(written.find('\0'));
  CHECK(written == static_cast<char*>(text));
  std::fclose(file);

  file = std::fopen("/dev/full", "w");
  CHECK_FAILS(kprof_report_write(report, KPROF_FORMAT_JSON, file), KPROF_ERROR, "No space left");
  std::fclose(file);
}
