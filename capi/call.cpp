#include "call.hpp"

#include <cxxabi.h>

#include <array>
#include <initializer_list>
#include <new>

#include "kprof/error.hpp"
#include "kprof/version.h"
#include "text/strings.hpp"

namespace kprof::capi {
namespace {

// Not a std::string: it must take a message when memory has run out, and still be there inside `atexit`.
thread_local std::array<char, 8192> last_error{};

kprof_result fail(kprof_result result, std::initializer_list<std::string_view> message) {
  std::size_t length = 0;
  for (const auto part : message) length += part.copy(&last_error[length], last_error.size() - 1 - length);
  last_error[length] = '\0';
  return result;
}

}  // namespace

kprof_result Call::guard(const void* body, bool (*invoke)(const void*)) const {
  try {
    if (first_null_ >= 0) {
      const auto name = text::split(names_, ',').at(static_cast<std::size_t>(first_null_));
      return fail(KPROF_ERROR_ARGUMENT, {function_, ": `", name, "` is null"});
    }
    return invoke(body) ? KPROF_SUCCESS : KPROF_ABSENT;
  } catch (const Error& error) {
    return fail(KPROF_ERROR, {error.what()});
  } catch (const BadArgument& error) {
    return fail(KPROF_ERROR_ARGUMENT, {function_, ": ", error.what()});
  } catch (const Aborted& error) {
    return fail(KPROF_ERROR_ABORTED, {function_, ": ", error.what()});
  } catch (const std::bad_alloc&) {
    return fail(KPROF_ERROR_NO_MEMORY, {function_, ": out of memory"});
  } catch (const std::exception& error) {
    return fail(KPROF_ERROR_INTERNAL, {function_, ": ", error.what()});
#ifdef __GLIBCXX__
  } catch (const abi::__forced_unwind&) {
    // pthread_exit in a callback, which is how Python ends its daemon threads. Swallowing it aborts.
    throw;
#endif
  } catch (...) {
    return fail(KPROF_ERROR_INTERNAL, {function_, ": a callback threw something that is no std::exception"});
  }
}

}  // namespace kprof::capi

const char* kprof_last_error() { return kprof::capi::last_error.data(); }

const char* kprof_version() { return KPROF_VERSION; }
