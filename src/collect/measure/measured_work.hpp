#pragma once

#include <functional>

#include "base/scope_exit.hpp"
#include "collect/engine/engine.hpp"

namespace kprof::collect {

/// The program's code that a measurement runs, and how often it has run. Its exceptions pass through.
class MeasuredWork {
 public:
  /// The arguments must outlive it. `setup` may be empty.
  MeasuredWork(Thread& thread, const std::function<void()>& setup, const std::function<void()>& work)
      : thread_(thread), setup_(setup), work_(work) {}

  void run_setup() {
    if (setup_) call(setup_);
  }
  void run() {
    ++runs_;
    call(work_);
  }
  /// Runs the setup and the work where no collector sees them.
  void run_unmeasured() {
    const base::ScopedFlag muted(thread_.muted, true);
    run_setup();
    run();
  }

  /// Calls other code of the program's in the same way.
  void call_unmeasured(const std::function<void()>& callback) {
    const base::ScopedFlag muted(thread_.muted, true);
    call(callback);
  }

  /// Device memory has been put back as it was before every run so far.
  void note_undone() { runs_undone_ = runs_; }
  [[nodiscard]] bool has_taken_effect() const { return runs_ != runs_undone_; }
  [[nodiscard]] int runs() const { return runs_; }
  /// Whether an exception came from the program's code, and not from kprof.
  [[nodiscard]] bool has_thrown() const { return in_programs_code_; }

 private:
  void call(const std::function<void()>& callback) {
    const base::ScopedFlag outside_kprof(thread_.in_kprof, false);
    in_programs_code_ = true;  // stays set if it throws
    callback();
    in_programs_code_ = false;
  }

  Thread& thread_;
  const std::function<void()>& setup_;
  const std::function<void()>& work_;
  int runs_ = 0;
  int runs_undone_ = 0;
  bool in_programs_code_ = false;
};

}  // namespace kprof::collect
