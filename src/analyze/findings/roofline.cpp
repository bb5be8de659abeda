#include "analyze/findings/roofline.hpp"

#include <cmath>

namespace kprof::analyze {
namespace {

// Thread instructions per cycle, over the whole GPU.
struct Precision {
  std::string_view name;
  Input add;
  Input multiply;
  Input fused;
  Input peak_fused;
};

constexpr std::array precisions = {
    Precision{"FP32", "smsp__sass_thread_inst_executed_op_fadd_pred_on.sum.per_cycle_elapsed",
              "smsp__sass_thread_inst_executed_op_fmul_pred_on.sum.per_cycle_elapsed",
              "smsp__sass_thread_inst_executed_op_ffma_pred_on.sum.per_cycle_elapsed", fp32_peak},
    Precision{"FP64", "smsp__sass_thread_inst_executed_op_dadd_pred_on.sum.per_cycle_elapsed",
              "smsp__sass_thread_inst_executed_op_dmul_pred_on.sum.per_cycle_elapsed",
              "smsp__sass_thread_inst_executed_op_dfma_pred_on.sum.per_cycle_elapsed", fp64_peak},
};
constexpr Input peak_dram_bytes_per_cycle = "dram__bytes.sum.peak_sustained";

}  // namespace

std::vector<RooflinePoint> roofline_of(const Record::Data& record) {
  // An absent input is NaN, which spoils the whole point.
  const auto read = [&](const Input& input) { return value_of(record, input).value_or(NAN); };
  const auto usable = [](double figure) { return std::isfinite(figure) && figure > 0; };
  const double bytes_per_cycle = read(peak_dram_bytes_per_cycle);
  if (!usable(bytes_per_cycle)) return {};
  const double clock = read("sm_clock");
  const double bandwidth = read("dram_bandwidth");
  std::vector<RooflinePoint> points;
  for (const auto& precision : precisions) {
    const double flops = (read(precision.add) + read(precision.multiply) + 2 * read(precision.fused)) * clock;
    const RooflinePoint point{precision.name, flops, usable(flops / bandwidth) ? flops / bandwidth : 0,
                              2 * read(precision.peak_fused) * clock, bytes_per_cycle * read("dram_clock")};
    if (usable(point.flops) && usable(point.peak_flops) && usable(point.peak_bandwidth) && bandwidth >= 0) {
      points.push_back(point);
    }
  }
  return points;
}

std::vector<Input> roofline_inputs() {
  std::vector<Input> inputs = {peak_dram_bytes_per_cycle, "sm_clock", "dram_clock", "dram_bandwidth"};
  for (const auto& precision : precisions) {
    inputs.insert(inputs.end(), {precision.add, precision.multiply, precision.fused, precision.peak_fused});
  }
  return inputs;
}

}  // namespace kprof::analyze
