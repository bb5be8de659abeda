// How a CUPTI, NVPERF or checkpoint function is defined.
#pragma once

#include "core/call.hpp"
#include "core/nvidia.hpp"

/// Opens the body of an exported function: counts and logs the call, and returns `failure` if it is to fail.
#define SIM_ENTER(failure)                             \
  static sim::Function called{__func__};               \
  sim::Call call(called, __builtin_return_address(0)); \
  if (call.must_fail()) return failure

// NOLINTBEGIN(bugprone-macro-parentheses)
/// Exports a function that takes a params struct, and checks the struct's head. A body over `p` follows.
#define SIM_PARAMS_API(Result, failure, name, Params, oldest_size) \
  static Result do_##name(Params& p);                              \
  extern "C" Result name(Params* pParams) {                        \
    SIM_ENTER(failure);                                            \
    sim::check_params(pParams, Params##_STRUCT_SIZE, oldest_size); \
    return do_##name(*pParams);                                    \
  }                                                                \
  static Result do_##name([[maybe_unused]] Params& p)

/// Hands a call on to NVIDIA. It is weak, so that a function written by hand takes its place.
#define SIM_FORWARD(find, failure, name)                   \
  extern "C" [[gnu::weak]] int name(void* params) {        \
    SIM_ENTER(failure);                                    \
    return sim::call_nvidia(find(#name), failure, params); \
  }
// NOLINTEND(bugprone-macro-parentheses)
