// All that a new file format takes: a reader, and its row for the table of importers.
#include <sstream>

#include "base/text/strings.hpp"
#include "import/importers.hpp"
#include "model/report_builder.hpp"
#include "support/errors.hpp"
#include "symbols/kernel_names.hpp"

namespace {

// "toy", and then a line for each launch: the kernel, and its time in each of two phases.
kprof::store::ParsedReport read_toy(kprof::io::Input& input) {
  using namespace kprof;
  model::ReportBuilder builder("toy");
  std::map<std::string, std::shared_ptr<const Kernel>> kernels;
  std::istringstream words(importers::read_whole(input).substr(3));
  std::string name;
  for (double load = 0, math = 0; words >> name >> load >> math;) {
    model::Subject subject;
    subject.kernel =
        kernels.try_emplace(name, std::make_shared<Kernel>(symbols::name_kernel(name))).first->second;
    model::Detail detail;
    detail.tables = {{"phases",
                      {{"phase", model::Table::Texts{"load", "\"math\""}},
                       {"order", model::Table::Integers{-1, 2}},
                       {"time", model::Table::Numbers{load, math}}}}};
    Record::Data record;
    record.detail = std::make_shared<model::Detail>(std::move(detail));
    builder.add_launch(std::move(record), std::move(subject), {{"kernel_time", load + math}});
  }
  return {std::move(builder.report), {}};
}

const kprof::importers::Importer toy_row{
    "toy", [](std::string_view start) { return kprof::text::starts_with(start, "toy\n"); }, read_toy};

std::string toy_as_json(std::string_view text) {
  auto table = kprof::importers::all_importers();
  table.insert(table.begin(), toy_row);
  kprof::io::Input input(text);
  std::ostringstream json;
  kprof::store::write_json(json, kprof::importers::read_any(input, table).report);
  return json.str();
}

}  // namespace

TEST_CASE("a new importer's report is saved and loaded whole, with its tool, its keys and its tables") {
  const auto report = kprof::Report::parse(toy_as_json("toy\nscale 1 2\nreduce 3 4\nscale 5 0.5\n"));
  CHECK(report.data().tool == "toy");
  REQUIRE(report.records().size() == 3);
  const kprof::Record& again = report.records()[2];
  CHECK(again["kernel_time"] == 5.5);
  CHECK(kprof::model::LaunchKey(again.data()).occurrence == 2);
  const auto& columns = again.data().detail->tables.at(0).columns;
  CHECK(std::get<kprof::model::Table::Texts>(columns.at(0).cells)[1] == "\"math\"");
  CHECK(std::get<kprof::model::Table::Integers>(columns.at(1).cells)[0] == -1);
  CHECK(std::get<kprof::model::Table::Numbers>(columns.at(2).cells)[1] == 0.5);
}

TEST_CASE("a table with a short column, or a column of no known type, is refused by name") {
  const auto with = [](const std::string& from, const std::string& to) {
    std::string json = toy_as_json("toy\nscale 1 2\n");
    return json.replace(json.find(from), from.size(), to);
  };
  CHECK_ERROR(kprof::Report::parse(with("[-1,2]", "[-1]")), "\"phase\" and \"order\" differ in length");
  CHECK_ERROR(kprof::Report::parse(with("integers", "dates")), "order");
}
