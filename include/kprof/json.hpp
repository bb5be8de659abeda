#pragma once

// Records and reports as nlohmann::json or nlohmann::ordered_json:
//
//   nlohmann::json j = session.measure("gemm", launch);
//   results["profile"] = session.report();

#include <nlohmann/json.hpp>
#include <string>
#include <utility>

#include "kprof/budget.hpp"
#include "kprof/kprof.hpp"

namespace kprof {

/// What Report::save would write. `Report::parse(json.dump())` reads it back.
template <class Json>
void to_json(Json& json, const Report& report) {
  json = Json::parse(to_string(report, Format::json));
}

/// The record as it stands in a report's `records`. There is no list of kernels to refer to, so each `kernel`
/// is an object with the kernel's names, where a report has a position in that list.
template <class Json>
void to_json(Json& json, const Record& record) {
  Json report = Json::parse(detail::report_json_of(record));
  json = std::move(report.at("records").front());
  const auto name_kernel = [&](Json& holder) {
    const auto kernel = holder.find("kernel");
    if (kernel != holder.end()) *kernel = report.at("kernels").at(kernel->template get<std::size_t>());
  };
  if (json.contains("launch")) name_kernel(json["launch"]);
  if (json.contains("kernels")) {
    for (Json& counted : json["kernels"]) name_kernel(counted);
  }
}

}  // namespace kprof
