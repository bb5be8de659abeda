// A range when nothing listens, against NVTX's when no tool does.
#include <benchmark/benchmark.h>

#include <nvtx3/nvtx3.hpp>

#include "figures.hpp"
#include "kprof/range.hpp"

namespace {

// Several in a row, so that the loop around them is not what is timed.
template <class Range>
void eight_ranges() {
#pragma GCC unroll 8
  for (int i = 0; i < 8; ++i) {
    const Range range("attn");
    benchmark::ClobberMemory();
  }
}

}  // namespace

int main() {
  const auto [ours, theirs] = figures::side_by_side(
      2'000'000, [] { eight_ranges<kprof::Range>(); }, [] { eight_ranges<nvtx3::scoped_range>(); });
  figures::print_ratio("Range with no session, against nvtx3::scoped_range with no tool",
                       {ours / 8, theirs / 8}, "ns", 0.5);
}
