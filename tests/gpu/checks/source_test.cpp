// PC sampling and instruction counts, on kernels whose faults are known.
#include "gpu.hpp"
#include "source_scenario.hpp"

using namespace kprof;
using namespace scenario;
using namespace gpu;

namespace {

std::function<void()> planted_work(PlantedFault fault) {
  float* in = device_memory(planted_bytes);
  float* out = device_memory(planted_bytes);
  CUDA_OK(cudaMemset(in, 0, planted_bytes));
  return [=] { CUDA_OK(launch_planted(fault, in, out)); };
}

// The hottest line must be the planted one. `count`, if there is one, must exceed its ideal there by
// `factor`.
void check_planted_line_is_first(PlantedFault fault, const std::string& count = "", double factor = 0) {
  const auto work = planted_work(fault);
  Session session(source_mode());
  const Measurement m = session.measure("planted", work, MeasureOptions().instruction_counts(!count.empty()));
  without_fallback(session.report());
  const Table lines = m.table("lines");
  answer("line ", lines.integers("line").at(0), " has ", lines.integers("samples").at(0), " of ",
         m["pc_samples"], " samples; the fault is on line ", planted_line(fault));
  CHECK(lines.texts("file").at(0).c_str() == doctest::Contains("planted_faults.cu"));
  if (!on_hardware()) return;
  CHECK(lines.integers("line").at(0) == planted_line(fault));
  if (!count.empty())
    CHECK(lines.numbers(count).at(0) / lines.numbers("ideal_" + count).at(0) ==
          doctest::Approx(factor).epsilon(0.1));
}

void spin_on_every_sm(std::chrono::nanoseconds time) {
  simulator::script_kernel(static_cast<std::uint64_t>(time.count()));
  CUDA_OK(launch_spin(time, nullptr, device_attribute(cudaDevAttrMultiProcessorCount)));
}

}  // namespace

// A warp's 32 floats fill 4 sectors, and with a stride of 32 floats they touch 32.
TEST_CASE("the line of a strided load is named first") {
  check_planted_line_is_first(PlantedFault::strided_load, "global_sectors", 8);
}

TEST_CASE("the line of a bank conflict is named first") {
  check_planted_line_is_first(PlantedFault::bank_conflict, "shared_wavefronts", 32);
}

TEST_CASE("the line of an FP64 division is named first") {
  check_planted_line_is_first(PlantedFault::fp64_division);
}

TEST_CASE("one launch is sampled from its own callbacks") {
  const auto work = planted_work(PlantedFault::fp64_division);
  Session session(source_mode());
  Range range("launch");
  work();
  range.end();
  const Report report = without_fallback(session.report());
  // A range has the samples that were read at the launch's exit, and the kernel's record the late ones too.
  const double all = only_kernel(report)["pc_samples"];
  answer(report.at("launch")["pc_samples"], " of ", all, " samples came at once");
  CHECK(all > 0);
  CHECK(report.at("launch")["pc_samples"] > 0.9 * all);
}

TEST_CASE("one launch is counted from its own callbacks") {
  const auto work = planted_work(PlantedFault::strided_load);
  Session session(source_mode().instruction_counts());
  work();
  const Record record = only_kernel(without_fallback(session.report()));
  CHECK(record.table("instructions").integers("executions").at(0) == planted_blocks * block_threads / 32);
}

TEST_CASE("the sampling period follows kernels of 10 us and of half a second") {
  load_kernels();
  Session session(source_mode());
  for (const std::chrono::nanoseconds time : {10us, 500'000us}) {
    for (int i = 0; i < 3; ++i) spin_on_every_sm(time);
    const Record record = only_kernel(session.take_report());
    answer(time.count(), " ns: ", record["pc_samples"], " samples, ", record["dropped_pc_samples"],
           " dropped; ", record.reason());
    CHECK(record["pc_samples"] > 1'000);
    CHECK(record["dropped_pc_samples"] < 0.1 * record["pc_samples"]);
  }
}

TEST_CASE("samples at different periods stand for the same cycles") {
  load_kernels();
  std::vector<double> cycles;
  for (const std::chrono::nanoseconds interval : {256ns, 16'384ns}) {
    Session session(source_mode().sample_interval(interval));
    spin_on_every_sm(2'000us);
    cycles.push_back(only_kernel(session.report())["sampled_cycles"]);
  }
  answer(cycles[0], " cycles at a period of 512, and ", cycles[1], " at 32,768");
  CHECK(cycles[1] == doctest::Approx(cycles[0]).epsilon(0.1));
}

TEST_CASE("a module that was loaded before sampling began has its samples named") {
  create_context();
  const JitKernel kernel("stores");
  kernel.launch();
  Session session(source_mode());
  for (int i = 0; i < 6; ++i) kernel.launch(100'000);
  const Record record = only_kernel(session.report());
  answer(record["pc_samples"], " samples have an instruction, and ", record["unattributed_pc_samples"],
         " have none");
  CHECK(record["pc_samples"] > 9 * record["unattributed_pc_samples"]);
}

TEST_CASE("the cost of a sampled launch") {
  load_kernels();
  Session session(source_mode());
  for (int i = 0; i < 20; ++i) spin_on_every_sm(20us);
  const double time = host_microseconds([] {
    for (int i = 0; i < 100; ++i) spin_on_every_sm(20us);
  });
  figure("a kernel of 20 us takes ", time / 100, " us in source mode");
  CHECK(only_kernel(session.report()).launches() == 120);
}
