// Counter budgets in doctest. The second case fails, to show what that looks like.
// The measurements are saved as kprof-transpose_doctest.json.

#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <kprof/doctest.hpp>

#include "transpose.cuh"

namespace {

constexpr int n = 8192;

void check_budgets(const std::function<void()>& transpose) {
  kprof::test::configure().metrics("overview,memory");
  const auto m = kprof::test::measure(transpose, kprof::MeasureOptions().label("n", n));
  KPROF_CHECK(m["dram_bytes"] <= 2.1 * n * n * sizeof(float));
  KPROF_CHECK(m["bank_conflicts"] <= 0.01 * n * n);
}

}  // namespace

TEST_CASE("padded transpose") {
  const Transposer matrix(n);
  check_budgets([&] { matrix.padded(); });
}

TEST_CASE("transpose with bank conflicts") {
  const Transposer matrix(n);
  check_budgets([&] { matrix.with_conflicts(); });
}
