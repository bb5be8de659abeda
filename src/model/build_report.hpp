#pragma once

#include "model/model.hpp"

// The reports of `kprof inspect`, which describe compiled kernels rather than launches.
namespace kprof::model {

constexpr const char* inspect_tool = "inspect";
/// The label that holds a record's architecture, such as `sm_90a`.
constexpr const char* architecture_label = "arch";

inline bool is_build_report(const Report::Data& report) { return report.tool == inspect_tool; }

}  // namespace kprof::model
