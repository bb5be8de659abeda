#include <doctest/doctest.h>

#include "../compare/made_reports.hpp"
#include "kprof/json.hpp"

namespace {

kprof::Report gemm_in_a_step() {
  auto data = std::make_shared<kprof::Report::Data>(
      made::report({made::kernel("_Z4copyv", made::count(1)),
                    made::kernel("_Z4gemmPf", {{"kernel_time", {3, 1, 2}}}).inside("step").grid(8),
                    made::range("step", made::count(7)).label({"n", "\"4\""})})
          .data());
  auto step = std::make_shared<kprof::Record::Data>(data->records[2].data());
  auto detail = std::make_shared<kprof::model::Detail>();
  detail->launches = 3;
  detail->kernels = {{data->records[1].launch()->kernel, {}, {}, 2},
                     {data->records[0].launch()->kernel, {}, {}, 1}};
  step->detail = detail;
  data->records[2] = kprof::Record(step);
  return kprof::Report(data);
}

}  // namespace

TEST_CASE("a record converts to nlohmann::json, with its kernels' names in place") {
  const kprof::Report report = gemm_in_a_step();
  const nlohmann::json launch = report.records()[1];
  CHECK(launch.at("name") == "gemm");
  CHECK(launch.at("values").at("kernel_time") == 2);
  CHECK(launch.at("samples").at("kernel_time") == nlohmann::json{3, 1, 2});
  CHECK(launch.at("launch").at("kernel").at("mangled") == "_Z4gemmPf");

  const nlohmann::ordered_json range = kprof::Measurement(report.records()[2]);
  CHECK(range.at("labels").at("n") == "\"4\"");
  CHECK(range.at("kernels").at(0).at("kernel").at("function") == "gemm");
  CHECK(range.at("kernels").at(1).at("kernel").at("function") == "copy");

  const nlohmann::json all = report.records();
  CHECK(all.at(1) == launch);
}

TEST_CASE("a report converts to nlohmann::json, and reads back although its keys are sorted") {
  const nlohmann::json json = gemm_in_a_step();
  CHECK(json.at("format") == "kprof");
  CHECK(json.at("records").size() == 3);
  const kprof::Report again = kprof::Report::parse(json.dump());
  CHECK(again.at("step")["instructions"] == 7);
  CHECK(again.at("step/gemm").launch()->kernel->mangled == "_Z4gemmPf");
}
