#include "model/lent_records.hpp"

#include <pthread.h>

#include <cstdint>
#include <map>
#include <optional>
#include <utility>

namespace kprof::model {
namespace {

// By the address of the call and of its stack frame.
using LentRecords = std::map<std::pair<std::uintptr_t, std::uintptr_t>, std::shared_ptr<const Record::Data>>;

// Not a thread_local, which would be destroyed before the exit handlers that still read records. Null if the
// process has used up its thread-specific keys.
LentRecords* lent_on_this_thread() {
  static const auto key = []() -> std::optional<pthread_key_t> {
    pthread_key_t made{};
    const auto release = [](void* lent) { delete static_cast<LentRecords*>(lent); };
    return pthread_key_create(&made, release) == 0 ? std::optional(made) : std::nullopt;
  }();
  if (!key) return nullptr;
  if (void* lent = pthread_getspecific(*key)) return static_cast<LentRecords*>(lent);
  auto lent = std::make_unique<LentRecords>();
  return pthread_setspecific(*key, lent.get()) == 0 ? lent.release() : nullptr;
}

}  // namespace

const Record::Data& lend(const std::shared_ptr<const Record::Data>& record, const void* call,
                         const void* frame) {
  if (LentRecords* lent = lent_on_this_thread()) {
    (*lent)[{reinterpret_cast<std::uintptr_t>(call), reinterpret_cast<std::uintptr_t>(frame)}] = record;
  }
  return *record;
}

}  // namespace kprof::model
