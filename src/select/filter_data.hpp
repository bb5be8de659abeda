#pragma once

#include <optional>
#include <utility>
#include <vector>

#include "kprof/filter.hpp"
#include "select/nvtx_expression.hpp"
#include "select/pattern.hpp"

// An option that is empty was not set, so a variable may fill it.
namespace kprof {

struct KernelFilter::Data {
  select::Patterns names;
  select::Patterns excludes;
  select::Patterns inside;
  std::vector<select::NvtxExpression> nvtx_includes;
  std::vector<select::NvtxExpression> nvtx_excludes;
  std::optional<NameBase> name_base;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> invocations;  ///< First and last, both included.
  std::vector<int> devices;
  std::vector<std::uint32_t> streams;
  std::optional<std::uint64_t> min_grid_size;
  std::vector<std::function<bool(const Launch&)>> predicates;
  std::optional<bool> graphs;
  std::optional<std::uint64_t> skip_before_match;
  std::optional<std::uint64_t> skip;
  std::optional<std::uint64_t> count;
  std::optional<CountPer> count_per;
};

struct RangeFilter::Data {
  select::Patterns names;
  select::Patterns excludes;
  std::optional<std::uint64_t> skip;
  std::optional<std::uint64_t> count;
};

namespace select {

/// Whether a filter's `skip` and `count` take the match that has `earlier` matches before it.
template <class Data>
bool within_count(const Data& filter, std::uint64_t earlier) {
  const std::uint64_t skip = filter.skip.value_or(0);
  return earlier >= skip && (!filter.count || earlier - skip < *filter.count);
}

}  // namespace select
}  // namespace kprof
