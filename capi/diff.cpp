#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

struct kprof_diff_options {
  kprof::DiffOptions value;
};

struct kprof_diff {
  kprof::Diff value;
  Loans loans{};
};

struct kprof_diff_pair {
  kprof::DiffPair value;
  Loans loans{};
};

namespace {

kprof_diff_pair view_diff_pair(const kprof::DiffPair& pair, Arena& /*arena*/) { return {pair}; }

// Each of these lends what an accessor of the handle's value gives. `key` names the accessor.

template <class Handle, class Accessor>
const char* lend_text(const Handle* handle, const char* key, Accessor get) {
  return handle->loans.once(key, [&](Arena& arena) { return arena.one((handle->value.*get)()); })
      .data->c_str();
}

template <class Handle, class Accessor>
auto lend_texts(const Handle* handle, const char* key, Accessor get) {
  return handle->loans.once(
      key, [&](Arena& arena) { return arena.array(arena.keep((handle->value.*get)()), view_text); });
}

template <class Handle, class Accessor, class View>
auto lend_list(const Handle* handle, const char* key, Accessor get, View view) {
  return handle->loans.once(
      key, [&](Arena& arena) { return arena.pointers(arena.keep((handle->value.*get)()), view); });
}

template <class Accessor>
const kprof_record* lend_side(const kprof_diff_pair* pair, const char* key, Accessor get) {
  return pair->loans.once(key, [&](Arena& arena) { return arena.one(kprof_record{(pair->value.*get)()}); })
      .data;
}

}  // namespace

kprof_result kprof_diff_options_create(kprof_diff_options** options) {
  return KPROF_NEEDS(options).run([&] { *options = new kprof_diff_options; });
}

void kprof_diff_options_destroy(kprof_diff_options* options) { delete options; }

kprof_result kprof_diff_options_pair(kprof_diff_options* options, const char* old_name,
                                     const char* new_name) {
  return KPROF_NEEDS(options, old_name, new_name).run([&] { options->value.pair(old_name, new_name); });
}

kprof_result kprof_diff_options_only(kprof_diff_options* options, const char* name) {
  return KPROF_NEEDS(options, name).run([&] { options->value.only(name); });
}

kprof_result kprof_diff_options_set(kprof_diff_options* options, const char* option, const char* value) {
  return KPROF_NEEDS(options, option, value).run([&] { options->value.set(option, value); });
}

kprof_result kprof_report_diff(const kprof_report* before, const kprof_report* after,
                               const kprof_diff_options* options, kprof_diff** diff) {
  return KPROF_NEEDS(before, after, diff).run([&] {
    *diff = new kprof_diff{kprof::diff(before->value, after->value, value_or_default(options))};
  });
}

kprof_result kprof_report_diff_named(const kprof_report* report, const char* before, const char* after,
                                     kprof_diff** diff) {
  return KPROF_NEEDS(report, before, after, diff).run([&] {
    *diff = new kprof_diff{kprof::diff(report->value, before, after)};
  });
}

kprof_result kprof_record_diff(const kprof_record* before, const kprof_record* after, kprof_diff** diff) {
  return KPROF_NEEDS(before, after, diff).run([&] {
    *diff = new kprof_diff{kprof::diff(before->value, after->value)};
  });
}

void kprof_diff_destroy(kprof_diff* diff) { delete diff; }

kprof_result kprof_diff_summary(const kprof_diff* diff, const char** summary) {
  return KPROF_NEEDS(diff, summary).run([&] {
    *summary = lend_text(diff, "summary", &kprof::Diff::summary);
  });
}

kprof_result kprof_diff_pairs(const kprof_diff* diff, const kprof_diff_pair* const** pairs, size_t* count) {
  return KPROF_NEEDS(diff, pairs, count).run([&] {
    lend_list(diff, "pairs", &kprof::Diff::pairs, view_diff_pair).store(pairs, count);
  });
}

kprof_result kprof_diff_added(const kprof_diff* diff, const kprof_record* const** records, size_t* count) {
  return KPROF_NEEDS(diff, records, count).run([&] {
    lend_list(diff, "added", &kprof::Diff::added, view_record).store(records, count);
  });
}

kprof_result kprof_diff_removed(const kprof_diff* diff, const kprof_record* const** records, size_t* count) {
  return KPROF_NEEDS(diff, records, count).run([&] {
    lend_list(diff, "removed", &kprof::Diff::removed, view_record).store(records, count);
  });
}

kprof_result kprof_diff_notes(const kprof_diff* diff, const char* const** notes, size_t* count) {
  return KPROF_NEEDS(diff, notes, count).run([&] {
    lend_texts(diff, "notes", &kprof::Diff::notes).store(notes, count);
  });
}

kprof_result kprof_diff_write(const kprof_diff* diff, kprof_format format, FILE* file) {
  return KPROF_NEEDS(diff, file).run([&] {
    write_to(file, [&](std::ostream& out) { kprof::write(out, diff->value, to_format(format)); });
  });
}

kprof_result kprof_diff_to_string(const kprof_diff* diff, kprof_format format, char** text) {
  return KPROF_NEEDS(diff, text).run([&] {
    *text = give_text(kprof::to_string(diff->value, to_format(format)));
  });
}

kprof_result kprof_diff_pair_copy(const kprof_diff_pair* pair, kprof_diff_pair** copy) {
  return KPROF_NEEDS(pair, copy).run([&] { *copy = new kprof_diff_pair{pair->value}; });
}

void kprof_diff_pair_destroy(kprof_diff_pair* pair) { delete pair; }

kprof_result kprof_diff_pair_name(const kprof_diff_pair* pair, const char** name) {
  return KPROF_NEEDS(pair, name).run([&] { *name = lend_text(pair, "name", &kprof::DiffPair::name); });
}

kprof_result kprof_diff_pair_explanation(const kprof_diff_pair* pair, const char** explanation) {
  return KPROF_NEEDS(pair, explanation).run([&] {
    *explanation = lend_text(pair, "explanation", &kprof::DiffPair::explanation);
  });
}

kprof_result kprof_diff_pair_speedup(const kprof_diff_pair* pair, double* speedup) {
  return KPROF_NEEDS(pair, speedup).run([&] { return store(pair->value.speedup(), speedup); });
}

kprof_result kprof_diff_pair_time_changed(const kprof_diff_pair* pair, bool* changed) {
  return KPROF_NEEDS(pair, changed).run([&] { *changed = pair->value.time_changed(); });
}

kprof_result kprof_diff_pair_before(const kprof_diff_pair* pair, const kprof_record** record) {
  return KPROF_NEEDS(pair, record).run([&] {
    *record = lend_side(pair, "before", &kprof::DiffPair::before);
  });
}

kprof_result kprof_diff_pair_after(const kprof_diff_pair* pair, const kprof_record** record) {
  return KPROF_NEEDS(pair, record).run([&] { *record = lend_side(pair, "after", &kprof::DiffPair::after); });
}

kprof_result kprof_diff_pair_launch_changes(const kprof_diff_pair* pair, const char* const** changes,
                                            size_t* count) {
  return KPROF_NEEDS(pair, changes, count).run([&] {
    lend_texts(pair, "launch changes", &kprof::DiffPair::launch_changes).store(changes, count);
  });
}

kprof_result kprof_diff_pair_findings_gained(const kprof_diff_pair* pair,
                                             const kprof_finding* const** findings, size_t* count) {
  return KPROF_NEEDS(pair, findings, count).run([&] {
    lend_list(pair, "gained", &kprof::DiffPair::findings_gained, view_finding).store(findings, count);
  });
}

kprof_result kprof_diff_pair_findings_lost(const kprof_diff_pair* pair, const kprof_finding* const** findings,
                                           size_t* count) {
  return KPROF_NEEDS(pair, findings, count).run([&] {
    lend_list(pair, "lost", &kprof::DiffPair::findings_lost, view_finding).store(findings, count);
  });
}

kprof_result kprof_diff_pair_table(const kprof_diff_pair* pair, const char* name, const kprof_table** table) {
  return KPROF_NEEDS(pair, name, table).run([&] { *table = lend_table(pair, name); });
}

kprof_result kprof_diff_pair_tables(const kprof_diff_pair* pair, const kprof_table* const** tables,
                                    size_t* count) {
  return KPROF_NEEDS(pair, tables, count).run([&] { lend_tables(pair).store(tables, count); });
}
