#include "core/call.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <set>

#include "core/machine.hpp"

namespace sim {
namespace {

constexpr size_t kMaxEvents = size_t{1} << 20U;
constexpr int kViolationStatus = 86;
constexpr int kBadSetupStatus = 87;

pthread_mutex_t state_mutex = PTHREAD_MUTEX_INITIALIZER;

struct Ledger {
  std::map<std::string, CallCounts> counts;
  std::deque<Event> events;
  bool recording = true;
  int log_file = -1;

  Ledger() {
    for (const std::string& entry : split_variable("KPROF_SIM_FAIL", ',')) {
      const size_t colon = entry.find(':');
      const uint64_t nth = colon == std::string::npos ? 0 : std::strtoull(&entry[colon + 1], nullptr, 10);
      if (nth == 0) bad_setup("KPROF_SIM_FAIL takes FUNCTION:NTH, counting from 1, not \"" + entry + "\"");
      counts[entry.substr(0, colon)].fail_at = nth;
    }
    const char* path = std::getenv("KPROF_SIM_LOG");
    if (path == nullptr || *path == '\0') return;
    log_file = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0644);
    if (log_file < 0)
      bad_setup(std::string("cannot open KPROF_SIM_LOG ") + path + ": " + std::strerror(errno));
  }
};

[[gnu::constructor]] void keep_the_lock_whole_across_fork() {
  pthread_atfork([] { pthread_mutex_lock(&state_mutex); }, [] { pthread_mutex_unlock(&state_mutex); },
                 [] {
                   note_fork();
                   pthread_mutex_unlock(&state_mutex);
                 });
}

std::string object_at(const void* address) {
  const Unlocked unlocked;  // dladdr takes the loader's lock, which a constructor that calls CUDA holds
  Dl_info info{};
  if (dladdr(address, &info) == 0 || info.dli_fname == nullptr) return "?";
  const char* slash = std::strrchr(info.dli_fname, '/');
  return slash != nullptr ? slash + 1 : info.dli_fname;
}

[[noreturn]] void end_process(const std::string& message, int status) {
  std::fflush(stdout);
  std::fputs(("kprof simulator: " + message + "\n").c_str(), stderr);
  _exit(status);
}

}  // namespace

Locked::Locked() { pthread_mutex_lock(&state_mutex); }
Locked::~Locked() { pthread_mutex_unlock(&state_mutex); }
Unlocked::Unlocked() { pthread_mutex_unlock(&state_mutex); }
Unlocked::~Unlocked() { pthread_mutex_lock(&state_mutex); }

Thread& this_thread() {
  static thread_local Thread thread{};
  return thread;
}

Call::Call(Function& function, const void* caller, bool is_runtime_api)
    : function_(function), outer_(this_thread().call) {
  Thread& thread = this_thread();
  const int log_file = immortal<Ledger>().log_file;
  const std::string object = log_file >= 0 ? object_at(caller) : std::string();
  if (function.counts == nullptr) {
    function.counts = &counts_of(function.name);
    function.per_thread_stream = contains(function.name, "_ptsz") || contains(function.name, "_ptds");
  }
  thread.call = this;
  event_.call = function.name;
  event_.direct = !is_runtime_api && !thread.in_runtime;
  event_.in_callback = thread.callback_domain != CUPTI_CB_DOMAIN_INVALID;

  CallCounts& counts = *function.counts;
  ++counts.all;
  if (event_.direct) ++counts.direct;
  must_fail_ = ++counts.ever == counts.fail_at;
  if (must_fail_) has_refused_a_call() = true;
  if (log_file < 0) return;
  const std::string line = std::string(function.name) + '\t' + std::to_string(counts.ever) +
                           (event_.direct ? "\tdirect\t" : "\truntime\t") + object +
                           (event_.in_callback ? "\tcallback" : "\t-") +
                           (must_fail_ ? "\tfailed\n" : "\t-\n");
  [[maybe_unused]] const ssize_t written = write(log_file, line.data(), line.size());
}

Call::~Call() {
  log_event();
  this_thread().call = outer_;
}

void Call::log_event() {
  if (logged_) return;
  logged_ = true;
  auto& ledger = immortal<Ledger>();
  if (!ledger.recording) return;
  if (ledger.events.size() == kMaxEvents) ledger.events.pop_front();
  ledger.events.push_back(event_);
}

CallCounts& counts_of(const std::string& function) { return immortal<Ledger>().counts[function]; }

void for_each_count(const std::function<void(const std::string&, CallCounts&)>& visit) {
  for (auto& [name, counts] : immortal<Ledger>().counts) visit(name, counts);
}

void for_each_event(const std::function<void(const Event&)>& visit) {
  for (const Event& event : immortal<Ledger>().events) visit(event);
}

void clear_events() { immortal<Ledger>().events.clear(); }
void record_events(bool on) { immortal<Ledger>().recording = on; }

void violation(const std::string& rule) {
  const Call* call = this_thread().call;
  const std::string name = call != nullptr ? std::string(call->function().name) + ": " : "";
  end_process("violation: " + name + rule, kViolationStatus);
}

void bad_setup(const std::string& problem) { end_process(problem, kBadSetupStatus); }

bool& has_refused_a_call() {
  static bool refused = false;
  return refused;
}

std::vector<std::string> split_variable(const char* name, char separator) {
  const char* value = std::getenv(name);
  std::string_view rest = value != nullptr ? value : "";
  std::vector<std::string> parts;
  while (!rest.empty()) {
    const size_t end = std::min(rest.find(separator), rest.size());
    if (end > 0) parts.emplace_back(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
  }
  return parts;
}

const char* intern(std::string_view text) {
  struct Texts : std::set<std::string> {};
  return immortal<Texts>().emplace(text).first->c_str();
}

}  // namespace sim
