#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstring>
#include <optional>

#include "nvidia/libraries.hpp"
#include "nvidia/lifetime.hpp"
#include "nvidia/trouble.hpp"

// How this folder calls NVIDIA's libraries. The types come from NVIDIA's headers, the addresses from dlsym.
//
//   auto params = KPROF_PARAMS(CUpti_RangeProfiler_Start_Params, pRangeProfilerObject);
//   KPROF_CUPTI(cuptiRangeProfilerStart)(&params);       // throws Trouble unless it succeeds
//   KPROF_CUPTI(cuptiRangeProfilerStart).raw(&params);   // returns the result
namespace kprof::nvidia {

/// A parameter struct with room after it. NVIDIA adds fields to these structs, and CUPTI 13.1 and later clear
/// some of the new fields even when `structSize` says that the caller's struct ends before them.
template <class Params>
struct Padded : Params {
  static constexpr std::size_t room_size = 128;
  std::array<unsigned char, room_size> room;
};

template <class Params>
inline constexpr bool is_padded = false;
template <class Params>
inline constexpr bool is_padded<Padded<Params>> = true;

/// Whether an argument points to a parameter struct that has no room after it.
template <class Argument, class = std::size_t>
inline constexpr bool lacks_room = false;
template <class Params>
inline constexpr bool lacks_room<Params*, decltype(Params::structSize)> = !is_padded<Params>;

/// Why a library may not be called any more, or null.
inline const Diagnostic* refusal_of(Api api) {
  if (api == Api::driver) return nullptr;
  return api == Api::cupti && fatal_error() != nullptr ? fatal_error() : exit_refusal();
}

template <class Function>
struct Entry;

template <class Result, class... Parameters>
struct Entry<Result(Parameters...)> {
  Result (*address)(Parameters...);
  Api api;
  const char* name;
  /// A call is a SetUp until one has succeeded, or a few have failed.
  mutable std::atomic<int> set_ups_left{3};

  template <class... Arguments>
  void operator()(Arguments... arguments) const {
    check(raw(arguments...));
  }
  /// Returns the result. A call that `refusal_of` forbids is not made, and fails.
  template <class... Arguments>
  Result raw(Arguments... arguments) const {
    static_assert(!(lacks_room<Arguments> || ...), "Keep what KPROF_PARAMS gives in an auto or a Padded.");
    if (api == Api::driver) return address(arguments...);
    std::optional<SetUp> set_up;
    if (set_ups_left.load(std::memory_order_acquire) > 0) set_up.emplace();
    const CallInProgress call;
    if (refusal_of(api) != nullptr) return static_cast<Result>(1);
    const Result result = address(arguments...);
    if (set_up) set_ups_left = result == 0 ? 0 : set_ups_left - 1;
    return result;
  }
  void check(int result) const {
    if (result == 0) return;
    if (const Diagnostic* refusal = refusal_of(api)) throw Trouble(*refusal);
    throw call_failed(api, name, result);
  }
};

template <class Params, std::size_t size>
Padded<Params> sized_params() {
  static_assert(sizeof(Params) - size <= Padded<Params>::room_size / 2,
                "In these headers the struct has grown into half of the room. Make the room larger.");
  Padded<Params> params;
  std::memset(&params, 0, sizeof params);  // unlike `{}`, this also clears the padding after the last field
  params.structSize = size;
  return params;
}

}  // namespace kprof::nvidia

// cuda.h maps names such as cuMemAlloc to their current symbol with macros, which expand on the way here.
#define KPROF_ENTRY(library, api, function)                                                 \
  ([]() -> const auto& {                                                                    \
    static const ::kprof::nvidia::Entry<decltype(function)> entry{                          \
        reinterpret_cast<decltype(&(function))>(                                            \
            ::kprof::nvidia::require_symbol(::kprof::nvidia::Library::library, #function)), \
        ::kprof::nvidia::Api::api, #function};                                              \
    return entry;                                                                           \
  }())

#define KPROF_DRIVER(function) KPROF_ENTRY(driver, driver, function)
#define KPROF_CUPTI(function) KPROF_ENTRY(cupti, cupti, function)
#define KPROF_NVPERF(function) KPROF_ENTRY(nvperf, nvperf, function)
#define KPROF_CHECKPOINT(function) KPROF_ENTRY(checkpoint, cupti, function)

// A zeroed parameter struct whose size ends at `last`, the last field that it had in CUDA 12.6. An older
// library refuses a newer size, and a newer library takes the older one, so NVIDIA's _STRUCT_SIZE macros are
// not used. Keep the result in an `auto` or a Padded<Type>: a copy in a plain Type has no room after it.
#define KPROF_PARAMS(Type, last) \
  ::kprof::nvidia::sized_params<Type, offsetof(Type, last) + sizeof(decltype(Type::last))>()
