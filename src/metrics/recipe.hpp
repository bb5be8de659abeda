#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/regex.hpp"
#include "kprof/metric_set.hpp"
#include "metrics/expression.hpp"

// What lies behind a MetricSet: the calls that built it.
// Their syntax has been checked, but their names have not.
namespace kprof::metrics {

constexpr std::string_view regex_prefix = "regex:";
constexpr std::string_view breakdown_prefix = "breakdown:";

struct Definition {
  std::string name;
  Expression expression;
  std::string unit;
};

struct RecipeStep {
  enum class Action { add, remove, derive, include };

  Action action = Action::add;
  std::string term;                              ///< To add or remove: one item of a list.
  std::optional<base::Regex> regex;              ///< If the term is one.
  std::shared_ptr<const Definition> definition;  ///< To derive.
  std::shared_ptr<const MetricSet::Data> inner;  ///< To include: a set whose removals must stay its own.
};

/// Equal for sets that were built alike, in any process.
std::string recipe_key(const MetricSet::Data& set);

}  // namespace kprof::metrics

namespace kprof {

struct MetricSet::Data {
  static constexpr std::size_t max_terms = 4096;
  static constexpr std::size_t max_term_length = 8192;
  static constexpr std::size_t max_nesting = 32;

  std::vector<metrics::RecipeStep> steps;
  std::size_t terms = 0;    ///< Those of included sets too.
  std::size_t nesting = 0;  ///< Of included sets.
};

}  // namespace kprof
