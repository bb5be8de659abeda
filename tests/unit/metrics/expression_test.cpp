#include "metrics/expression.hpp"

#include <doctest/doctest.h>

#include <map>

#include "support/errors.hpp"

namespace {

using kprof::metrics::Formula;
using kprof::metrics::parse_expression;

struct Known {
  double value;
  std::string unit;
};

const std::map<std::string, Known, std::less<>>& known_values() {
  static const std::map<std::string, Known, std::less<>> values{
      {"bytes", {8000, "byte"}}, {"x.sum", {6, ""}},   {"zero", {0, ""}},        {"time", {41216, "ns"}},
      {"two_us", {2000, "ns"}},  {"in_ms", {3, "ms"}}, {"rate", {4e9, "byte/s"}}};
  return values;
}

Formula formula(const std::string& text, const std::string& unit = {}) {
  const auto expression = parse_expression(text);
  std::vector<std::string> units;
  for (const auto& input : expression.inputs) {
    const auto found = known_values().find(input);
    units.push_back(found != known_values().end() ? found->second.unit : "");
  }
  return make_formula(expression, units, unit);
}

std::optional<double> value_of(const std::string& text, const std::string& unit = {}) {
  return formula(text, unit).evaluate([](std::string_view name) -> std::optional<double> {
    const auto found = known_values().find(name);
    return found != known_values().end() ? std::optional(found->second.value) : std::nullopt;
  });
}

std::string repeated(const std::string& part, std::size_t times) {
  std::string whole;
  for (std::size_t i = 0; i < times; ++i) whole += part;
  return whole;
}

}  // namespace

TEST_CASE("an expression follows the rules of arithmetic") {
  CHECK(value_of("1 + 2 * 3") == 7);
  CHECK(value_of("(1 + 2) * 3") == 9);
  CHECK(value_of("10 - 4 - 3") == 3);
  CHECK(value_of("24/x.sum/2") == 2);
  CHECK(value_of("2 - -x.sum") == 8);
  CHECK(value_of("1.5e3 + .5") == 1500.5);
  CHECK(value_of("max(1, x.sum, 4) * min(3, 2) + abs(1 - 3)") == 14);
  CHECK(parse_expression("b / (a + b)").inputs == std::vector<std::string>{"b", "a"});
}

TEST_CASE("a time divides as seconds") {
  CHECK(value_of("bytes / two_us") == 4e9);
  CHECK(value_of("bytes / 2us") == 4e9);
  CHECK(value_of("two_us / 50us") == 0.04);
  CHECK(value_of("in_ms / two_us") == 1500);
  CHECK(value_of("rate * two_us") == 8000);
  CHECK(value_of("bytes / (8e9 * two_us)") == 0.5);
  CHECK(value_of("8e9 / rate") == 2);
  CHECK(value_of("rate - 1e9") == 3e9);
  CHECK(formula("bytes / two_us").unit.empty());
}

TEST_CASE("a result that is a time is in nanoseconds, or in the time unit that it is given") {
  CHECK(value_of("time - 1us") == 40216);
  CHECK(value_of("time * 3") == 123648);
  CHECK(value_of("max(time - 1ms, 0)") == 0);
  CHECK(formula("time - 1us").unit == "ns");
  CHECK(value_of("two_us * 2", "us") == 4);
  CHECK(value_of("two_us / 1us", "us") == 2);
  CHECK(value_of("bytes / rate", "ns") == 2000);
  CHECK(value_of("two_us / bytes", "ns/byte") == 0.25);
  CHECK(value_of("4e9 * two_us", "byte") == 8000);
}

TEST_CASE("a bare number beside a time is refused, since its unit would be a guess") {
  CHECK_ERROR(formula("time - 50"), "as in 50us");
  CHECK_ERROR(formula("min(2 * 25, time)"), "as in 50us");
}

TEST_CASE("an absent input or a division by zero gives no value") {
  CHECK_FALSE(value_of("bytes / absent"));
  CHECK_FALSE(value_of("bytes / zero"));
  CHECK_FALSE(value_of("min(1, bytes / zero)"));
  CHECK_FALSE(value_of("1e308 * 1e308"));
}

TEST_CASE("a mistake in an expression comes with its position") {
  CHECK_ERROR(parse_expression(""), "position 1: a name, a number");
  CHECK_ERROR(parse_expression("a +"), "position 4: a name, a number");
  CHECK_ERROR(parse_expression("a b"), "position 3: an operator");
  CHECK_ERROR(parse_expression("(a + b"), "position 7: \")\" is expected");
  CHECK_ERROR(parse_expression("a / 50kB"), "position 7: a number can be followed by ns, us, ms or s");
  CHECK_ERROR(parse_expression("2 * log(a)"), "position 5: there is no function \"log\"");
  CHECK_ERROR(parse_expression("min(a)"), "\",\" is expected");
  CHECK_ERROR(parse_expression("1e999"), "out of range");
}

TEST_CASE("expressions work up to their limits, and are refused past them") {
  // The shape that keeps the most values waiting at each level.
  CHECK(value_of(repeated("1+1*max(0,", 32) + "1+1*1" + repeated(")", 32)) == 34);
  CHECK_ERROR(parse_expression(repeated("(", 33) + "1" + repeated(")", 33)), "more than 32 deep");
  CHECK_ERROR(parse_expression(repeated("-", 4000) + "1"), "more than 32 deep");
  CHECK(value_of(repeated("1+", 2047) + "1") == 2048);
  CHECK_ERROR(parse_expression(repeated("1+", 2048) + "1"), "longer than 4096");
}
