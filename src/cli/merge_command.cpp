#include <algorithm>
#include <filesystem>
#include <iostream>
#include <set>

#include "cli/command.hpp"
#include "kprof/format.hpp"
#include "text/strings.hpp"

namespace kprof::cli {
namespace {

// What the files of one job have in common, since their ranks and process ids are digits.
std::string name_without_digits(const std::filesystem::path& path) {
  std::string name = path.filename();
  name.erase(std::remove_if(name.begin(), name.end(), text::is_digit), name.end());
  return name;
}

// A rank that died has only its journal, which `out-*.json` does not match.
std::set<std::filesystem::path> journals_left_out(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::set<fs::path> given;
  std::set<std::pair<fs::path, std::string>> families;
  for (const auto& path : paths) {
    const fs::path file = fs::absolute(path).lexically_normal();
    given.insert(file);
    families.emplace(file.parent_path(), name_without_digits(file) + ".journal");
  }
  std::set<fs::path> journals;
  for (const auto& [folder, family] : families) {
    std::error_code unlisted;
    for (const auto& entry : fs::directory_iterator(folder, unlisted)) {
      const fs::path& file = entry.path();
      const bool is_given = given.count(file) != 0 || given.count(folder / file.stem()) != 0;
      if (!is_given && name_without_digits(file) == family) journals.insert(file);
    }
  }
  return journals;
}

int run_merge(const Arguments& arguments) {
  std::vector<Report> reports;
  for (const auto& path : arguments.values("FILE")) reports.push_back(Report::load(path));
  const Report merged = Report::merge(reports);
  for (const auto& journal : journals_left_out(arguments.values("FILE"))) {
    std::cerr << "kprof: " << text::quote(journal.filename().string())
              << " is not merged: its process died or is still running. Name it too, for what it finished\n";
  }
  if (const auto output = arguments.find("--output")) {
    merged.save(*output);
  } else {
    write(std::cout, merged, parse_format(arguments.format));
  }
  return exit_success;
}

const Registration merge_command({"merge",
                                  "Join the reports of a job's processes into one",
                                  {{"FILE", Takes::one_or_more, "The report of each rank"},
                                   {"-o,--output", Takes::optional,
                                    "Save the JSON here instead of printing it", "PATH"}},
                                  run_merge,
                                  {"json", "text", "table", "markdown", "csv", "html", "trace"}});

}  // namespace
}  // namespace kprof::cli
