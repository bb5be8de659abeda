#pragma once

#include <string_view>
#include <vector>

#include "analyze/findings/inputs.hpp"

namespace kprof::analyze {

/// Where a record stands under the roof of one precision. Tensor cores are not counted.
struct RooflinePoint {
  std::string_view precision;  ///< `FP32`
  double flops = 0;            ///< Per second.
  double intensity = 0;        ///< Operations per byte of DRAM traffic. Zero if there was no traffic.
  double peak_flops = 0;
  double peak_bandwidth = 0;  ///< Bytes per second.
};

/// One point for each precision in which the record did any arithmetic.
std::vector<RooflinePoint> roofline_of(const Record::Data& record);

std::vector<Input> roofline_inputs();

}  // namespace kprof::analyze
