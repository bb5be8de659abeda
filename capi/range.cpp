#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

// A kprof_range is the token that a kprof::Range holds, so a range costs no allocation of its own.

kprof_range* kprof_range_begin(const char* name) {
  if (name == nullptr) KPROF_NEEDS(name).run([] {});
  if (name == nullptr || !kprof::detail::is_listening()) return nullptr;
  return reinterpret_cast<kprof_range*>(kprof::detail::open_range(name, nullptr, 0));
}

kprof_range* kprof_range_begin_with_labels(const char* name, const kprof_label* labels, size_t count) {
  kprof::detail::RangeToken* token = nullptr;
  KPROF_NEEDS(name).run([&] {
    for (std::size_t i = 0; i < count; ++i) {
      if (labels == nullptr || labels[i].key == nullptr || labels[i].value == nullptr) {
        throw BadArgument("`labels[" + std::to_string(i) + "]`, its key or its value is null");
      }
    }
    if (!kprof::detail::is_listening()) return;
    kprof::Labels copies;
    for (std::size_t i = 0; i < count; ++i) copies.emplace_back(labels[i].key, labels[i].value);
    token = kprof::detail::open_range(name, copies.data(), copies.size());
  });
  return reinterpret_cast<kprof_range*>(token);
}

void kprof_range_end(kprof_range* range) {
  if (range != nullptr) kprof::detail::close_range(reinterpret_cast<kprof::detail::RangeToken*>(range));
}
