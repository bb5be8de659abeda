#include "render/record_tree.hpp"

#include <doctest/doctest.h>

#include "support/sample_record.hpp"

namespace {

kprof::Record placed_record(kprof::Kind kind, const kprof::Path& path, kprof::Span span, int rank = -1) {
  kprof::model::Subject subject;
  subject.path = path;
  auto record = sample_record(kind, {}, subject);
  record.span = span;
  record.rank = rank;
  return kprof::Record(std::make_shared<kprof::Record::Data>(record));
}

// Each row as its position among the records, behind one dot for each level.
std::string tree_outline(const std::vector<kprof::Record>& records) {
  std::string outline;
  for (const auto& row : kprof::render::tree_order(records)) {
    outline += std::string(row.depth, '.') + std::to_string(row.record - records.data()) + " ";
  }
  return outline;
}

}  // namespace

TEST_CASE("traced launches go to the entry of the range that they ran in") {
  using kprof::Kind;
  CHECK(tree_outline({placed_record(Kind::kernel, {"step"}, {0, 10}),
                      placed_record(Kind::kernel, {"step"}, {10, 20}),
                      placed_record(Kind::range, {"step"}, {0, 10}),
                      placed_record(Kind::range, {"step"}, {10, 20})}) == "2 .0 3 .1 ");
}

TEST_CASE("a range holds nothing of another rank") {
  using kprof::Kind;
  CHECK(tree_outline({placed_record(Kind::kernel, {"step"}, {0, 10}, 0),
                      placed_record(Kind::range, {"step"}, {0, 10}, 1)}) == "0 1 ");
}
