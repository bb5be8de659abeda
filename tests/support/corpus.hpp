#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <string>

// Measurements from real GPUs, read in place from the folder that KPROF_CORPUS names.
namespace corpus {

inline bool present() { return std::getenv("KPROF_CORPUS") != nullptr; }

inline std::string path(const std::string& file) {
  const char* folder = std::getenv("KPROF_CORPUS");
  REQUIRE_MESSAGE(folder != nullptr, "KPROF_CORPUS is not set");
  return folder + ("/" + file);
}

}  // namespace corpus

// Without the corpus such a test is reported as skipped, except in CI, where it fails.
#define CORPUS_TEST_CASE(name) \
  TEST_CASE(name* doctest::skip(!corpus::present() && std::getenv("CI") == nullptr))
