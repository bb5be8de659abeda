#pragma once

#include <doctest/doctest.h>

#include <fstream>
#include <iterator>
#include <memory>
#include <string>

#include "analyze/source/source_tables.hpp"
#include "base/text/strings.hpp"
#include "symbols/cubin/cubin.hpp"

// The cubins that tests/cubins/CMakeLists.txt builds.
namespace test_cubins {

inline std::string read_file(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  REQUIRE_MESSAGE(file.good(), "cannot read ", path);
  return {std::istreambuf_iterator<char>(file), {}};
}

inline std::string bytes_of(const std::string& name) {
  return read_file(KPROF_TEST_CUBINS "/" + name + ".cubin");
}

inline kprof::symbols::Cubin parse(const std::string& bytes) {
  return kprof::symbols::Cubin(std::make_shared<std::string>(bytes));
}

inline kprof::symbols::Cubin load(const std::string& name) { return parse(bytes_of(name)); }

/// `lines.cu:11`, for the line of the two source files that ends in the comment `// word`.
inline std::string marked(const std::string& word) {
  for (const std::string name : {"lines.cu", "inlined.cuh"}) {
    std::ifstream file("tests/cubins/" + name);
    int number = 1;
    for (std::string line; std::getline(file, line); ++number) {
      if (kprof::text::ends_with(line, "// " + word)) return name + ":" + std::to_string(number);
    }
  }
  FAIL("no line is marked ", word);
  return "";
}

/// One sample of `wait` on each instruction of a function.
inline kprof::analyze::SourceProfile sample_everywhere(const kprof::symbols::Cubin& cubin,
                                                       const std::string& symbol) {
  const auto* function = cubin.find(symbol);
  REQUIRE(function != nullptr);
  kprof::analyze::SourceProfile profile;
  for (std::uint64_t offset = 0; offset < function->code.size(); offset += kprof::symbols::instruction_bytes)
    profile[{symbol, offset}].stalls["wait"] = 1;
  return profile;
}

}  // namespace test_cubins
