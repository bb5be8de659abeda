#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

namespace {

// They are checked always, and copied only if something listens.
kprof::Labels labels_for_range(const kprof_label* labels, size_t count) {
  kprof::Labels copies;
  for (std::size_t i = 0; i < count; ++i) {
    if (labels == nullptr || labels[i].key == nullptr || labels[i].value == nullptr) {
      throw BadArgument("`labels[" + std::to_string(i) + "]`, its key or its value is null");
    }
    if (kprof::detail::is_listening()) copies.emplace_back(labels[i].key, labels[i].value);
  }
  return copies;
}

}  // namespace

// A kprof_range is the token that a kprof::Range holds, so a range costs no allocation of its own.

kprof_range* kprof_range_begin(const char* name) {
  if (name == nullptr) KPROF_NEEDS(name).run([] {});
  if (name == nullptr || !kprof::detail::is_listening()) return nullptr;
  return reinterpret_cast<kprof_range*>(kprof::detail::open_range(name, nullptr, 0));
}

kprof_range* kprof_range_begin_with_labels(const char* name, const kprof_label* labels, size_t count) {
  kprof::detail::RangeToken* token = nullptr;
  KPROF_NEEDS(name).run([&] {
    const kprof::Labels copies = labels_for_range(labels, count);
    if (kprof::detail::is_listening()) token = kprof::detail::open_range(name, copies.data(), copies.size());
  });
  return reinterpret_cast<kprof_range*>(token);
}

kprof_range* kprof_range_begin_in_task(uint64_t parent, const char* name, const kprof_label* labels,
                                       size_t count) {
  kprof::detail::RangeToken* token = nullptr;
  KPROF_NEEDS(name).run([&] {
    const kprof::Labels copies = labels_for_range(labels, count);
    if (kprof::detail::is_listening())
      token = kprof::detail::open_task_range(parent, name, copies.data(), copies.size());
  });
  return reinterpret_cast<kprof_range*>(token);
}

uint64_t kprof_range_id(const kprof_range* range) {
  return kprof::detail::range_id(reinterpret_cast<const kprof::detail::RangeToken*>(range));
}

void kprof_range_end(kprof_range* range) {
  if (range != nullptr) kprof::detail::close_range(reinterpret_cast<kprof::detail::RangeToken*>(range));
}
