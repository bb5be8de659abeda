#pragma once

#include <string>
#include <vector>

// What only NVPERF, the library under CUPTI, can tell. It needs no GPU. Everything here throws Trouble.
namespace kprof::nvidia {

/// Must precede any other NVPERF call. Only the first one that succeeds does anything.
void initialise_nvperf();

/// The base names of the counters of which a throughput is the busiest,
/// those of its sub-throughputs included.
std::vector<std::string> throughput_parts(const std::string& chip, const std::string& throughput);

}  // namespace kprof::nvidia
