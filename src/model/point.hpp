#pragma once

#include <variant>

#include "kprof/labels.hpp"
#include "kprof/point.hpp"

namespace kprof {
namespace model {

/// In the order of AxisType.
using AxisValue = std::variant<std::int64_t, double, std::string, bool>;

/// `64`, `0.5`, `nt`, `true`. A floating-point number always has a point or an exponent, so its type survives
/// in JSON and CSV.
std::string axis_text(const AxisValue& value);

}  // namespace model

struct Point::Data {
  std::vector<std::pair<std::string, model::AxisValue>> values;
};

struct Axes::Data {
  std::vector<std::pair<std::string, std::vector<model::AxisValue>>> axes;
};

namespace model {

/// Every combination, with the last axis changing fastest. Throws Error if there is no axis.
std::vector<Point> points_of(const Axes& axes);
/// Each value as Label would spell it.
Labels labels_of(const Point::Data& point);
/// `tile=64, stages=3`
std::string point_text(const Point::Data& point);

}  // namespace model
}  // namespace kprof
