#include "nvidia/lifetime.hpp"

#include <atomic>
#include <cstdlib>
#include <memory>

namespace kprof::nvidia {
namespace {

std::atomic<void (*)()> exit_handler{nullptr};
std::atomic<unsigned> uses_seen{0};  // one bit for each FirstUse
std::atomic<const Diagnostic*> first_fatal_error{nullptr};

}  // namespace

// If atexit runs out of memory, the journal still has every finished record.
void set_exit_handler(void (*handler)()) {
  exit_handler = handler;
  static_cast<void>(std::atexit(handler));
}

void renew_exit_handler(FirstUse use) {
  const unsigned bit = 1U << static_cast<unsigned>(use);
  if ((uses_seen.load(std::memory_order_relaxed) & bit) != 0 || (uses_seen.fetch_or(bit) & bit) != 0) return;
  if (const auto handler = exit_handler.load()) static_cast<void>(std::atexit(handler));
}

void note_fatal_error(Diagnostic diagnostic) {
  auto kept = std::make_unique<const Diagnostic>(std::move(diagnostic));
  const Diagnostic* none = nullptr;
  if (first_fatal_error.compare_exchange_strong(none, kept.get())) static_cast<void>(kept.release());
}

const Diagnostic* fatal_error() { return first_fatal_error.load(); }

}  // namespace kprof::nvidia
