#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

namespace {

// A sweep takes a std::exception for one point's failure, so a callback's refusal must not be one.
struct SweepAborted {
  int answer;
  const char* role;
};

auto on_point(kprof_point_callback callback, void* user, const char* role) {
  return [=](const kprof::Point& point) {
    kprof_point handle{point};
    const int answer = callback(&handle, user);
    if (answer != 0) throw SweepAborted{answer, role};
    if (handle.failure) throw std::runtime_error(*handle.failure);
    return true;
  };
}

kprof_sweep view_sweep(const kprof::Sweep& sweep, Arena& /*arena*/) { return {sweep}; }

}  // namespace

kprof_result kprof_sweep_options_create(kprof_sweep_options** options) {
  return KPROF_NEEDS(options).run([&] { *options = new kprof_sweep_options; });
}

void kprof_sweep_options_destroy(kprof_sweep_options* options) { delete options; }

kprof_result kprof_sweep_options_measure(kprof_sweep_options* options,
                                         const kprof_measure_options* each_point) {
  return KPROF_NEEDS(options, each_point).run([&] { options->value.measure(each_point->value); });
}

kprof_result kprof_sweep_options_setup(kprof_sweep_options* options, kprof_point_callback callback,
                                       void* user) {
  return KPROF_NEEDS(options, callback).run([&] { options->value.setup(on_point(callback, user, "setup")); });
}

kprof_result kprof_sweep_options_check(kprof_sweep_options* options, kprof_point_callback callback,
                                       void* user) {
  return KPROF_NEEDS(options, callback).run([&] { options->value.check(on_point(callback, user, "check")); });
}

kprof_result kprof_sweep_options_set(kprof_sweep_options* options, const char* option, const char* value) {
  return KPROF_NEEDS(options, option, value).run([&] { options->value.set(option, value); });
}

kprof_result kprof_session_sweep(kprof_session* session, const char* name, const kprof_axes* axes,
                                 kprof_point_callback work, void* user, const kprof_sweep_options* options,
                                 kprof_sweep** sweep) {
  if (sweep != nullptr) *sweep = nullptr;
  return KPROF_NEEDS(session, name, axes, work).run([&] {
    try {
      const kprof::Sweep swept =
          session->value.sweep(name, axes->value, on_point(work, user, "work"), value_or_default(options));
      if (sweep != nullptr) *sweep = new kprof_sweep{swept};
    } catch (const SweepAborted& aborted) {
      abort_unless_zero(aborted.answer, aborted.role);
    }
  });
}

kprof_result kprof_report_sweeps(const kprof_report* report, const kprof_sweep* const** sweeps,
                                 size_t* count) {
  return KPROF_NEEDS(report, sweeps, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.pointers(kprof::sweeps(report->value), view_sweep); };
    report->loans.once("sweeps", make).store(sweeps, count);
  });
}

kprof_result kprof_sweep_copy(const kprof_sweep* sweep, kprof_sweep** copy) {
  return KPROF_NEEDS(sweep, copy).run([&] { *copy = new kprof_sweep{sweep->value}; });
}

void kprof_sweep_destroy(kprof_sweep* sweep) { delete sweep; }

kprof_result kprof_sweep_name(const kprof_sweep* sweep, const char** name) {
  return KPROF_NEEDS(sweep, name).run([&] {
    const auto make = [&](Arena& arena) { return arena.one(sweep->value.name()); };
    *name = sweep->loans.once("name", make).data->c_str();
  });
}

kprof_result kprof_sweep_records(const kprof_sweep* sweep, const kprof_record* const** records,
                                 size_t* count) {
  return KPROF_NEEDS(sweep, records, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.pointers(sweep->value.records(), view_record); };
    sweep->loans.once("records", make).store(records, count);
  });
}

kprof_result kprof_sweep_best(const kprof_sweep* sweep, const kprof_record** best) {
  return KPROF_NEEDS(sweep, best).run([&] {
    const auto make = [&](Arena& arena) { return arena.one(kprof_record{sweep->value.best()}); };
    *best = sweep->loans.once("best", make).data;
  });
}

kprof_result kprof_sweep_ties(const kprof_sweep* sweep, const kprof_record* const** records, size_t* count) {
  return KPROF_NEEDS(sweep, records, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.pointers(sweep->value.ties(), view_record); };
    sweep->loans.once("ties", make).store(records, count);
  });
}

kprof_result kprof_sweep_write(const kprof_sweep* sweep, kprof_format format, FILE* file) {
  return KPROF_NEEDS(sweep, file).run([&] {
    write_to(file, [&](std::ostream& out) { kprof::write(out, sweep->value, to_format(format)); });
  });
}

kprof_result kprof_sweep_to_string(const kprof_sweep* sweep, kprof_format format, char** text) {
  return KPROF_NEEDS(sweep, text).run([&] {
    *text = give_text(kprof::to_string(sweep->value, to_format(format)));
  });
}
