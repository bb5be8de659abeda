#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

// Measurements from real GPUs, read in place from the folder that KPROF_CORPUS names.
namespace corpus {

inline bool present() { return std::getenv("KPROF_CORPUS") != nullptr; }

inline std::string path(const std::string& file) {
  const char* folder = std::getenv("KPROF_CORPUS");
  REQUIRE_MESSAGE(folder != nullptr, "KPROF_CORPUS is not set");
  return folder + ("/" + file);
}

inline std::vector<std::uint8_t> counter_image(const std::string& name) {
  std::ifstream file(path("counter-images/" + name + ".counterdata"), std::ios::binary);
  REQUIRE(file.good());
  return {std::istreambuf_iterator<char>(file), {}};
}

}  // namespace corpus

// Without the corpus such a test is reported as skipped, except in CI, where it fails.
#define CORPUS_TEST_CASE(name) \
  TEST_CASE((name)*doctest::skip(!corpus::present() && std::getenv("CI") == nullptr))
