#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kprof::metrics {

/// Looks a value up by exact or short name.
using Lookup = std::function<std::optional<double>(std::string_view)>;

/// Arithmetic over named values, as steps for a stack.
struct Expression {
  static constexpr std::size_t max_length = 4096;
  static constexpr std::size_t max_nesting = 32;

  enum class Operation { number, seconds, input, negate, abs, add, subtract, multiply, divide, min, max };
  struct Step {
    Operation operation = Operation::number;
    long double number = 0;
    std::size_t input = 0;
  };

  std::string text;
  std::vector<std::string> inputs;  ///< Each once, in order of appearance.
  std::vector<Step> steps;
};

/// Throws Error with the position of the mistake.
Expression parse_expression(std::string_view text);

/// How many of a time unit (`ns`, `us`, `ms`, `s`) make a second. Nothing for any other text.
std::optional<long double> per_second(std::string_view unit);

/// An expression whose inputs' units are known.
struct Formula {
  std::string unit;
  /// Nothing if an input is absent, or a step's result is not finite.
  std::function<std::optional<double>(const Lookup&)> evaluate;
};

/// Times enter as seconds. A result that is a time is given in `unit` if that is a time unit, and in `ns` if
/// there is none. Throws Error where a bare number is added to a time.
Formula make_formula(const Expression& expression, const std::vector<std::string>& input_units,
                     std::string unit);

}  // namespace kprof::metrics
