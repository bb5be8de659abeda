#include "metrics/expression.hpp"

#include <algorithm>
#include <charconv>

#include "base/text/strings.hpp"
#include "kprof/error.hpp"

namespace kprof::metrics {
namespace {

// sum     = product {("+" | "-") product}
// product = factor {("*" | "/") factor}
// factor  = "-" factor | "(" sum ")" | number [time unit] | function "(" sum {"," sum} ")" | name
// NOLINTBEGIN(misc-no-recursion): `factor` bounds the depth
class ExpressionParser {
 public:
  explicit ExpressionParser(std::string_view text) : text_(text) { result_.text = text; }

  Expression parse() {
    sum();
    skip_spaces();
    if (at_ < text_.size()) fail("an operator is expected");
    return std::move(result_);
  }

 private:
  using Operation = Expression::Operation;

  [[noreturn]] void fail(const std::string& why) const {
    throw Error("in the expression " + text::quote(text_) + ", at position " + std::to_string(at_ + 1) +
                ": " + why);
  }

  template <class Belongs>
  std::string_view take_while(Belongs belongs) {
    const std::size_t start = at_;
    while (at_ < text_.size() && belongs(text_[at_])) ++at_;
    return text_.substr(start, at_ - start);
  }

  void skip_spaces() {
    take_while([](char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; });
  }

  bool take(char wanted) {
    skip_spaces();
    if (at_ == text_.size() || text_[at_] != wanted) return false;
    ++at_;
    return true;
  }

  void expect(char wanted) {
    if (!take(wanted)) fail(std::string("\"") + wanted + "\" is expected");
  }

  void emit(Operation operation) { result_.steps.push_back({operation, 0, 0}); }

  void sum() {
    product();
    for (bool plus = false; (plus = take('+')) || take('-');) {
      product();
      emit(plus ? Operation::add : Operation::subtract);
    }
  }

  void product() {
    factor();
    for (bool times = false; (times = take('*')) || take('/');) {
      factor();
      emit(times ? Operation::multiply : Operation::divide);
    }
  }

  void factor() {
    if (depth_++ > Expression::max_nesting)
      fail("it nests more than " + std::to_string(Expression::max_nesting) +
           " deep; derive a part of it first");
    if (take('-')) {
      factor();
      emit(Operation::negate);
    } else if (take('(')) {
      sum();
      expect(')');
    } else if (at_ < text_.size() && (text::is_digit(text_[at_]) || text_[at_] == '.')) {
      number();
    } else {
      name();
    }
    --depth_;
  }

  void number() {
    double value = 0;
    const auto read = std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
    if (read.ec != std::errc()) fail("this is no number, or it is out of range");
    at_ = static_cast<std::size_t>(read.ptr - text_.data());
    const auto unit = take_while(text::is_identifier);
    const auto parts = per_second(unit);
    if (!unit.empty() && !parts) {
      at_ -= unit.size();
      fail("a number can be followed by ns, us, ms or s, but not by " + text::quote(unit));
    }
    result_.steps.push_back({parts ? Operation::seconds : Operation::number, value / parts.value_or(1), 0});
  }

  void name() {
    const std::size_t start = at_;
    const auto word = take_while([](char c) { return text::is_identifier(c) || c == '.'; });
    if (word.empty()) fail("a name, a number or \"(\" is expected");
    if (take('(')) return call(word, start);
    auto& inputs = result_.inputs;
    const auto input =
        static_cast<std::size_t>(std::find(inputs.begin(), inputs.end(), word) - inputs.begin());
    if (input == inputs.size()) inputs.emplace_back(word);
    result_.steps.push_back({Operation::input, 0, input});
  }

  void call(std::string_view function, std::size_t start) {
    if (function != "abs" && function != "min" && function != "max") {
      at_ = start;
      fail("there is no function " + text::quote(function) + ", only abs, min and max");
    }
    sum();
    if (function == "abs") {
      emit(Operation::abs);
    } else {
      expect(',');
      do {
        sum();
        emit(function == "min" ? Operation::min : Operation::max);
      } while (take(','));
    }
    expect(')');
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t depth_ = 0;
  Expression result_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

Expression parse_expression(std::string_view text) {
  if (text.size() > Expression::max_length) {
    throw Error("the expression " + text::quote(text) + " is longer than " +
                std::to_string(Expression::max_length) + " characters; derive a part of it first");
  }
  return ExpressionParser(text).parse();
}

std::optional<long double> per_second(std::string_view unit) {
  if (unit == "ns") return 1e9L;
  if (unit == "us") return 1e6L;
  if (unit == "ms") return 1e3L;
  if (unit == "s") return 1;
  return std::nullopt;
}

}  // namespace kprof::metrics
