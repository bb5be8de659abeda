#include <doctest/doctest.h>

#include "collect/measure/stopping_rules.hpp"
#include "collect/source/cubins.hpp"
#include "collect/source/sample_weights.hpp"
#include "collect/source/sampling_period.hpp"

namespace kprof::collect {
namespace {

Repeat repeat_that_is(Status status) {
  Record::Data record;
  record.status = status;
  return {record};
}

void tell(Cubins& cubins, nvidia::ModuleEvent::Type type, std::uint32_t module,
          const std::string& cubin = "") {
  cubins.hear({type, {nullptr, module}, cubin});
}

TEST_CASE("repeats stop at the number wanted, or at one that is unusable") {
  const Repeat good = repeat_that_is(Status::ok);
  CHECK(wants_another_repeat({}, 1));
  CHECK(wants_another_repeat({good, repeat_that_is(Status::incomplete)}, 3));
  CHECK_FALSE(wants_another_repeat({good, good, good}, 3));
  CHECK_FALSE(wants_another_repeat({good, repeat_that_is(Status::suspect)}, 3));
}

TEST_CASE("sampled runs stop at ample samples, or when more would not help") {
  CHECK(wants_another_sampled_run(0, {}));
  CHECK(wants_another_sampled_run(99, {99, 9'999, false}));
  CHECK_FALSE(wants_another_sampled_run(1, {1, 10'000, false}));
  CHECK_FALSE(wants_another_sampled_run(100, {100, 500, false}));
  CHECK(wants_another_sampled_run(7, {7, 0, false}));
  CHECK_FALSE(wants_another_sampled_run(8, {8, 0, false}));
  CHECK_FALSE(wants_another_sampled_run(1, {0, 0, false}));
  CHECK_FALSE(wants_another_sampled_run(3, {3, 500, true}));
}

TEST_CASE("the period aims at 16,000 samples a launch, and the present one stays if it will do") {
  SamplingPeriod period;
  CHECK(period.choose(std::nullopt) == 9);
  period.learn(9, 1'024'000, 0, false);
  CHECK(period.choose(std::nullopt) == 15);
  CHECK(period.choose(9) == 9);
  CHECK(period.choose(5) == 15);  // it would give 16 million
}

TEST_CASE("a kernel that lacks samples gets its own period, until it has had enough launches") {
  SamplingPeriod period;
  period.learn(9, 10, 0, false);
  CHECK(period.choose(9) == 5);
  for (int i = 0; i < 15; ++i) period.learn(5, 160, 0, false);
  CHECK(period.choose(9) == 9);
}

TEST_CASE("runs are discarded after an overflow, but not for ever") {
  const SamplingProgress overflowed{1, 0, false, true};
  CHECK_FALSE(wants_another_sampled_run(1, overflowed));
  CHECK(wants_fresh_start(0, overflowed));
  CHECK_FALSE(wants_fresh_start(3, overflowed));
  CHECK_FALSE(wants_fresh_start(0, {1, 500, false, false}));
}

TEST_CASE("the user's period holds until it overflows") {
  SamplingPeriod period({1'024, false});
  period.learn(11, 3, 0, false);
  CHECK(period.choose(9) == 11);
  period.learn(11, 0, 0, true);
  CHECK(period.choose(11) > 20);
}

TEST_CASE("another grid starts at a longer period only if it is likely to be long") {
  SamplingPeriod period;
  period.learn(20, 250'000, 0, false);
  CHECK(period.for_other_grid(1).choose(std::nullopt) == 20);
  CHECK(period.for_other_grid(4).choose(std::nullopt) == 22);
  CHECK(period.for_other_grid(1e-6).choose(20) == 9);
}

TEST_CASE("a few samples at a long period do not drown a kernel's many at a short one") {
  const auto weighed = [](std::int64_t at_long_period) {
    FiguresByPeriod kernel;
    kernel[5][{"k", 0}].stalls["wait"] = 3'000;
    kernel[15][{"k", 16}].stalls["wait"] = at_long_period;
    return weigh_samples({&kernel}).at(0).at({"k", 0}).samples();
  };
  CHECK(weighed(10) == 3'000);
  CHECK(weighed(3'000) == 6);  // 1 in 1,025 of 6,000
}

TEST_CASE("dropped samples lengthen the period") {
  SamplingPeriod period;
  period.learn(5, 900, 100, false);
  CHECK(period.choose(5) == 7);
}

TEST_CASE("modules with the same cubin share one copy, which goes with the last of them") {
  using Type = nvidia::ModuleEvent::Type;
  Cubins cubins;
  tell(cubins, Type::loaded, 1, std::string(100, 'a'));
  tell(cubins, Type::loaded, 2, std::string(100, 'a'));
  tell(cubins, Type::loaded, 3, std::string(99, 'a') + 'b');
  CHECK(cubins.bytes_held() == 200);
  tell(cubins, Type::unloading, 1);
  CHECK(cubins.bytes_held() == 200);
  tell(cubins, Type::unloading, 2);
  CHECK(cubins.bytes_held() == 100);
  CHECK(cubins.parsed_count() == 0);
}

TEST_CASE("the cubins held stay within their limit") {
  Cubins cubins(250);
  for (std::uint32_t i = 0; i < 20; ++i) {
    tell(cubins, nvidia::ModuleEvent::Type::loaded, i, std::string(100, static_cast<char>('a' + i)));
    CHECK(cubins.bytes_held() == (i == 0 ? 100 : 200));
  }
}

}  // namespace
}  // namespace kprof::collect
