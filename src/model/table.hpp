#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

namespace kprof::model {

/// Named, typed columns of one length: the home of whatever a record has many of, such as source lines.
struct Table {
  using Integers = std::vector<std::int64_t>;
  using Numbers = std::vector<double>;  ///< NaN stands for "not measured".
  using Texts = std::vector<std::string>;

  struct Column {
    std::string name;
    std::variant<Integers, Numbers, Texts> cells;

    [[nodiscard]] std::size_t size() const {
      return std::visit([](const auto& all) { return all.size(); }, cells);
    }
  };

  std::string name;
  std::vector<Column> columns;
};

}  // namespace kprof::model
