#pragma once

#include <string>
#include <utility>
#include <vector>

#include "model/model.hpp"

using NamedValues = std::vector<std::pair<std::string, double>>;

/// A record of one pass with these values, under exact or short names.
inline kprof::Record::Data sample_record(kprof::Kind kind, const NamedValues& values,
                                         kprof::model::Subject subject = {}) {
  kprof::Record::Data record;
  record.kind = kind;
  record.passes = 1;
  record.subject = std::make_shared<kprof::model::Subject>(std::move(subject));
  record.values = kprof::model::Values(values);
  return record;
}
