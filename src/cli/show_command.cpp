#include <iostream>

#include "base/text/terminal.hpp"
#include "cli/command.hpp"
#include "cli/option_flags.hpp"
#include "kprof/format.hpp"

namespace kprof::cli {
namespace {

int run_show(const Arguments& arguments) {
  const auto filter = filter_from_flags(arguments);
  const std::string file = arguments.value("FILE");
  Report report = Report::load(file == "-" ? "/dev/stdin" : file);
  if (filter) report = report.select(*filter);
  const Format format = parse_format(arguments.format);
  // These two formats have no place for diagnostics, and an empty table must not go unexplained.
  if (format == Format::csv || format == Format::trace) {
    for (const auto& diagnostic : report.diagnostics()) {
      std::cerr << "kprof: " << text::printable(diagnostic.message + " [" + diagnostic.code + "]") << '\n';
      if (!diagnostic.fix.empty()) std::cerr << "kprof: " << text::printable(diagnostic.fix) << '\n';
    }
  }
  write(std::cout, report, format);
  return exit_success;
}

std::vector<Parameter> show_parameters() {
  std::vector<Parameter> parameters = {
      {"FILE", Takes::required,
       "A report, the journal of a run that died, or a CSV export of Nsight Compute; - for stdin"}};
  for (const OptionFlag& flag : option_flags()) {
    if (flag.is_for_kernels()) flag.declare_in(parameters);
  }
  return parameters;
}

const Registration show_command({"show",
                                 "Print a report with its sections and findings",
                                 show_parameters(),
                                 run_show,
                                 {"text", "table", "details", "markdown", "csv", "json", "html", "trace"}});

}  // namespace
}  // namespace kprof::cli
