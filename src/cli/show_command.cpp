#include <array>
#include <iostream>

#include "base/text/terminal.hpp"
#include "cli/command.hpp"
#include "kprof/format.hpp"

namespace kprof::cli {
namespace {

struct FilterFlag {
  const char* flag;
  const char* option;  // As KernelFilter::set names it.
  const char* placeholder;
  const char* help;
};

constexpr std::array filter_flags = {
    FilterFlag{"-k,--kernel,--kernel-name", "name", "NAME", "Only these kernels: whole names, or regex:E"},
    FilterFlag{"--exclude", "exclude", "NAME", "Not these kernels"},
    FilterFlag{"--name-base,--kernel-name-base", "name_base", "BASE",
               "The name to match: function (default), demangled or mangled"},
    FilterFlag{"--invocations", "invocations", "LIST",
               "The nth launches of each kernel, from 1: 3, 2-5, 10-"},
    FilterFlag{"--device", "device", "N", "Only launches on these GPUs"},
    FilterFlag{"--stream", "stream", "N", "Only launches on these streams"},
    FilterFlag{"--inside", "inside", "RANGE", "Only launches in a range with this name or path"},
    FilterFlag{"--min-grid-size", "min_grid_size", "N", "Only launches of at least N blocks"},
    FilterFlag{"--launch-skip-before-match", "skip_before_match", "N", "Skip N launches before matching"},
    FilterFlag{"-s,--launch-skip", "skip", "N", "Skip N matching launches"},
    FilterFlag{"-c,--launch-count", "count", "N", "Stop after N matching launches"},
    FilterFlag{"--count-per", "count_per", "SCOPE",
               "What to skip and count over: session (default), device or config"},
};

std::optional<KernelFilter> filter_from_flags(const Arguments& arguments) {
  std::optional<KernelFilter> filter;
  for (const auto& entry : filter_flags) {
    std::string_view flag = entry.flag;
    flag.remove_prefix(flag.find("--"));
    flag = flag.substr(0, flag.find(','));  // The second long name is Nsight Compute's.
    for (const auto& value : arguments.values(flag)) {
      if (!filter) filter.emplace();
      try {
        filter->set(entry.option, value);
      } catch (const Error& error) {
        throw Error(std::string(flag) + ": " + error.what());
      }
    }
  }
  return filter;
}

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
  for (const auto& entry : filter_flags)
    parameters.push_back({entry.flag, Takes::any_number, entry.help, entry.placeholder});
  return parameters;
}

const Registration show_command({"show",
                                 "Print a report with its sections and findings",
                                 show_parameters(),
                                 run_show,
                                 {"text", "table", "details", "markdown", "csv", "json", "html", "trace"}});

}  // namespace
}  // namespace kprof::cli
