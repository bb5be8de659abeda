#include "kprof/session.hpp"

#include "base/keep_forever.hpp"
#include "collect/measure/measurer.hpp"
#include "io/standard_streams.hpp"
#include "nvidia/libraries.hpp"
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

  Report report(bool forget_records) {
    const base::ScopedFlag in_kprof(session::this_thread().in_kprof, true);
    const collect::HostCalls::Delay delay(usable_engine().host_calls());
    return usable_engine().report(forget_records);
  }
};

void detail::add_cupti_folder(const char* folder) { nvidia::add_cupti_folder(folder); }

Session::Session(const Options& options) : state_(std::make_unique<State>()) {
  const base::ScopedFlag in_kprof(session::this_thread().in_kprof, true);
  state_->settings = session::explicit_settings(options);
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
  const base::ScopedFlag in_kprof(session::this_thread().in_kprof, true);
  collect::Engine& engine = state_->usable_engine();
  engine.throw_if_unmet();
  session::open_nvtx_labels(session::this_thread());
  const Record record = collect::measure(engine, session::this_thread(), name, work, options.data());
  engine.throw_if_unmet();
  return Measurement(record);
}

Report Session::report() { return state_->report(false); }
Report Session::take_report() { return state_->report(true); }

void Session::stop() {
  const base::ScopedFlag in_kprof(session::this_thread().in_kprof, true);
  session::stop_session(*state_->engine);
}

}  // namespace kprof
