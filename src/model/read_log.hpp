#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kprof/record.hpp"

// A budget is any expression over records. To explain it, kprof notes which values it asked for.
namespace kprof::model {

using ReadLog = std::vector<std::pair<Record, std::string>>;

/// Null unless this thread is evaluating a budget.
inline thread_local ReadLog* read_log = nullptr;

inline void note_read(const Record& record, std::string_view metric) {
  if (read_log != nullptr) read_log->emplace_back(record, metric);
}

}  // namespace kprof::model
