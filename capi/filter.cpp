#include <array>

#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

namespace {

bool ask_predicate(kprof_predicate predicate, void* user, const kprof::Launch& launch) {
  // On the stack, so that a launch that is filtered out allocates nothing at any usual depth.
  std::array<const char*, 16> shallow{};
  std::vector<const char*> deep(launch.path.size() > shallow.size() ? launch.path.size() : 0);
  const char** path = deep.empty() ? shallow.data() : deep.data();
  for (std::size_t i = 0; i < launch.path.size(); ++i) path[i] = launch.path[i].c_str();

  const kprof_kernel kernel = to_c(launch.kernel);
  const kprof_launch seen{sizeof(kprof_launch),
                          &kernel,
                          path,
                          launch.path.size(),
                          launch.id,
                          launch.device,
                          launch.stream,
                          to_c(launch.grid),
                          to_c(launch.block),
                          launch.dynamic_shared_memory};
  return predicate(&seen, user);
}

}  // namespace

kprof_result kprof_kernel_filter_create(kprof_kernel_filter** filter) {
  return KPROF_NEEDS(filter).run([&] { *filter = new kprof_kernel_filter; });
}

void kprof_kernel_filter_destroy(kprof_kernel_filter* filter) { delete filter; }

kprof_result kprof_kernel_filter_name(kprof_kernel_filter* filter, const char* pattern) {
  return KPROF_NEEDS(filter, pattern).run([&] { filter->value.name(pattern); });
}

kprof_result kprof_kernel_filter_regex(kprof_kernel_filter* filter, const char* expression) {
  return KPROF_NEEDS(filter, expression).run([&] { filter->value.regex(expression); });
}

kprof_result kprof_kernel_filter_exclude(kprof_kernel_filter* filter, const char* pattern) {
  return KPROF_NEEDS(filter, pattern).run([&] { filter->value.exclude(pattern); });
}

kprof_result kprof_kernel_filter_name_base(kprof_kernel_filter* filter, kprof_name_base base) {
  return KPROF_NEEDS(filter).run(
      [&] { filter->value.name_base(enumerator(base, kprof::NameBase::mangled, "kprof_name_base")); });
}

kprof_result kprof_kernel_filter_invocations(kprof_kernel_filter* filter, const char* list) {
  return KPROF_NEEDS(filter, list).run([&] { filter->value.invocations(list); });
}

kprof_result kprof_kernel_filter_device(kprof_kernel_filter* filter, int index) {
  return KPROF_NEEDS(filter).run([&] { filter->value.device(index); });
}

kprof_result kprof_kernel_filter_stream(kprof_kernel_filter* filter, uint32_t id) {
  return KPROF_NEEDS(filter).run([&] { filter->value.stream(id); });
}

kprof_result kprof_kernel_filter_inside(kprof_kernel_filter* filter, const char* pattern) {
  return KPROF_NEEDS(filter, pattern).run([&] { filter->value.inside(pattern); });
}

kprof_result kprof_kernel_filter_min_grid_size(kprof_kernel_filter* filter, uint64_t blocks) {
  return KPROF_NEEDS(filter).run([&] { filter->value.min_grid_size(blocks); });
}

kprof_result kprof_kernel_filter_where(kprof_kernel_filter* filter, kprof_predicate predicate, void* user) {
  return KPROF_NEEDS(filter, predicate).run([&] {
    filter->value.where([=](const kprof::Launch& launch) { return ask_predicate(predicate, user, launch); });
  });
}

kprof_result kprof_kernel_filter_graphs(kprof_kernel_filter* filter, bool include) {
  return KPROF_NEEDS(filter).run([&] { filter->value.graphs(include); });
}

kprof_result kprof_kernel_filter_skip_before_match(kprof_kernel_filter* filter, uint64_t launches) {
  return KPROF_NEEDS(filter).run([&] { filter->value.skip_before_match(launches); });
}

kprof_result kprof_kernel_filter_skip(kprof_kernel_filter* filter, uint64_t launches) {
  return KPROF_NEEDS(filter).run([&] { filter->value.skip(launches); });
}

kprof_result kprof_kernel_filter_count(kprof_kernel_filter* filter, uint64_t launches) {
  return KPROF_NEEDS(filter).run([&] { filter->value.count(launches); });
}

kprof_result kprof_kernel_filter_count_per(kprof_kernel_filter* filter, kprof_count_per scope) {
  return KPROF_NEEDS(filter).run(
      [&] { filter->value.count_per(enumerator(scope, kprof::CountPer::config, "kprof_count_per")); });
}

kprof_result kprof_kernel_filter_set(kprof_kernel_filter* filter, const char* option, const char* value) {
  return KPROF_NEEDS(filter, option, value).run([&] { filter->value.set(option, value); });
}

kprof_result kprof_range_filter_create(kprof_range_filter** filter) {
  return KPROF_NEEDS(filter).run([&] { *filter = new kprof_range_filter; });
}

void kprof_range_filter_destroy(kprof_range_filter* filter) { delete filter; }

kprof_result kprof_range_filter_name(kprof_range_filter* filter, const char* pattern) {
  return KPROF_NEEDS(filter, pattern).run([&] { filter->value.name(pattern); });
}

kprof_result kprof_range_filter_exclude(kprof_range_filter* filter, const char* pattern) {
  return KPROF_NEEDS(filter, pattern).run([&] { filter->value.exclude(pattern); });
}

kprof_result kprof_range_filter_skip(kprof_range_filter* filter, uint64_t entries) {
  return KPROF_NEEDS(filter).run([&] { filter->value.skip(entries); });
}

kprof_result kprof_range_filter_count(kprof_range_filter* filter, uint64_t entries) {
  return KPROF_NEEDS(filter).run([&] { filter->value.count(entries); });
}

kprof_result kprof_range_filter_set(kprof_range_filter* filter, const char* option, const char* value) {
  return KPROF_NEEDS(filter, option, value).run([&] { filter->value.set(option, value); });
}
