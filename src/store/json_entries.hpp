#pragma once

#include <functional>

#include "io/files.hpp"
#include "io/json_text.hpp"
#include "model/model.hpp"
#include "store/kernel_table.hpp"

// The JSON of each thing that a report lists. The final file and the journal spell them alike.
namespace kprof::store {

inline constexpr std::array<std::pair<std::string_view, int Device::*>, 6> device_counts{{
    {"sm_count", &Device::sm_count},
    {"max_threads_per_sm", &Device::max_threads_per_sm},
    {"max_blocks_per_sm", &Device::max_blocks_per_sm},
    {"registers_per_sm", &Device::registers_per_sm},
    {"shared_memory_per_sm", &Device::shared_memory_per_sm},
    {"reserved_shared_memory_per_block", &Device::reserved_shared_memory_per_block},
}};

void write_entry(io::JsonText& json, const std::string& text);
void write_entry(io::JsonText& json, const Producer& producer);
void write_entry(io::JsonText& json, const Run& run);
void write_entry(io::JsonText& json, const std::vector<model::ProcessInfo>& processes);
void write_entry(io::JsonText& json, const Device& device);
/// As a member of the `metrics` object.
void write_entry(io::JsonText& json, const MetricInfo& metric);
void write_entry(io::JsonText& json, const Diagnostic& diagnostic);
void write_entry(io::JsonText& json, const Kernel& kernel);

/// What changes about a record on its way into a file that sessions share.
struct Placement {
  std::uint64_t id = 0;
  const Labels& labels;
  std::int64_t time_shift = 0;
};
void write_entry(io::JsonText& json, const Record::Data& record, const Placement& placement,
                 KernelTable& kernels);

/// A long curve takes several entries, so that no reader has to hold it as JSON.
void write_curve(const Curve& curve, std::int64_t time_shift, const io::TextSink& take_entry);

}  // namespace kprof::store
