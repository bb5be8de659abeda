// Nsight Compute's syntax for --nvtx-include.
#include "select/nvtx_expression.hpp"

#include <doctest/doctest.h>

#include "support/errors.hpp"

using namespace kprof;

namespace {

bool nvtx_matches(const char* expression, const Path& path, const Path& domains = {}) {
  select::Matcher matcher;
  std::vector<select::NvtxFacts> facts;
  for (const std::string& domain : domains) facts.push_back({domain});
  return select::NvtxExpression(expression).matches(path, facts, matcher);
}

}  // namespace

TEST_CASE("an NVTX expression describes the ranges around a launch") {
  const Path path{"A", "B", "C", "D"};
  for (const char* matching : {"A", "D,B", "B/", "B/C", "[A", "[A/B", "D]", "C/D]", "A/*/D", "A/*/B", "A/+/C",
                               "[A/+/+/D]", "regex:^[AB]$/C"})
    CHECK_MESSAGE(nvtx_matches(matching, path), matching);
  for (const char* other :
       {"E", "A,E", "a/", "A/C", "C/B", "[B", "C]", "A/+/B", "A/+/D", "[A/D]", "regex:E/"})
    CHECK_MESSAGE(!nvtx_matches(other, path), other);
  CHECK_FALSE(nvtx_matches("A/", {}));
}

TEST_CASE("an NVTX expression sees the stack of one domain") {
  const Path path{"step", "Sum", "attn"};
  const Path domains{"", "CCCL", ""};
  CHECK(nvtx_matches("step/attn", path, domains));
  CHECK(nvtx_matches("CCCL@[Sum]", path, domains));
  CHECK(nvtx_matches("regex:CC.L@S.m/", path, domains));
  CHECK_FALSE(nvtx_matches("Sum/", path, domains));
  CHECK_FALSE(nvtx_matches("CCCL@step/", path, domains));
}

TEST_CASE("a backslash lets a name hold the signs of an NVTX expression") {
  CHECK(nvtx_matches(R"(a\/b\@c/)", {"a/b@c"}));
  CHECK(nvtx_matches(R"(x\[0\])", {"x[0]", "inner"}));
  CHECK_FALSE(nvtx_matches(R"(\*/)", {"any"}));
  CHECK(nvtx_matches("aten::add, op_id = 7/", {"aten::add, op_id = 7"}));
}

TEST_CASE("an NVTX expression with no name or a bad regex is refused") {
  for (const char* bad : {"", "/", "D@", "[]"})
    CHECK_ERROR(select::NvtxExpression(bad), "lacks a range's name");
  CHECK_ERROR(select::NvtxExpression("regex:(a/"), "(a");
}
