#pragma once

#include <optional>

#include "kprof/error.hpp"

// kprof as an NVTX tool. Each executable and library that holds NVTX looks at NVTX_INJECTION64_PATH once, at
// its own first NVTX call, and from then on calls the handlers of the library that the variable names.
namespace kprof::nvidia {

/// What the handlers call, on the program's thread. `session/` defines these. A domain is its name, which
/// lasts to the exit and has one address; the default domain is null.
namespace nvtx_events {

void push(const char* domain, const char* name) noexcept;
void pop(const char* domain) noexcept;
/// Returns what `end` will be given once, on any thread, or null if it need not be called.
void* start(const char* domain, const char* name) noexcept;
void end(void* range) noexcept;

}  // namespace nvtx_events

/// Points the variable at kprof, unless it is set.
/// Returns why NVTX ranges will not be heard, if they will not.
std::optional<Diagnostic> ask_for_nvtx_calls();

}  // namespace kprof::nvidia
