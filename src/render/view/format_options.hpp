#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include "kprof/format_options.hpp"

namespace kprof {

struct FormatOptions::Data {
  [[nodiscard]] bool is_default() const { return columns.empty() && sort.empty(); }

  std::vector<std::string> columns;  ///< No two are the same.
  std::string sort;                  ///< Without its direction. Empty for the usual order.
  std::optional<bool> descending;    ///< Nothing for the direction that suits the column.
};

namespace render {

/// Puts `rows` in the order of their keys, one for each. Ties keep their order, and rows with no key come
/// last.
template <class Row, class Key>
void sort_by_keys(std::vector<Row>& rows, const std::vector<std::optional<Key>>& keys, bool descending) {
  std::vector<std::size_t> order(rows.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](std::size_t a, std::size_t b) {
    if (!keys[a] || !keys[b]) return keys[a].has_value() && !keys[b].has_value();
    return descending ? *keys[b] < *keys[a] : *keys[a] < *keys[b];
  });
  std::vector<Row> sorted;
  sorted.reserve(rows.size());
  for (const std::size_t position : order) sorted.push_back(std::move(rows[position]));
  rows = std::move(sorted);
}

}  // namespace render
}  // namespace kprof
