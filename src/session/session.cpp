#include "kprof/session.hpp"

#include "base/keep_forever.hpp"
#include "collect/measure/measurer.hpp"
#include "collect/measure/sweeper.hpp"
#include "io/standard_streams.hpp"
#include "nvidia/libraries.hpp"
#include "nvidia/lifetime.hpp"
#include "session/nvtx_in.hpp"
#include "session/process.hpp"
#include "session/read_settings.hpp"

namespace kprof {

struct Session::State {
  collect::Settings settings;
  std::shared_ptr<collect::Engine> engine;
  bool made_in_child = session::is_inert();

  collect::Engine& usable_engine() {
    if (session::is_inert() && !std::exchange(made_in_child, true)) {
      base::keep_forever(new auto(std::move(engine)));
      engine = session::inert_engine(settings);
    }
    return *engine;
  }

  template <class Measure>
  auto run_measurement(Measure measure) {
    session::ThreadState& thread = session::this_thread();
    const base::ScopedFlag in_kprof(thread.in_kprof, true);
    collect::Engine& usable = usable_engine();
    usable.throw_if_unmet();
    session::open_nvtx_labels(thread);
    auto result = measure(usable, thread);
    usable.throw_if_unmet();
    return result;
  }

  Report report(bool forget_records) {
    const base::ScopedFlag in_kprof(session::this_thread().in_kprof, true);
    const collect::HostCalls::Delay delay(usable_engine().host_calls());
    return usable_engine().report(forget_records);
  }
};

void detail::add_cupti_folder(const char* folder) { nvidia::add_cupti_folder(folder); }

Session::Session(const Options& options) : state_(std::make_unique<State>()) {
  const base::ScopedFlag in_kprof(session::this_thread().in_kprof, true);
  {
    // Checking metric names loads CUPTI, and a child forked meanwhile could never finish that.
    const nvidia::CallInProgress checking;
    state_->settings = session::explicit_settings(options);
  }
  state_->engine = session::start_session(state_->settings);
}

Session::~Session() {
  if (session::is_inert()) {
    base::keep_forever(state_.release());
    return;
  }
  const base::ScopedFlag in_kprof(session::this_thread().in_kprof, true);
  try {
    stop();
  } catch (const std::exception& error) {
    io::print_diagnostic({"output_failed", error.what(), ""});
  }
  // Threads and open ranges may hold the engine for a while yet, but need not hold its records.
  state_->engine->recorder().forget_records();
  state_.reset();
}

Measurement Session::measure(std::string_view name, const std::function<void()>& work,
                             const MeasureOptions& options) {
  if (!work) throw Error("Session::measure was given no work to call");
  return Measurement(state_->run_measurement([&](collect::Engine& engine, collect::Thread& thread) {
    return collect::measure(engine, thread, name, work, options.data());
  }));
}

Sweep Session::sweep(std::string_view name, const Axes& axes, const std::function<void(const Point&)>& work,
                     const SweepOptions& options) {
  if (!work) throw Error("Session::sweep was given no work to call");
  return state_->run_measurement([&](collect::Engine& engine, collect::Thread& thread) {
    return collect::sweep(engine, thread, name, axes, work, options.data());
  });
}

Report Session::report() { return state_->report(false); }
Report Session::take_report() { return state_->report(true); }

void Session::stop() {
  const base::ScopedFlag in_kprof(session::this_thread().in_kprof, true);
  session::stop_session(*state_->engine);
}

}  // namespace kprof
