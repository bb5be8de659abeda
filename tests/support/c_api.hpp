#pragma once

#include <string>
#include <vector>

#include "kprof/kprof.h"
#include "support/errors.hpp"

#define KPROF_OK(call) REQUIRE_MESSAGE((call) == KPROF_SUCCESS, std::string(kprof_last_error()))

#define CHECK_FAILS(call, result, part)       \
  do {                                        \
    CHECK((call) == (result));                \
    CHECK_CONTAINS(kprof_last_error(), part); \
  } while (false)

/// Holds what the C API gives, and releases it: `Owned<kprof_report, kprof_report_destroy> report;`.
template <class Thing, auto release = kprof_free>
class Owned {
 public:
  Owned() = default;
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;
  ~Owned() { release(thing_); }

  Thing** out() { return &thing_; }
  operator Thing*() const { return thing_; }
  Thing* operator->() const { return thing_; }

 private:
  Thing* thing_ = nullptr;
};

using OwnedReport = Owned<kprof_report, kprof_report_destroy>;
using OwnedRecord = Owned<kprof_record, kprof_record_destroy>;

/// What a getter gives through its last argument.
template <class Handle, class Answer, class Given>
Answer ask(kprof_result (*getter)(const Handle*, Answer*), const Given& handle) {
  Answer answer{};
  KPROF_OK(getter(handle, &answer));
  return answer;
}

/// The list that a getter lends through its last two.
template <class Handle, class Item, class Given>
std::vector<Item> ask(kprof_result (*getter)(const Handle*, const Item**, size_t*), const Given& handle) {
  const Item* items = nullptr;
  size_t count = 0;
  KPROF_OK(getter(handle, &items, &count));
  return {items, items + count};
}

inline const kprof_record* record_at(const kprof_report* report, const char* path) {
  const kprof_record* record = nullptr;
  KPROF_OK(kprof_report_at(report, path, &record));
  return record;
}

inline double value_of(const kprof_record* record, const char* metric) {
  double value = 0;
  KPROF_OK(kprof_record_value(record, metric, &value));
  return value;
}
