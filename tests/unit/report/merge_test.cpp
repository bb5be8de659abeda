#include "sample.hpp"
#include "store/launcher.hpp"

using namespace sample;

namespace {

Report of_rank(std::optional<int> rank, const std::string& name,
               const std::function<void(Report::Data&)>& change = {}) {
  auto data = std::make_shared<Report::Data>();
  data->run.rank = rank;
  data->devices.emplace_back().name = "GPU of " + name;
  auto one = range({name});
  one.device = 0;
  data->records.push_back(record(one));
  if (change) change(*data);
  return Report(data);
}

}  // namespace

TEST_CASE("merged records are in rank order, with new ids and their own devices") {
  const Report merged =
      Report::parse(json_of(Report::merge({of_rank(2, "c"), of_rank({}, "b"), of_rank(0, "a")})));
  CHECK(names(merged) == "a b c");
  CHECK_FALSE(merged.run().rank);
  for (int i = 0; i < 3; ++i) {
    const Record& one = merged.records().at(i);
    CHECK(one.id() == i);
    CHECK(one.rank() == i);
    CHECK(merged.data().device_of(one.data())->name == "GPU of " + one.name());
  }
}

TEST_CASE("a merged report can be merged again") {
  const Report merged = Report::merge({Report::merge({of_rank(0, "a"), of_rank(2, "c")}), of_rank(1, "b")});
  CHECK(merged.at("c").rank() == 2);
  CHECK(merged.at("b").rank() == 1);
}

TEST_CASE("what only some ranks have is marked as theirs") {
  const Report first = of_rank(0, "a", [](Report::Data& data) {
    data.run.labels = {{"job", 7}, {"shard", "x"}};
    data.diagnostics = {{"all", "everywhere", ""}};
  });
  const Report second = of_rank(1, "b", [](Report::Data& data) {
    data.run.labels = {{"job", 7}, {"shard", "y"}};
    data.run.complete = false;
    data.diagnostics = {{"all", "everywhere", ""}, {"one", "only here", ""}};
    data.curves.push_back({"sm_activity", 0, {}, {}});
  });
  const Report merged = Report::merge({first, second});
  CHECK(merged.run().labels == Labels{{"job", 7}});
  CHECK(merged.at("b").labels() == Labels{{"shard", "y"}});
  CHECK_FALSE(merged.run().complete);
  CHECK(merged.curves().at(0).rank == 1);
  REQUIRE(merged.diagnostics().size() == 2);
  CHECK(merged.diagnostics()[0].message == "everywhere");
  CHECK(merged.diagnostics()[1].message == "rank 1: only here");
}

TEST_CASE("reports that are not of one job do not merge") {
  CHECK_ERROR(Report::merge({of_rank(0, "a"), of_rank(1, "b"), of_rank(1, "c")}),
              "reports 2 and 3 both hold rank 1");
  const Report timeline = of_rank(1, "b", [](Report::Data& data) { data.run.mode = Mode::timeline; });
  CHECK_ERROR(Report::merge({of_rank(0, "a"), timeline}),
              "rank 0 ran in ranges mode and rank 1 in timeline mode");
  CHECK_ERROR(Report::merge({}), "no reports");
}

TEST_CASE("a job is complete only once every rank is merged") {
  const auto of_three = [](int rank) {
    return of_rank(rank, "r", [&](Report::Data& data) {
      data.processes = {store::describe_this_process(data.run)};
      data.processes[0].job_size = 3;
    });
  };
  const Report part = Report::parse(json_of(Report::merge({of_three(0), of_three(1)})));
  CHECK_FALSE(part.run().complete);
  CHECK_CONTAINS(part.diagnostics().at(0).message, "no report of rank 2");
  const Report whole = Report::merge({part, of_three(2)});
  CHECK(whole.run().complete);
  CHECK(whole.diagnostics().empty());
  CHECK_CONTAINS(Report::merge({of_rank(INT32_MAX, "a")}).diagnostics().at(0).message,
                 "7, and 2147483639 more");
}

TEST_CASE("two processes of one rank merge, each with its own device, but one process does not merge twice") {
  const auto of_process = [](int id, int rank, const std::string& name) {
    return of_rank(rank, name, [&](Report::Data& data) {
      data.processes = {store::describe_this_process(data.run)};
      data.processes[0].id = id;
    });
  };
  const Report merged =
      Report::merge({of_process(11, 0, "worker"), of_process(10, 0, "a"), of_process(20, 1, "b")});
  CHECK(names(merged) == "a b worker");
  CHECK(merged.at("worker").rank() == 2);
  CHECK(merged.at("worker").labels() == Labels{{"launcher_rank", 0}});
  CHECK(merged.data().device_of(merged.at("worker").data())->name == "GPU of worker");
  CHECK(merged.run().complete);
  CHECK_ERROR(Report::merge({of_process(10, 0, "a"), of_process(11, 0, "b"), of_process(11, 0, "b")}),
              "reports 2 and 3 both hold rank 0");
}
