#pragma once

#include "support/sample_record.hpp"

inline kprof::Record finished(kprof::Record::Data data) {
  return kprof::Record(std::make_shared<kprof::Record::Data>(std::move(data)));
}

/// A launch that took so many microseconds.
inline kprof::Record launch_of(double microseconds, NamedValues values = {}) {
  values.emplace_back("gpu__time_duration.sum", 1000 * microseconds);
  return finished(sample_record(kprof::Kind::kernel, values));
}

/// A measurement whose repeats took so many microseconds.
inline kprof::Record measurement_of(std::vector<double> microseconds, NamedValues values = {}) {
  for (double& time : microseconds) time *= 1000;
  values.emplace_back("kernel_time", kprof::model::stats_of(microseconds).median);
  auto detail = std::make_shared<kprof::model::Detail>();
  detail->samples["kernel_time"] = std::move(microseconds);
  kprof::Record::Data data = sample_record(kprof::Kind::range, values);
  data.detail = std::move(detail);
  return finished(std::move(data));
}
