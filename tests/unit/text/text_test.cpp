#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "support/errors.hpp"

using namespace kprof::text;

TEST_CASE("numbers are written in their shortest exact form") {
  CHECK(number(41216) == "41216");
  CHECK(number(1e14) == "100000000000000");
  CHECK(number(0.1) == "0.1");
  CHECK(fixed(62.456, 1) == "62.5");
}

TEST_CASE("only a whole, finite number is read") {
  CHECK(to_double("1.5e3") == 1500);
  CHECK_FALSE(to_double("1,5"));
  CHECK_FALSE(to_double("nan"));
  CHECK_FALSE(to_unsigned("-1"));
}

TEST_CASE("quoted text cannot steer a terminal or flood a message") {
  CHECK(quote("a\x1b[2Jb") == "\"a\\x1b[2Jb\"");
  CHECK(quote(std::string(5000, 'x')).size() < 210);
}

TEST_CASE("a slip gets a suggestion and an unrelated word gets none") {
  const std::vector<std::string> names{"dram__bytes.sum", "sm__cycles_active.avg"};
  CHECK(did_you_mean("dram__byte.sum", names) == "; did you mean \"dram__bytes.sum\"?");
  CHECK(did_you_mean("banana", names).empty());
  CHECK(did_you_mean("achieved_occupancy", {"occupancy", "waves"}) == "; did you mean \"occupancy\"?");
}

TEST_CASE("a duration needs its unit") {
  CHECK(read_duration("interval", "50us") == 50'000);
  CHECK(read_duration("interval", "1.5 ms") == 1'500'000);
  CHECK_ERROR(read_duration("interval", "50"), "interval cannot be \"50\"");
}
