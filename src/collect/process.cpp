#include "collect/process.hpp"

#include <pthread.h>

#include <cstdio>
#include <cstdlib>

#include "collect/listener.hpp"
#include "kprof/range.hpp"
#include "nvidia/lifetime.hpp"

// True at first, so that the first Range looks at the variables.
bool kprof::detail::listening = true;

namespace kprof::collect {
namespace {

std::atomic<bool> forked{false};
std::atomic<std::uint64_t> engine_generation{1};

struct Process {
  Captures captures;

  std::mutex publishing;
  std::shared_ptr<Engine> running;

  std::mutex lifecycle;  // guards the rest; held while a session starts or stops
  std::optional<nvidia::Subscriber> subscriber;
  std::shared_ptr<Engine> explicit_engine;
  std::shared_ptr<Engine> implicit_engine;
  bool implicit_was_suspended = false;
  std::atomic<bool> variables_were_read{false};
};

Process& process() {
  static auto* const only = new Process;
  return *only;
}

void publish(std::shared_ptr<Engine> engine) {
  const bool may_start = !process().variables_were_read;
  __atomic_store_n(&detail::listening, engine != nullptr || may_start, __ATOMIC_RELAXED);
  const std::lock_guard lock(process().publishing);
  process().running.swap(engine);
  ++engine_generation;
}

[[gnu::noinline]] void catch_up(ThreadState& thread) {
  std::unique_lock lock(process().publishing);
  std::shared_ptr<Engine> engine = process().running;
  thread.generation = engine_generation;
  lock.unlock();
  if (engine != thread.engine) thread.flight = {};  // its exit will never be heard
  thread.engine = std::move(engine);
}

void unsubscribe(Recorder& recorder) {
  try {
    if (process().subscriber) process().subscriber->unsubscribe();
  } catch (const nvidia::Trouble& trouble) {
    recorder.diagnose(trouble);
  }
  process().subscriber.reset();
  process().captures.end_all(nullptr);  // their ends would go unheard
}

void stop_at_exit() {
  if (forked) return;
  // A signal handler or a filter's predicate has called exit, and this thread holds locks that it will never
  // give back. That is a forked child's plight too.
  if (this_thread().busy || (this_thread().flight.track != nullptr && nvidia::fatal_error() == nullptr)) {
    forked = true;
    static_cast<void>(
        std::fputs("kprof: exit interrupted the session, so its output is incomplete\n", stderr));
    return;
  }
  const ScopedFlag busy(this_thread().busy, true);
  const std::lock_guard lock(process().lifecycle);
  process().variables_were_read = true;
  for (auto* slot : {&process().explicit_engine, &process().implicit_engine}) {
    const auto engine = std::move(*slot);
    if (!engine) continue;
    try {
      const bool is_implicit = slot == &process().implicit_engine;
      engine->suspend("the program exited while it was open");
      publish(nullptr);
      unsubscribe(engine->recorder());
      const auto path = engine->conclude(!is_implicit || !process().implicit_was_suspended);
      const std::string line = "kprof: wrote " + path.value_or("") + "\n";
      // Under application replay the file is only one of many, and `kprof replay` removes it.
      if (is_implicit && path && engine->settings().replay != Replay::application)
        static_cast<void>(std::fputs(line.c_str(), stderr));
    } catch (const std::exception& error) {
      print_diagnostic({"output_failed", error.what(), ""});
    }
  }
}

void run_engine(const std::shared_ptr<Engine>& engine) {
  static const bool watches_process = [] {
    pthread_atfork(nullptr, nullptr, [] {
      forked = true;
      detail::listening = false;
    });
    nvidia::set_exit_handler(stop_at_exit);
    return true;
  }();
  static_cast<void>(watches_process);

  std::optional<Diagnostic> trouble;
  try {
    if (const Diagnostic* fatal = nvidia::fatal_error()) throw nvidia::Trouble(*fatal);
    if (!process().subscriber) process().subscriber.emplace(listener());
  } catch (const nvidia::Trouble& refusal) {
    trouble = refusal.diagnostic();
  }
  engine->start(trouble);
  publish(engine);
}

// Hands the process back to the implicit session, or to nobody.
void retire_explicit() {
  const auto engine = std::move(process().explicit_engine);
  engine->suspend("the session ended while it was open");
  if (process().implicit_engine) return run_engine(process().implicit_engine);
  publish(nullptr);
  unsubscribe(engine->recorder());
}

}  // namespace

std::shared_ptr<Engine> start_session(Settings settings) {
  if (forked) return forked_engine(std::move(settings));
  const std::lock_guard lock(process().lifecycle);
  if (process().explicit_engine)
    throw Error("a kprof::Session is already running; stop it before starting another");
  auto engine = std::make_shared<Engine>(std::move(settings), process().captures);
  if (process().implicit_engine) {
    process().implicit_was_suspended = true;
    process().implicit_engine->suspend("an explicit session started while it was open");
  }
  process().explicit_engine = engine;
  try {
    run_engine(engine);
    engine->check_options();
    engine->throw_if_unmet();
  } catch (...) {
    retire_explicit();
    throw;
  }
  return engine;
}

void stop_session(const Engine& engine) {
  if (forked) return;
  const std::lock_guard lock(process().lifecycle);
  const auto stopping = process().explicit_engine;
  if (stopping.get() != &engine) return;
  retire_explicit();
  stopping->conclude(true);
}

void start_implicit_session() noexcept {
  if (forked || process().variables_were_read) return;
  try {
    const ScopedFlag busy(this_thread().busy, true);
    const std::lock_guard lock(process().lifecycle);
    if (process().variables_were_read || process().explicit_engine) return;
    try {
      if (implicit_session_wanted()) {
        process().implicit_engine = std::make_shared<Engine>(implicit_settings(), process().captures);
        process().implicit_engine->recorder().keep_nothing_in_memory();
        run_engine(process().implicit_engine);
      } else {
        for (const Diagnostic& slip : misspelt_variables()) print_diagnostic(slip);
      }
    } catch (const std::exception& error) {
      diagnose_quietly(nullptr, error);
      process().implicit_engine = nullptr;
    }
    process().variables_were_read = true;
    publish(process().implicit_engine);
  } catch (const std::exception& error) {
    diagnose_quietly(nullptr, error);
  }
}

const std::shared_ptr<Engine>& running_engine(ThreadState& thread) {
  if (thread.generation != engine_generation.load(std::memory_order_acquire)) catch_up(thread);
  return thread.engine;
}

std::shared_ptr<Engine> published_engine() {
  const std::lock_guard lock(process().publishing);
  return process().running;
}

Captures& captures() { return process().captures; }

[[gnu::noinline]] void diagnose_quietly(Engine* engine, const std::exception& error) noexcept {
  try {
    if (engine != nullptr) engine->recorder().diagnose(error);
    if (engine == nullptr) print_diagnostic(nvidia::diagnose(error));
  } catch (const std::exception&) {
    // Out of memory even for a message.
  }
}

bool is_forked() { return forked.load(std::memory_order_relaxed); }

std::shared_ptr<Engine> forked_engine(Settings settings) {
  static auto* const no_captures = new Captures;
  settings.output.reset();
  auto engine = std::make_shared<Engine>(std::move(settings), *no_captures);
  engine->start(Diagnostic{"forked",
                           "this process was forked from one that had used kprof, so it measures nothing",
                           "Start workers with spawn or exec, or fork before the first session."});
  return engine;
}

}  // namespace kprof::collect
