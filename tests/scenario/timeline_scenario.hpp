#pragma once

#include <chrono>

#include "scenario.hpp"

namespace scenario {

inline kprof::Options timeline_options(std::chrono::nanoseconds sample_interval = {}) {
  return kprof::Options().mode(kprof::Mode::timeline).sample_interval(sample_interval);
}

inline kprof::Span span_of(const kprof::Record& record) {
  REQUIRE_MESSAGE(record.span(), record.full_name(), " has no span: ", record.reason());
  return record.span().value_or(kprof::Span{});
}

}  // namespace scenario
