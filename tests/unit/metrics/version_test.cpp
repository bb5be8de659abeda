#include <doctest/doctest.h>

#include <cstdlib>
#include <string>

#include "io/files.hpp"
#include "nvidia/cupti_search.hpp"
#include "nvidia/libraries.hpp"

// tests/versions/run sets the variable, so that a run on the wrong library cannot pass for another release's.
TEST_CASE("the CUPTI under test is the one that was asked for, with its own NVPERF" *
          doctest::skip(std::getenv("EXPECTED_CUPTI_VERSION") == nullptr)) {
  const char* expected = std::getenv("EXPECTED_CUPTI_VERSION");
  const int version = kprof::nvidia::cupti_version();
  CHECK(version >= 24);
  CHECK(std::to_string(version) == expected);
  CHECK(kprof::io::folder_of(kprof::nvidia::loaded_library("libnvperf_host").value_or("")) ==
        kprof::io::folder_of(kprof::nvidia::cupti_path()));
}
