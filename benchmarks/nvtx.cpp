// NVTX ranges that no filter selects, as libraries emit them: their time against NVTX with handlers that do
// nothing, and the memory that distinct names take.
#include <benchmark/benchmark.h>
#include <nvtx3/nvToolsExt.h>

#include "figures.hpp"
#include "kprof/kprof.hpp"

namespace {

int ignore_push(const char* /*name*/) { return 0; }
int ignore_pop() { return 0; }

// NVTX calls its tool through these two pointers, so swapping them swaps the tool.
struct Handlers {
  nvtxRangePushA_impl_fntype push;
  nvtxRangePop_impl_fntype pop;

  static Handlers current() {
    return {NVTX_VERSIONED_IDENTIFIER(nvtxGlobals).nvtxRangePushA_impl_fnptr,
            NVTX_VERSIONED_IDENTIFIER(nvtxGlobals).nvtxRangePop_impl_fnptr};
  }
  void install() const {
    NVTX_VERSIONED_IDENTIFIER(nvtxGlobals).nvtxRangePushA_impl_fnptr = push;
    NVTX_VERSIONED_IDENTIFIER(nvtxGlobals).nvtxRangePop_impl_fnptr = pop;
  }
};

constexpr int pairs_a_round = 100;

void push_and_pop_with(Handlers handlers) {
  // A real tool's handlers are unknown to the compiler, which would otherwise drop the calls to empty ones.
  benchmark::DoNotOptimize(handlers);
  handlers.install();
  for (int i = 0; i < pairs_a_round; ++i) {
    nvtxRangePushA("cub::DeviceReduce::Sum");
    nvtxRangePop();
  }
}

}  // namespace

int main() {
  const kprof::Session session(kprof::Options().nvtx().ranges("attn"));
  for (int depth = 1; depth < 24; ++depth) nvtxRangePushA(("module" + std::to_string(depth)).c_str());
  const Handlers ours = Handlers::current();
  const auto [heard, ignored] = figures::side_by_side(
      5'000, [&] { push_and_pop_with(ours); },
      [] {
        push_and_pop_with({ignore_push, ignore_pop});
      });
  figures::print_ratio("Unselected NVTX push and pop at depth 24, against NVTX with empty handlers",
                       {heard / pairs_a_round, ignored / pairs_a_round}, "ns", 5);

  ours.install();
  constexpr int names = 10'000'000;
  const double before = figures::resident_megabytes();
  const auto start = std::chrono::steady_clock::now();
  for (int i = 0; i < names; ++i) {
    nvtxRangePushA(("aten::add, op_id = " + std::to_string(i)).c_str());
    nvtxRangePop();
  }
  const std::chrono::duration<double, std::nano> time = std::chrono::steady_clock::now() - start;
  const double added = figures::resident_megabytes() - before;
  std::cout << "Ten million of them with distinct names | " << kprof::text::fixed(added, 1) << " MB added, "
            << kprof::text::fixed(time.count() / names, 0) << " ns each | - | - | under 20 MB | "
            << (added < 20 ? "met" : "missed") << '\n';
}
