#pragma once

#include <doctest/doctest.h>

#include <string>

#include "kprof/error.hpp"

/// The message of the kprof::Error that `action` throws, or "nothing was thrown".
template <class Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const kprof::Error& error) {
    return error.what();
  }
  return "nothing was thrown";
}

#define CHECK_CONTAINS(whole, part)                                                                   \
  do {                                                                                                \
    const std::string searched_text(whole); /* NOLINT(performance-unnecessary-copy-initialization) */ \
    const std::string sought_text(part);                                                              \
    CHECK_MESSAGE(searched_text.find(sought_text) != std::string::npos, searched_text, " lacks ",     \
                  sought_text);                                                                       \
  } while (false)

#define CHECK_ERROR(expression, part) CHECK_CONTAINS(error_of([&] { static_cast<void>(expression); }), part)
