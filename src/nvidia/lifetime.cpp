#include "nvidia/lifetime.hpp"

#include <atomic>
#include <chrono>
#include <cstdlib>
#include <memory>
#include <thread>
#include <utility>

// There are only atomics here, because `exit` may be called from a signal handler, and `fork` at any moment.
namespace kprof::nvidia {
namespace {

std::atomic<void (*)()> exit_handler{nullptr};
std::atomic<const Diagnostic*> first_fatal_error{nullptr};
std::atomic<bool> refusal_at_exit{false};

std::atomic<int> threads_setting_up{0};
std::atomic<int> threads_holding_back{0};
std::atomic<int> calls_in_progress{0};

thread_local int own_set_ups = 0;
thread_local int own_calls = 0;
thread_local bool holds_back = false;
thread_local bool is_exiting_thread = false;

// The thread that is waited for may itself be waiting for this one, so no wait is for good.
template <class Condition>
void wait_a_while_until(Condition done) {
  if (done()) return;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(10);
  while (!done() && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(std::chrono::microseconds(200));
}

}  // namespace

// If atexit runs out of memory, the journal still has every finished record.
void set_exit_handler(void (*handler)()) {
  exit_handler = handler;
  static_cast<void>(std::atexit(handler));
}

SetUp::SetUp() {
  if (own_set_ups++ != 0) return;
  bool is_counted = false;
  wait_a_while_until([&] {
    ++threads_setting_up;
    is_counted = holds_back || threads_holding_back == 0;
    if (!is_counted) --threads_setting_up;
    return is_counted;
  });
  if (!is_counted) ++threads_setting_up;
}

SetUp::~SetUp() {
  if (--own_set_ups != 0) return;
  if (const auto handler = exit_handler.load()) static_cast<void>(std::atexit(handler));
  --threads_setting_up;
}

void hold_back_set_ups() noexcept {
  if (std::exchange(holds_back, true)) return;
  ++threads_holding_back;
  wait_a_while_until([] { return threads_setting_up <= (own_set_ups != 0 ? 1 : 0); });
}

void allow_set_ups() noexcept {
  if (std::exchange(holds_back, false)) --threads_holding_back;
}

CallInProgress::CallInProgress() {
  ++own_calls;
  ++calls_in_progress;
}

CallInProgress::~CallInProgress() {
  --calls_in_progress;
  --own_calls;
}

void refuse_other_threads() noexcept {
  is_exiting_thread = true;
  refusal_at_exit = true;
  wait_a_while_until([] { return calls_in_progress <= own_calls; });
}

const Diagnostic* exit_refusal() {
  if (!refusal_at_exit || is_exiting_thread) return nullptr;
  static const auto* const exiting =
      new Diagnostic{"exiting", "the program is exiting, and CUPTI may be gone already",
                     "Join the threads that use kprof before the program exits."};
  return exiting;
}

void forget_other_threads() noexcept {
  threads_setting_up = own_set_ups != 0 ? 1 : 0;
  threads_holding_back = holds_back ? 1 : 0;
  calls_in_progress = own_calls;
}

void note_fatal_error(Diagnostic diagnostic) {
  auto kept = std::make_unique<const Diagnostic>(std::move(diagnostic));
  const Diagnostic* none = nullptr;
  if (first_fatal_error.compare_exchange_strong(none, kept.get())) static_cast<void>(kept.release());
}

const Diagnostic* fatal_error() { return first_fatal_error.load(); }

}  // namespace kprof::nvidia
