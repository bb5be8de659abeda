#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <iostream>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "base/text/terminal.hpp"
#include "cli/command.hpp"
#include "kprof/error.hpp"
#include "kprof/version.h"

namespace kprof::cli {
namespace {

void declare_parameter(CLI::App& app, const Parameter& parameter) {
  if (parameter.takes == Takes::nothing) {
    CLI::Option* flag = app.add_flag(parameter.name)->description(parameter.help);
    if (parameter.help.empty()) flag->group("");
    return;
  }
  CLI::Option* option = app.add_option(parameter.name)->description(parameter.help);
  if (!option->get_positional())
    option->option_text(parameter.placeholder.empty() ? "VALUE" : parameter.placeholder);
  option->required(parameter.takes == Takes::required || parameter.takes == Takes::one_or_more);
  if (parameter.takes == Takes::any_number || parameter.takes == Takes::one_or_more) {
    option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option->get_positional()) option->expected(1, -1)->allow_extra_args();
  }
}

void declare_command(CLI::App& app, const Command& command) {
  CLI::App& subcommand = *app.add_subcommand(command.name, command.help);
  for (const auto& parameter : command.parameters) declare_parameter(subcommand, parameter);
  const auto help = text::join(command.formats, ", ") + " (default: " + command.formats.front() + ")";
  declare_parameter(subcommand, {"--format", Takes::optional, help, "FORMAT"});
}

Arguments arguments_of(const CLI::App& subcommand, const Command& command) {
  Arguments arguments;
  for (const CLI::Option* option : subcommand.get_options()) {
    if (option->count() > 0) arguments.given[option->get_name()] = option->results();
  }
  const auto format = arguments.find("--format").value_or(command.formats.front());
  arguments.format = command.formats[text::read_choice("--format", format, command.formats)];
  return arguments;
}

// CLI11 reads `[a,b]` as two values, but what follows `--` must reach a program exactly as it was typed.
void restore_verbatim_tail(Arguments& arguments, const Command& command,
                           const std::vector<std::string>& words) {
  const auto dashes = std::find(words.begin(), words.end(), "--");
  if (dashes == words.end() || std::next(dashes) == words.end()) return;
  for (const auto& parameter : command.parameters) {
    const auto given = arguments.given.find(parameter.name);
    const bool is_list = parameter.takes == Takes::any_number || parameter.takes == Takes::one_or_more;
    if (!is_list || parameter.name[0] == '-' || given == arguments.given.end()) continue;
    if (given->second.front() == *std::next(dashes)) given->second.assign(std::next(dashes), words.end());
  }
}

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const auto& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  const auto hint = text::did_you_mean(name, names);
  throw Error("unknown command " + text::quote(name) +
              (hint.empty() ? "; the commands are " + text::join(names, ", ") : hint));
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Reads, explains and compares kprof's GPU counter reports.", "kprof");
  app.set_version_flag("--version", "kprof " KPROF_VERSION);
  app.require_subcommand(1);
  if (argc < 2 || argv[1][0] == '-') {
    for (const auto& command : commands()) declare_command(app, command);
  } else {
    declare_command(app, command_named(argv[1]));
  }
  if (argc < 2) {
    std::cerr << app.help();
    return exit_bad_input;
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    const std::string name = argv[1][0] == '-' ? "" : argv[1] + std::string(" ");
    throw Error(error.what() + ("; see `kprof " + name + "--help`"));
  }
  const CLI::App& subcommand = *app.get_subcommands().front();
  const Command& command = command_named(subcommand.get_name());
  Arguments arguments = arguments_of(subcommand, command);
  restore_verbatim_tail(arguments, command, {argv, argv + argc});
  return command.run(arguments);
}

}  // namespace
}  // namespace kprof::cli

int main(int argc, char** argv) {
  try {
    const int status = kprof::cli::parse_and_run(argc, argv);
    if (!std::cout.flush()) throw kprof::Error("cannot write to standard output; is the disk full?");
    return status;
  } catch (const std::exception& error) {
    std::cerr << "kprof: " << kprof::text::printable_lines(error.what()) << '\n';
    return kprof::cli::exit_bad_input;
  }
}
