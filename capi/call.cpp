#include "call.hpp"

#include <cxxabi.h>

#include <array>
#include <initializer_list>
#include <new>

#include "base/text/strings.hpp"
#include "kprof/error.hpp"
#include "kprof/version.h"

namespace kprof::capi {
namespace {

// Not std::strings: they must take a message when memory has run out, and still be there inside `atexit`.
thread_local std::array<char, 8192> last_error{};
thread_local std::array<char, 64> last_error_code{};

template <std::size_t size>
void store_text(std::array<char, size>& place, std::initializer_list<std::string_view> parts) {
  std::size_t length = 0;
  for (const auto part : parts) length += part.copy(&place[length], size - 1 - length);
  place[length] = '\0';
}

kprof_result fail(kprof_result result, std::string_view code,
                  std::initializer_list<std::string_view> message) {
  store_text(last_error_code, {code});
  store_text(last_error, message);
  return result;
}

}  // namespace

kprof_result Call::guard(const void* body, bool (*invoke)(const void*)) const {
  try {
    if (first_null_ >= 0) {
      const auto name = text::split(names_, ',').at(static_cast<std::size_t>(first_null_));
      return fail(KPROF_ERROR_ARGUMENT, "bad_argument", {function_, ": `", name, "` is null"});
    }
    return invoke(body) ? KPROF_SUCCESS : KPROF_ABSENT;
  } catch (const Error& error) {
    return fail(KPROF_ERROR, error.code(), {error.what()});
  } catch (const BadArgument& error) {
    return fail(KPROF_ERROR_ARGUMENT, "bad_argument", {function_, ": ", error.what()});
  } catch (const Aborted& error) {
    return fail(KPROF_ERROR_ABORTED, "aborted", {function_, ": ", error.what()});
  } catch (const std::bad_alloc&) {
    return fail(KPROF_ERROR_NO_MEMORY, "out_of_memory", {function_, ": out of memory"});
  } catch (const std::exception& error) {
    return fail(KPROF_ERROR_INTERNAL, "internal_error", {function_, ": ", error.what()});
#ifdef __GLIBCXX__
  } catch (const abi::__forced_unwind&) {
    // pthread_exit in a callback, which is how Python ends its daemon threads. Swallowing it aborts.
    throw;
#endif
  } catch (...) {
    return fail(KPROF_ERROR_INTERNAL, "internal_error",
                {function_, ": a callback threw something that is no std::exception"});
  }
}

}  // namespace kprof::capi

const char* kprof_last_error() { return kprof::capi::last_error.data(); }

const char* kprof_last_error_code() { return kprof::capi::last_error_code.data(); }

const char* kprof_version() { return KPROF_VERSION; }
