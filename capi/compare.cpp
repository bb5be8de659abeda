#include <limits>

#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

namespace {

kprof::Direction to_direction(kprof_direction direction) {
  return enumerator(direction, kprof::Direction::equal, "kprof_direction");
}

kprof_metric_comparison view_metric_comparison(const kprof::MetricComparison& metric, Arena& /*arena*/) {
  return {sizeof(kprof_metric_comparison),
          metric.metric.c_str(),
          metric.unit.c_str(),
          to_c(metric.direction),
          metric.base,
          metric.current,
          metric.base_samples,
          metric.current_samples,
          metric.change.value_or(std::numeric_limits<double>::quiet_NaN()),
          metric.allowed,
          metric.noise,
          to_c(metric.verdict),
          metric.note.c_str()};
}

kprof_record_comparison view_record_comparison(const kprof::RecordComparison& pair, Arena& arena) {
  const auto labels = arena.array(pair.labels, view_label);
  const auto metrics = arena.pointers(pair.metrics, view_metric_comparison);
  return {sizeof(kprof_record_comparison),
          pair.name.c_str(),
          pair.current_name.c_str(),
          labels.data,
          labels.count,
          pair.rank.value_or(-1),
          pair.detail.c_str(),
          pair.base_ids.data(),
          pair.base_ids.size(),
          pair.current_ids.data(),
          pair.current_ids.size(),
          to_c(pair.verdict),
          metrics.data,
          metrics.count};
}

}  // namespace

const char* kprof_verdict_to_string(kprof_verdict verdict) {
  return text_or_null(
      __func__, [&] { return to_string(enumerator(verdict, kprof::Verdict::regressed, "kprof_verdict")); });
}

const char* kprof_direction_to_string(kprof_direction direction) {
  return text_or_null(__func__, [&] { return to_string(to_direction(direction)); });
}

kprof_result kprof_compare_options_create(kprof_compare_options** options) {
  return KPROF_NEEDS(options).run([&] { *options = new kprof_compare_options; });
}

void kprof_compare_options_destroy(kprof_compare_options* options) { delete options; }

kprof_result kprof_compare_options_pair(kprof_compare_options* options, const char* old_name,
                                        const char* new_name) {
  return KPROF_NEEDS(options, old_name, new_name).run([&] { options->value.pair(old_name, new_name); });
}

kprof_result kprof_compare_options_tolerance(kprof_compare_options* options, const char* metric,
                                             double share) {
  return KPROF_NEEDS(options, metric).run([&] { options->value.tolerance(metric, share); });
}

kprof_result kprof_compare_options_floor(kprof_compare_options* options, const char* metric, double amount) {
  return KPROF_NEEDS(options, metric).run([&] { options->value.floor(metric, amount); });
}

kprof_result kprof_compare_options_direction(kprof_compare_options* options, const char* metric,
                                             kprof_direction better) {
  return KPROF_NEEDS(options, metric).run([&] { options->value.direction(metric, to_direction(better)); });
}

kprof_result kprof_compare_options_ignore(kprof_compare_options* options, const char* metric) {
  return KPROF_NEEDS(options, metric).run([&] { options->value.ignore(metric); });
}

kprof_result kprof_compare_options_require(kprof_compare_options* options, const char* metric) {
  return KPROF_NEEDS(options, metric).run([&] { options->value.require(metric); });
}

kprof_result kprof_compare_options_fail_on_inconclusive(kprof_compare_options* options, bool fail) {
  return KPROF_NEEDS(options).run([&] { options->value.fail_on_inconclusive(fail); });
}

kprof_result kprof_compare_options_allow_different(kprof_compare_options* options,
                                                   kprof_difference difference) {
  return KPROF_NEEDS(options).run([&] {
    options->value.allow_different(enumerator(difference, kprof::Difference::cache, "kprof_difference"));
  });
}

kprof_result kprof_compare_options_set(kprof_compare_options* options, const char* option,
                                       const char* value) {
  return KPROF_NEEDS(options, option, value).run([&] { options->value.set(option, value); });
}

kprof_result kprof_compare(const kprof_report* base, const kprof_report* current,
                           const kprof_compare_options* options, kprof_comparison** comparison) {
  return KPROF_NEEDS(base, current, comparison).run([&] {
    *comparison =
        new kprof_comparison{kprof::compare(base->value, current->value, value_or_default(options))};
  });
}

void kprof_comparison_destroy(kprof_comparison* comparison) { delete comparison; }

kprof_result kprof_comparison_passed(const kprof_comparison* comparison, bool* passed) {
  return KPROF_NEEDS(comparison, passed).run([&] { *passed = comparison->value.passed(); });
}

kprof_result kprof_comparison_verdict(const kprof_comparison* comparison, kprof_verdict* verdict) {
  return KPROF_NEEDS(comparison, verdict).run([&] { *verdict = to_c(comparison->value.verdict); });
}

kprof_result kprof_comparison_records(const kprof_comparison* comparison,
                                      const kprof_record_comparison* const** records, size_t* count) {
  return KPROF_NEEDS(comparison, records, count).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.pointers(comparison->value.records, view_record_comparison);
    };
    comparison->loans.once("records", make).store(records, count);
  });
}

kprof_result kprof_comparison_failures(const kprof_comparison* comparison, const char* const** failures,
                                       size_t* count) {
  return KPROF_NEEDS(comparison, failures, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.array(comparison->value.failures, view_text); };
    comparison->loans.once("failures", make).store(failures, count);
  });
}

kprof_result kprof_comparison_notes(const kprof_comparison* comparison, const char* const** notes,
                                    size_t* count) {
  return KPROF_NEEDS(comparison, notes, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.array(comparison->value.notes, view_text); };
    comparison->loans.once("notes", make).store(notes, count);
  });
}

kprof_result kprof_comparison_write(const kprof_comparison* comparison, kprof_format format, FILE* file) {
  return KPROF_NEEDS(comparison, file).run([&] {
    write_to(file, [&](std::ostream& out) { kprof::write(out, comparison->value, to_format(format)); });
  });
}

kprof_result kprof_comparison_to_string(const kprof_comparison* comparison, kprof_format format,
                                        char** text) {
  return KPROF_NEEDS(comparison, text).run([&] {
    *text = give_text(kprof::to_string(comparison->value, to_format(format)));
  });
}
