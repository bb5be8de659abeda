#include <iostream>

#include "cli/command.hpp"
#include "kprof/format.hpp"

namespace kprof::cli {
namespace {

int run_merge(const Arguments& arguments) {
  std::vector<Report> reports;
  for (const auto& path : arguments.values("FILE")) reports.push_back(Report::load(path));
  const Report merged = Report::merge(reports);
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
