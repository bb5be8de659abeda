#pragma once

#include "arena.hpp"
#include "kprof/kprof.h"
#include "kprof/kprof.hpp"

// What lies behind the opaque handles.

struct kprof_kernel_filter {
  kprof::KernelFilter value;
};

struct kprof_range_filter {
  kprof::RangeFilter value;
};

struct kprof_metric_set {
  kprof::MetricSet value;
};

struct kprof_options {
  kprof::Options value;
};

struct kprof_measure_options {
  kprof::MeasureOptions value;
};

struct kprof_inspect_options {
  kprof::InspectOptions value;
};

struct kprof_session {
  kprof::Session value;
};

struct kprof_record {
  kprof::Record value;
  kprof::capi::Loans loans{};
};

struct kprof_report {
  kprof::Report value;
  kprof::capi::Loans loans{};
};

struct kprof_table {
  kprof::Table value;
  kprof::capi::Loans loans{};
};

struct kprof_axes {
  kprof::Axes value;
};

struct kprof_point {
  kprof::Point value;
  std::optional<std::string> failure{};  // what kprof_point_fail was given
  kprof::capi::Loans loans{};
};

struct kprof_sweep_options {
  kprof::SweepOptions value;
};

struct kprof_sweep {
  kprof::Sweep value;
  kprof::capi::Loans loans{};
};

struct kprof_compare_options {
  kprof::CompareOptions value;
};

struct kprof_comparison {
  kprof::Comparison value;
  kprof::capi::Loans loans{};
};
