// What every user needs: each mode and `measure` give the right numbers, with no fallback.
#include "gpu.hpp"

using namespace kprof;
using namespace scenario;
using namespace gpu;

TEST_CASE("ranges mode counts the warps of nested ranges") {
  Session session;
  Range outer("outer");
  run(Idle::first, 3);
  Range inner("inner");
  run(Idle::second, 5, new_stream());
  inner.end();
  outer.end();
  const Report report = without_fallback(session.report());
  CHECK(warps(report.at("inner")) == 5);
  CHECK(warps(report.at("outer")) == 8);
  CHECK(report.at("inner")["elapsed"] > 0);
}

TEST_CASE("kernels mode gives each launch its own row") {
  for (const std::string set : {"overview", "basic"}) {
    CAPTURE(set);
    Session session(Options().mode(Mode::kernels).metrics(set));
    for (const unsigned blocks : {3, 5, 7}) run(Idle::first, blocks);
    std::vector<double> counted;
    for (const Record& kernel : of_kind(without_fallback(session.report()), Kind::kernel)) {
      counted.push_back(warps(kernel));
      CHECK(kernel["kernel_time"] > 0);
      CHECK((kernel.passes() > 1) == (set == "basic"));
    }
    CHECK(counted == std::vector<double>{3, 5, 7});
  }
}

TEST_CASE("timeline mode times a kernel of known length") {
  load_kernels();
  Session session(Options().mode(Mode::timeline));
  CUDA_OK(launch_spin(10ms));
  const Report report = without_fallback(session.report());
  CHECK_FALSE(report.curves().empty());
  const double milliseconds = report.at("spin")["kernel_time"] / 1e6;
  if (on_hardware()) CHECK(milliseconds == doctest::Approx(10).scale(0).epsilon(0.1));
}

TEST_CASE("measure gives the counts and the time of a kernel of known length") {
  create_context();
  Session session(Options().metrics("basic"));
  const Measurement measured = session.measure(
      "spin", [] { CUDA_OK(launch_spin(2ms, nullptr, 4)); }, MeasureOptions().repeats(3));
  without_fallback(session.report());
  CHECK(measured.passes() > 1);
  CHECK(measured.stats("warps_launched").samples == std::vector<double>{4, 4, 4});
  const double milliseconds = measured["kernel_time"] / 1e6;
  if (on_hardware()) CHECK(milliseconds == doctest::Approx(2).scale(0).epsilon(0.1));
}
