#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

namespace {

const kprof_kernel* view_kernel(const std::shared_ptr<const kprof::Kernel>& kernel, Arena& arena) {
  return kernel ? &arena.keep(to_c(*kernel)) : nullptr;
}

kprof_kernel_count view_kernel_count(const kprof::KernelCount& launches, Arena& arena) {
  return {sizeof(kprof_kernel_count), view_kernel(launches.kernel, arena), to_c(launches.grid),
          to_c(launches.block), launches.count};
}

kprof_launch_info view_launch_info(const kprof::LaunchInfo& launch, Arena& arena) {
  return {sizeof(kprof_launch_info),
          view_kernel(launch.kernel, arena),
          launch.id,
          launch.occurrence,
          launch.stream,
          to_c(launch.grid),
          to_c(launch.block)};
}

kprof_stats view_stats(const kprof::Stats& stats) {
  return {sizeof(kprof_stats), stats.samples.data(), stats.samples.size(), stats.median, stats.min,
          stats.max,           stats.spread};
}

}  // namespace

kprof_result kprof_record_copy(const kprof_record* record, kprof_record** copy) {
  return KPROF_NEEDS(record, copy).run([&] { *copy = new kprof_record{record->value}; });
}

void kprof_record_destroy(kprof_record* record) { delete record; }

kprof_result kprof_record_value(const kprof_record* record, const char* metric, double* value) {
  return KPROF_NEEDS(record, metric, value).run([&] { *value = record->value[metric]; });
}

kprof_result kprof_record_get(const kprof_record* record, const char* metric, double* value) {
  return KPROF_NEEDS(record, metric, value).run([&] { return store(record->value.get(metric), value); });
}

kprof_result kprof_record_stats(const kprof_record* record, const char* metric, const kprof_stats** stats) {
  return KPROF_NEEDS(record, metric, stats).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.one(view_stats(arena.keep(record->value.stats(metric))));
    };
    *stats = record->loans.once(std::string("stats ") + metric, make).data;
  });
}

kprof_result kprof_record_values(const kprof_record* record, const kprof_value** values, size_t* count) {
  return KPROF_NEEDS(record, values, count).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.array(arena.keep(record->value.values()), view_value);
    };
    record->loans.once("values", make).store(values, count);
  });
}

kprof_result kprof_record_id(const kprof_record* record, uint64_t* id) {
  return KPROF_NEEDS(record, id).run([&] { *id = record->value.id(); });
}

kprof_result kprof_record_kind(const kprof_record* record, kprof_kind* kind) {
  return KPROF_NEEDS(record, kind).run([&] { *kind = to_c(record->value.kind()); });
}

kprof_result kprof_record_name(const kprof_record* record, const char** name) {
  return KPROF_NEEDS(record, name).run([&] { *name = record->value.name().c_str(); });
}

kprof_result kprof_record_path(const kprof_record* record, const char* const** path, size_t* count) {
  return KPROF_NEEDS(record, path, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.array(record->value.path(), view_text); };
    record->loans.once("path", make).store(path, count);
  });
}

kprof_result kprof_record_full_name(const kprof_record* record, const char** name) {
  return KPROF_NEEDS(record, name).run([&] {
    const auto make = [&](Arena& arena) { return arena.one(record->value.full_name()); };
    *name = record->loans.once("full name", make).data->c_str();
  });
}

kprof_result kprof_record_labels(const kprof_record* record, const kprof_label** labels, size_t* count) {
  return KPROF_NEEDS(record, labels, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.array(record->value.labels(), view_label); };
    record->loans.once("labels", make).store(labels, count);
  });
}

kprof_result kprof_record_status(const kprof_record* record, kprof_status* status) {
  return KPROF_NEEDS(record, status).run([&] { *status = to_c(record->value.status()); });
}

kprof_result kprof_record_reason(const kprof_record* record, const char** reason) {
  return KPROF_NEEDS(record, reason).run([&] { *reason = record->value.reason().c_str(); });
}

kprof_result kprof_record_has(const kprof_record* record, kprof_mark mark, bool* has) {
  return KPROF_NEEDS(record, has).run([&] { *has = record->value.has(to_mark(mark)); });
}

kprof_result kprof_record_passes(const kprof_record* record, int* passes) {
  return KPROF_NEEDS(record, passes).run([&] { *passes = record->value.passes(); });
}

kprof_result kprof_record_replay(const kprof_record* record, kprof_replay* replay) {
  return KPROF_NEEDS(record, replay).run([&] { *replay = to_c(record->value.replay()); });
}

kprof_result kprof_record_stopped_by(const kprof_record* record, kprof_stopped_by* rule) {
  return KPROF_NEEDS(record, rule).run([&] { *rule = to_c(record->value.stopped_by()); });
}

kprof_result kprof_record_cache(const kprof_record* record, kprof_cache* cache) {
  return KPROF_NEEDS(record, cache).run([&] { *cache = to_c(record->value.cache()); });
}

kprof_result kprof_record_findings(const kprof_record* record, const kprof_finding* const** findings,
                                   size_t* count) {
  return KPROF_NEEDS(record, findings, count).run([&] {
    const auto make = [&](Arena& arena) { return arena.pointers(record->value.findings(), view_finding); };
    record->loans.once("findings", make).store(findings, count);
  });
}

kprof_result kprof_record_kernels(const kprof_record* record, const kprof_kernel_count* const** kernels,
                                  size_t* count) {
  return KPROF_NEEDS(record, kernels, count).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.pointers(record->value.kernels(), view_kernel_count);
    };
    record->loans.once("kernels", make).store(kernels, count);
  });
}

kprof_result kprof_record_launches(const kprof_record* record, uint64_t* launches) {
  return KPROF_NEEDS(record, launches).run([&] { *launches = record->value.launches(); });
}

kprof_result kprof_record_selected_launches(const kprof_record* record, uint64_t* launches) {
  return KPROF_NEEDS(record, launches).run([&] { *launches = record->value.selected_launches(); });
}

kprof_result kprof_record_device(const kprof_record* record, int* device) {
  return KPROF_NEEDS(record, device).run([&] { return store(record->value.device(), device); });
}

kprof_result kprof_record_rank(const kprof_record* record, int* rank) {
  return KPROF_NEEDS(record, rank).run([&] { return store(record->value.rank(), rank); });
}

kprof_result kprof_record_launch(const kprof_record* record, const kprof_launch_info** launch) {
  return KPROF_NEEDS(record, launch).run([&] {
    const auto info = record->value.launch();
    if (!info) return false;
    const auto make = [&](Arena& arena) { return arena.one(view_launch_info(arena.keep(*info), arena)); };
    *launch = record->loans.once("launch", make).data;
    return true;
  });
}

kprof_result kprof_record_span(const kprof_record* record, kprof_span* span) {
  return KPROF_NEEDS(record, span).run([&] {
    const auto traced = record->value.span();
    if (traced) *span = to_c(*traced);
    return traced.has_value();
  });
}
