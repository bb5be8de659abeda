#pragma once

#include <cstdio>
#include <functional>
#include <optional>

#include "handles.hpp"

// Conversions between the two APIs that more than one file needs. See Arena for what a view is.
namespace kprof::capi {

inline const char* view_text(const std::string& text, Arena& /*arena*/) { return text.c_str(); }

inline kprof_label view_label(const Label& label, Arena& /*arena*/) {
  return {label.key.c_str(), label.value.c_str()};
}

inline kprof_value view_value(const std::pair<std::string, double>& value, Arena& /*arena*/) {
  return {value.first.c_str(), value.second};
}

inline kprof_metric_info view_metric_info(const MetricInfo& info, Arena& /*arena*/) {
  return {sizeof(kprof_metric_info), info.name.c_str(), info.unit.c_str(), info.description.c_str()};
}

inline kprof_diagnostic view_diagnostic(const Diagnostic& diagnostic, Arena& /*arena*/) {
  return {sizeof(kprof_diagnostic), diagnostic.code.c_str(), diagnostic.message.c_str(),
          diagnostic.fix.c_str()};
}

inline kprof_record view_record(const Record& record, Arena& /*arena*/) { return {record}; }

inline kprof_finding view_finding(const Finding& finding, Arena& arena) {
  const auto figures = arena.array(finding.figures, view_value);
  return {sizeof(kprof_finding),  finding.id.c_str(), finding.message.c_str(),
          finding.advice.c_str(), figures.data,       figures.count};
}

inline kprof_table view_table(const Table& table, Arena& /*arena*/) { return {table}; }

/// `owner` is the handle of anything that has tables.
template <class Handle>
const kprof_table* lend_table(const Handle* owner, const char* name) {
  const auto make = [&](Arena& arena) { return arena.one(kprof_table{owner->value.table(name)}); };
  return owner->loans.once(std::string("table ") + name, make).data;
}

template <class Handle>
auto lend_tables(const Handle* owner) {
  return owner->loans.once("tables",
                           [&](Arena& arena) { return arena.pointers(owner->value.tables(), view_table); });
}

kprof_device view_device(const Device& device, Arena& arena);

inline kprof_kernel to_c(const Kernel& kernel) {
  return {sizeof(kprof_kernel), kernel.mangled.c_str(), kernel.demangled.c_str(), kernel.function.c_str()};
}

inline kprof_dim3 to_c(Dim3 shape) { return {shape.x, shape.y, shape.z}; }
inline kprof_span to_c(Span span) { return {span.start, span.end}; }

template <class Enum, std::enable_if_t<std::is_enum_v<Enum>, int> = 0>
constexpr std::int32_t to_c(Enum enumerator) {
  return static_cast<std::int32_t>(enumerator);
}

/// Whether there was a value to store.
template <class Value>
bool store(const std::optional<Value>& value, Value* out) {
  if (value) *out = *value;
  return value.has_value();
}

// These throw BadArgument for a number that is no enumerator.
Mode to_mode(kprof_mode mode);
Replay to_replay(kprof_replay replay);
Cache to_cache(kprof_cache cache);
Mark to_mark(kprof_mark mark);
Format to_format(kprof_format format);

/// For options that may be null.
template <class Handle>
auto value_or_default(const Handle* options) {
  return options != nullptr ? options->value : decltype(options->value)();
}

/// Flushes the file afterwards, and throws Error if anything was lost.
void write_to(std::FILE* file, const std::function<void(std::ostream&)>& write);

}  // namespace kprof::capi
