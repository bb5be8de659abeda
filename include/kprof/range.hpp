#pragma once

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <string_view>

#include "kprof/export.h"
#include "kprof/labels.hpp"

namespace kprof {
namespace detail {

struct RangeToken;

// False only when no session runs and none is waiting to start from the environment.
KPROF_API extern bool listening;
inline bool is_listening() noexcept {
  return __builtin_expect(__atomic_load_n(&listening, __ATOMIC_RELAXED), 0);
}

KPROF_API RangeToken* open_range(std::string_view name, const Label* labels, std::size_t count) noexcept;
// For the C API's kprof_range_begin_in_task and kprof_range_id.
KPROF_API RangeToken* open_task_range(std::uint64_t parent, std::string_view name, const Label* labels,
                                      std::size_t count) noexcept;
KPROF_API std::uint64_t range_id(const RangeToken* token) noexcept;
KPROF_API void close_range(RangeToken* token) noexcept;

}  // namespace detail

/// Measures the GPU work launched between its construction and its end. With no session it tests one flag.
class Range {
 public:
  [[nodiscard]] explicit Range(std::string_view name) noexcept : Range(name, nullptr, 0) {}
  [[nodiscard]] Range(std::string_view name, std::initializer_list<Label> labels) noexcept
      : Range(name, labels.begin(), labels.size()) {}
  [[nodiscard]] Range(std::string_view name, const Labels& labels) noexcept
      : Range(name, labels.data(), labels.size()) {}
  ~Range() { end(); }

  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;

  /// Ends the range before its scope does. Ranges may end in any order and on any thread.
  void end() noexcept {
    if (token_ != nullptr) detail::close_range(token_);
    token_ = nullptr;
  }

 private:
  Range(std::string_view name, const Label* labels, std::size_t count) noexcept
      : token_(detail::is_listening() ? detail::open_range(name, labels, count) : nullptr) {}

  detail::RangeToken* token_;
};

}  // namespace kprof

#define KPROF_DETAIL_PASTE(a, b) a##b
#define KPROF_DETAIL_NAME(line) KPROF_DETAIL_PASTE(kprof_range_, line)

/// A range that lasts to the end of the enclosing scope. Defining KPROF_DISABLE compiles it out.
#ifdef KPROF_DISABLE
#define KPROF_RANGE(...) static_cast<void>(0)
#else
#define KPROF_RANGE(...) const ::kprof::Range KPROF_DETAIL_NAME(__LINE__)(__VA_ARGS__)
#endif
