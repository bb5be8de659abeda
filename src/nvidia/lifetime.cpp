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

using Clock = std::chrono::steady_clock;

std::atomic<void (*)(int)> exit_handler{nullptr};
std::atomic<const Diagnostic*> first_fatal_error{nullptr};
std::atomic<bool> refusal_at_exit{false};

std::atomic<int> threads_setting_up{0};
std::atomic<int> threads_holding_back{0};
std::atomic<Clock::time_point> held_back_until{};
std::atomic<int> calls_in_progress{0};

thread_local int own_set_ups = 0;
thread_local int own_calls = 0;
thread_local bool holds_back = false;
thread_local bool is_exiting_thread = false;

// The thread that is waited for may itself be waiting for this one, so no wait is for good.
template <class Condition>
void wait_a_while_until(Condition done, std::chrono::seconds patience = std::chrono::seconds(10)) {
  if (done()) return;
  const auto deadline = Clock::now() + patience;
  while (!done() && Clock::now() < deadline) std::this_thread::sleep_for(std::chrono::microseconds(200));
}

// If on_exit runs out of memory, the journal still has every finished record.
void register_exit_handler() {
  if (exit_handler.load() != nullptr)
    on_exit([](int status, void*) { exit_handler.load()(status); }, nullptr);
}

}  // namespace

void set_exit_handler(void (*handler)(int status)) {
  exit_handler = handler;
  register_exit_handler();
}

SetUp::SetUp() {
  if (own_set_ups++ != 0) return;
  bool is_counted = false;
  wait_a_while_until([&] {
    ++threads_setting_up;
    is_counted = holds_back || threads_holding_back == 0 || Clock::now() > held_back_until.load();
    if (!is_counted) --threads_setting_up;
    return is_counted;
  });
  if (!is_counted) ++threads_setting_up;
}

SetUp::~SetUp() {
  if (--own_set_ups != 0) return;
  register_exit_handler();
  --threads_setting_up;
}

void hold_back_set_ups() noexcept {
  if (std::exchange(holds_back, true)) return;
  held_back_until = Clock::time_point::max();
  ++threads_holding_back;
  wait_a_while_until([] { return threads_setting_up <= (own_set_ups != 0 ? 1 : 0); });
  held_back_until = Clock::now() + std::chrono::seconds(1);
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

void refuse_other_threads(std::chrono::seconds patience) noexcept {
  is_exiting_thread = true;
  refusal_at_exit = true;
  wait_a_while_until([] { return calls_in_progress <= own_calls; }, patience);
}

const Diagnostic* exit_refusal() {
  if (!refusal_at_exit || is_exiting_thread) return nullptr;
  static const auto* const exiting =
      new Diagnostic{"exiting", "the program is exiting, and CUPTI may be gone already",
                     "Join the threads that use kprof before the program exits."};
  return exiting;
}

bool forget_other_threads() noexcept {
  const int own_count = own_set_ups != 0 ? 1 : 0;
  const bool was_setting_up = threads_setting_up.exchange(own_count) != own_count;
  threads_holding_back = holds_back ? 1 : 0;
  return calls_in_progress.exchange(own_calls) != own_calls || was_setting_up;
}

void note_fatal_error(Diagnostic diagnostic) {
  auto kept = std::make_unique<const Diagnostic>(std::move(diagnostic));
  const Diagnostic* none = nullptr;
  if (first_fatal_error.compare_exchange_strong(none, kept.get())) static_cast<void>(kept.release());
}

const Diagnostic* fatal_error() { return first_fatal_error.load(); }

}  // namespace kprof::nvidia
