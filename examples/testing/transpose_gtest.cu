// The same budgets in GoogleTest, through the plain API. The second test fails, to show what that looks like.

#include <gtest/gtest.h>

#include <kprof/kprof.hpp>

#include "transpose.cuh"

class Transpose : public testing::Test {
 protected:
  static constexpr int n = 8192;

  void check_budgets(const std::function<void()>& transpose) {
    const auto* test = testing::UnitTest::GetInstance()->current_test_info();
    const auto m = session.measure(std::string(test->test_suite_name()) + "." + test->name(), transpose,
                                   kprof::MeasureOptions().label("n", n));
    // m["..."] throws the reason if the value was not measured, and GoogleTest fails the test with it.
    EXPECT_LE(m["dram_bytes"], 2.1 * n * n * sizeof(float)) << m;
    EXPECT_LE(m["bank_conflicts"], 0.01 * n * n) << m;
  }

  // Each test has a session of its own. They share the path, so they fill one file.
  kprof::Session session{kprof::Options().metrics("overview,memory").output("kprof-transpose_gtest.json")};
  Transposer matrix{n};
};

TEST_F(Transpose, Padded) {
  check_budgets([&] { matrix.padded(); });
}

TEST_F(Transpose, WithBankConflicts) {
  check_budgets([&] { matrix.with_conflicts(); });
}
