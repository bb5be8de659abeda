#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

namespace {

kprof_plan_dropped view_dropped(const kprof::Plan::Dropped& dropped, Arena& /*arena*/) {
  return {sizeof(kprof_plan_dropped), dropped.name.c_str(), dropped.reason.c_str()};
}

kprof_plan view_plan(const kprof::Plan& plan, Arena& arena) {
  kprof_plan view{};
  view.size = sizeof view;
  view.chip = plan.chip.c_str();
  view.passes = plan.passes;
  arena.array(plan.metrics, view_text).store(&view.metrics, &view.metrics_count);
  arena.array(plan.one_pass, view_text).store(&view.one_pass, &view.one_pass_count);
  arena.array(plan.derived, view_text).store(&view.derived, &view.derived_count);
  arena.pointers(plan.dropped, view_dropped).store(&view.dropped, &view.dropped_count);
  return view;
}

}  // namespace

kprof_result kprof_metric_set_create(const char* names, kprof_metric_set** set) {
  return KPROF_NEEDS(set).run(
      [&] { *set = new kprof_metric_set{names != nullptr ? kprof::MetricSet(names) : kprof::MetricSet()}; });
}

void kprof_metric_set_destroy(kprof_metric_set* set) { delete set; }

kprof_result kprof_metric_set_add(kprof_metric_set* set, const char* names) {
  return KPROF_NEEDS(set, names).run([&] { set->value.add(names); });
}

kprof_result kprof_metric_set_add_set(kprof_metric_set* set, const kprof_metric_set* other) {
  return KPROF_NEEDS(set, other).run([&] { set->value.add(other->value); });
}

kprof_result kprof_metric_set_remove(kprof_metric_set* set, const char* names) {
  return KPROF_NEEDS(set, names).run([&] { set->value.remove(names); });
}

kprof_result kprof_metric_set_derive(kprof_metric_set* set, const char* name, const char* expression,
                                     const char* unit) {
  return KPROF_NEEDS(set, name, expression).run([&] { set->value.derive(name, expression, or_empty(unit)); });
}

kprof_result kprof_metric_set_plan(const kprof_metric_set* set, const char* chip, kprof_plan** plan) {
  return KPROF_NEEDS(set, chip, plan).run([&] {
    give(plan, [&](Arena& arena) { return arena.one(view_plan(arena.keep(set->value.plan(chip)), arena)); });
  });
}

kprof_result kprof_list_chips(const char*** chips, size_t* count) {
  return KPROF_NEEDS(chips, count).run([&] {
    *count =
        give(chips, [](Arena& arena) { return arena.array(arena.keep(kprof::list_chips()), view_text); });
  });
}

kprof_result kprof_list_metrics(const char* chip, const char* pattern, const kprof_metric_info*** metrics,
                                size_t* count) {
  return KPROF_NEEDS(chip, metrics, count).run([&] {
    *count = give(metrics, [&](Arena& arena) {
      return arena.pointers(arena.keep(kprof::list_metrics(chip, or_empty(pattern))), view_metric_info);
    });
  });
}
