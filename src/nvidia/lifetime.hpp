#pragma once

#include <cstdint>

#include "kprof/error.hpp"

// CUPTI can end before the program does in two ways: its exit handlers run, or it meets a fatal error.
namespace kprof::nvidia {

/// The moments at which CUDA, CUPTI or NVPERF may register an exit handler that destroys its own state.
enum class FirstUse : std::uint8_t {
  context,
  profiler_initialised,
  host_object,
  evaluation,
  combiner,
  checkpoint,
  range_profiler_started,
  range_profiler_decoded,
  tracing_enabled,
  tracing_flushed,
  sampler_started,
  sampler_decoded,
};

/// Registers `handler` with atexit now, and again at each first use. It must be harmless to run it many
/// times.
void set_exit_handler(void (*handler)());
/// Call it after every such use. Exit handlers run in reverse order, so only a handler that is registered
/// after NVIDIA's runs while NVIDIA's state still exists.
void renew_exit_handler(FirstUse use);

/// After a fatal error CUPTI finalises itself. Its objects are gone, and no callback comes any more, not even
/// the exit of a call whose entry was heard. From then on every checked call to CUPTI throws Trouble instead.
void note_fatal_error(Diagnostic diagnostic);
/// Null unless there has been one.
const Diagnostic* fatal_error();

}  // namespace kprof::nvidia
