// Tables of the whole run, through the journal, several sessions and a merge.
#include "sessions.hpp"

using namespace sample;

namespace {

model::Table calls_named(const model::Table::Texts& names) { return {"calls", {{"name", names}}}; }

}  // namespace

TEST_CASE("a table's rows add up over batches and over the sessions that share a file") {
  const Folder folder;
  const std::string path = folder / "r.json";
  for (const char* session : {"a", "b"}) {
    Output output(path, head_of());
    output.add(calls_named({session}));
    output.add(calls_named({"\"</x>"}));
    output.commit();
  }
  CHECK(Report::load(path).table("calls").texts("name") == model::Table::Texts{"a", "\"</x>", "b", "\"</x>"});
}

TEST_CASE("a table's rows survive a crash") {
  const Folder folder;
  const std::string path = folder / "r.json";
  in_child([&] {
    Output output(path, head_of());
    output.add(calls_named({"a", "b"}));
    static_cast<void>(raise(SIGKILL));
  });
  CHECK(Report::load(path).table("calls").rows() == 2);
}

TEST_CASE("a merged table says which rank each row is from") {
  std::vector<Report> reports;
  for (const int rank : {1, 0}) {
    auto data = std::make_shared<Report::Data>();
    data->run.rank = rank;
    data->tables.push_back(calls_named({std::to_string(rank)}));
    reports.emplace_back(data);
  }
  const Table merged = Report::parse(json_of(Report::merge(reports))).table("calls");
  CHECK(merged.texts("name") == model::Table::Texts{"0", "1"});
  CHECK(merged.integers("rank") == model::Table::Integers{0, 1});
}
