#include "model/point.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <set>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "kprof/error.hpp"

namespace kprof {
namespace {

using model::AxisValue;

constexpr std::array axis_type_names{"integers", "floating-point numbers", "texts", "booleans"};

const AxisValue& value_on(const Point& point, std::string_view axis) {
  for (const auto& [name, value] : point.data().values) {
    if (name == axis) return value;
  }
  const std::vector<std::string> axes = point.axes();
  throw Error("there is no axis " + text::quote(axis) +
              (axes.empty() ? ", because the record is no point of a sweep"
                            : "; there are: " + text::join(axes, ", ")));
}

template <class Value>
Value typed_value_on(const Point& point, std::string_view axis) {
  const AxisValue& value = value_on(point, axis);
  if (const Value* typed = std::get_if<Value>(&value)) return *typed;
  throw Error("the axis " + text::quote(axis) + " holds " + axis_type_names.at(value.index()) + ", not " +
              axis_type_names.at(AxisValue(Value()).index()));
}

// A report could not hold any other.
bool can_be_saved(const AxisValue& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value))
    return std::abs(static_cast<double>(*integer)) < 0x1p62;
  const auto* number = std::get_if<double>(&value);
  return number == nullptr || std::isfinite(*number);
}

template <class Value>
void add_axis(std::shared_ptr<const Axes::Data>& data, std::string_view name,
              const std::vector<Value>& given) {
  constexpr std::size_t most_points = 1'000'000;
  const std::string axis = "the axis " + text::quote(name);
  if (name.empty()) throw Error("an axis needs a name");
  if (given.empty()) throw Error(axis + " has no values");
  std::size_t points = given.size();
  for (const auto& [other, values] : data->axes) {
    if (other == name) throw Error(axis + " was added twice");
    points *= values.size();
  }
  if (points > most_points)
    throw Error(axis + " makes " + std::to_string(points) + " points, and a sweep takes at most a million");

  std::vector<AxisValue> values;
  std::set<AxisValue> seen;
  for (const Value& each : given) {
    const AxisValue& value = values.emplace_back(each);
    if (!can_be_saved(value))
      throw Error(axis + " has a value that is not finite, or is an integer beyond 2^62");
    if (!seen.insert(value).second)
      throw Error(axis + " has " + text::quote(model::axis_text(value)) + " twice");
  }
  text::edit(data).axes.emplace_back(name, std::move(values));
}

}  // namespace

std::vector<std::string> Point::axes() const {
  std::vector<std::string> names;
  for (const auto& [name, value] : data_->values) names.push_back(name);
  return names;
}

AxisType Point::type(std::string_view axis) const {
  return static_cast<AxisType>(value_on(*this, axis).index());
}
std::int64_t Point::integer(std::string_view axis) const { return typed_value_on<std::int64_t>(*this, axis); }
bool Point::boolean(std::string_view axis) const { return typed_value_on<bool>(*this, axis); }
std::string Point::text(std::string_view axis) const { return model::axis_text(value_on(*this, axis)); }

double Point::number(std::string_view axis) const {
  return type(axis) == AxisType::integer ? static_cast<double>(integer(axis))
                                         : typed_value_on<double>(*this, axis);
}

std::vector<double> detail::as_written(const std::vector<float>& values) {
  std::vector<double> numbers;
  for (const float value : values) {
    std::array<char, 32> digits{};
    const char* end = std::to_chars(digits.begin(), digits.end(), value, std::chars_format::scientific).ptr;
    std::from_chars(digits.data(), end, numbers.emplace_back(value));
  }
  return numbers;
}

Axes::Axes() : data_(std::make_shared<Data>()) {}

Axes& Axes::add_integers(std::string_view axis, const std::vector<std::int64_t>& values) {
  add_axis(data_, axis, values);
  return *this;
}

Axes& Axes::add_numbers(std::string_view axis, const std::vector<double>& values) {
  add_axis(data_, axis, values);
  return *this;
}

Axes& Axes::add_texts(std::string_view axis, const std::vector<std::string>& values) {
  add_axis(data_, axis, values);
  return *this;
}

Axes& Axes::add_booleans(std::string_view axis, const std::vector<bool>& values) {
  add_axis(data_, axis, values);
  return *this;
}

std::string model::axis_text(const AxisValue& value) {
  if (const auto* integer = std::get_if<std::int64_t>(&value)) return std::to_string(*integer);
  if (const auto* boolean = std::get_if<bool>(&value)) return *boolean ? "true" : "false";
  if (const auto* string = std::get_if<std::string>(&value)) return *string;
  const std::string digits = text::number(std::get<double>(value));
  return digits.find_first_of(".e") == std::string::npos ? digits + ".0" : digits;
}

std::vector<Point> model::points_of(const Axes& axes) {
  if (axes.data().axes.empty()) throw Error("a sweep needs at least one axis");
  std::vector<Point::Data> partial(1);
  for (const auto& [name, values] : axes.data().axes) {
    std::vector<Point::Data> longer;
    for (const Point::Data& start : partial) {
      for (const AxisValue& value : values) longer.emplace_back(start).values.emplace_back(name, value);
    }
    partial = std::move(longer);
  }
  std::vector<Point> points;
  points.reserve(partial.size());
  for (Point::Data& point : partial) points.emplace_back(std::make_shared<Point::Data>(std::move(point)));
  return points;
}

Labels model::labels_of(const Point::Data& point) {
  Labels labels;
  for (const auto& axis : point.values)
    std::visit([&](const auto& value) { labels.emplace_back(axis.first, value); }, axis.second);
  return labels;
}

std::string model::point_text(const Point::Data& point) {
  std::vector<std::string> parts;
  for (const auto& [name, value] : point.values) parts.push_back(name + "=" + axis_text(value));
  return text::join(parts, ", ");
}

}  // namespace kprof
