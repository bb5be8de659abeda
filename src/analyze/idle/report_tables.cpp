#include "model/model.hpp"

namespace kprof {

std::vector<Table> Report::tables() const {
  std::vector<Table> all;
  for (const model::Table& table : data_->tables)
    all.emplace_back(std::shared_ptr<const model::Table>(data_, &table));
  return all;
}

Table Report::table(std::string_view name) const { return model::pick_table(tables(), name, "the report"); }

}  // namespace kprof
