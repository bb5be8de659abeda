// What every call into the simulator goes through: the lock, counting, logging and injected failures.
#pragma once

#include <cupti_callbacks.h>

#include <array>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "simulator/control_abi.h"

namespace sim {

struct Context;
class Call;

/// One lock guards all state. It is let go around everything that calls out.
struct Locked {
  Locked();
  ~Locked();
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
};

struct Unlocked {
  Unlocked();
  ~Unlocked();
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
};

/// State that outlives static destructors, since programs call CUDA from theirs.
template <class State>
State& immortal() {
  static auto* const state = new State;
  return *state;
}

/// Trivially destructible for the same reason.
struct Thread {
  std::array<Context*, 64> contexts;
  size_t context_depth;
  Call* call;
  bool in_runtime;
  uint32_t correlation_id;
  CUpti_CallbackDomain callback_domain;  ///< Invalid outside a callback.
  bool in_enter_callback;
  bool in_module_callback;
  bool launch_escapes_tracing;
  const Context* destroying;
};
Thread& this_thread();
inline bool in_callback() { return this_thread().callback_domain != CUPTI_CB_DOMAIN_INVALID; }

struct CallCounts {
  uint64_t all = 0, direct = 0;  ///< Since the last reset.
  uint64_t ever = 0, fail_at = 0;
};

/// An exported function. Each has one, as a static.
struct Function {
  const char* name = nullptr;
  uint32_t callback_id = 0;
  unsigned traits = 0;
  CallCounts* counts = nullptr;
  bool per_thread_stream = false;
};

struct Event {
  const char* call = "";
  const char* kind = "call";
  const char* symbol = nullptr;  ///< Stands for `detail` in launches, which must not allocate.
  std::string detail;
  bool direct = false, in_callback = false, waits = false, measured = false;
  int device = -1;
  uint32_t stream = 0;
};

/// One call in progress. It holds the lock.
class Call {
 public:
  Call(Function& function, const void* caller, bool is_runtime_api = false);
  ~Call();
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  const Function& function() const { return function_; }
  bool must_fail() const { return must_fail_; }
  Event& event() { return event_; }

  /// Puts the event in the log now instead of at the end of the call.
  void log_event();

 private:
  Locked lock_;
  Function& function_;
  Call* outer_;
  Event event_;
  bool must_fail_ = false, logged_ = false;
};

inline Event& this_event() { return this_thread().call->event(); }

CallCounts& counts_of(const std::string& function);
void for_each_count(const std::function<void(const std::string&, CallCounts&)>& visit);
void for_each_event(const std::function<void(const Event&)>& visit);
void clear_events();
void record_events(bool on);

/// Ends the process with status 86, naming the call in progress.
[[noreturn]] void violation(const std::string& rule);

/// Ends the process with status 87: the simulator itself was set up wrongly.
[[noreturn]] void bad_setup(const std::string& problem);

/// Whether the simulator has made a call fail. What state that leaves on hardware is unknown, so from then on
/// no order of unwinding can be called wrong.
bool& has_refused_a_call();

/// The non-empty parts of an environment variable.
std::vector<std::string> split_variable(const char* name, char separator);

/// A copy that lives as long as the process.
const char* intern(std::string_view text);

inline bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

}  // namespace sim
