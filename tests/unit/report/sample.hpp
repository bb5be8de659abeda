#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "store/json.hpp"
#include "support/errors.hpp"

namespace sample {

using namespace kprof;

inline constexpr const char* version_1 = "tests/report/version_1.json";

inline Record::Data range(Path path, const std::vector<std::pair<std::string, double>>& values = {},
                          Labels labels = {}) {
  auto subject = std::make_shared<model::Subject>();
  subject->name = path.back();
  subject->path = std::move(path);
  subject->labels = std::move(labels);
  Record::Data record;
  record.subject = std::move(subject);
  record.values = model::Values(values);
  return record;
}

inline Record::Data launch(const std::string& function) {
  auto subject = std::make_shared<model::Subject>();
  subject->name = function;
  subject->kernel = std::make_shared<Kernel>(Kernel{"_" + function, function + "()", function});
  Record::Data record;
  record.kind = Kind::kernel;
  record.subject = std::move(subject);
  return record;
}

inline Record record(Record::Data data) { return Record(std::make_shared<Record::Data>(std::move(data))); }

inline Report report_of(std::vector<Record::Data> records, Run run = {}) {
  auto data = std::make_shared<Report::Data>();
  data->run = std::move(run);
  for (auto& one : records) {
    one.id = data->records.size();
    data->records.push_back(record(std::move(one)));
  }
  return Report(std::move(data));
}

inline std::string json_of(const Report& report) {
  std::ostringstream out;
  store::write_json(out, report.data());
  return out.str();
}

/// A report's text with these members after its format and version.
inline std::string with_members(const std::string& members) {
  return R"({"format":"kprof","version":1,)" + members + "}";
}

/// The records' names, joined by spaces.
inline std::string names(const Report& report) {
  std::string all;
  for (const auto& one : report.records()) all += (all.empty() ? "" : " ") + one.name();
  return all;
}

inline std::string read_file(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  return text.str();
}

/// Removed with all that it holds.
struct Folder {
  Folder() { REQUIRE(mkdtemp(path.data()) != nullptr); }
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
  }
  std::string operator/(const std::string& name) const { return path + "/" + name; }
  [[nodiscard]] std::ptrdiff_t files() const {
    return std::distance(std::filesystem::directory_iterator(path), {});
  }

  std::string path = std::filesystem::temp_directory_path() / "kprof-test-XXXXXX";
};

/// Sets an environment variable for a scope.
struct Variable {
  Variable(const char* variable, const std::string& value) : name(variable) {
    setenv(name, value.c_str(), 1);
  }
  ~Variable() { unsetenv(name); }

  const char* name;
};

}  // namespace sample
