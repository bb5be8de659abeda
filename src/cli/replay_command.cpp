#include <dlfcn.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <exception>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <utility>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "cli/command.hpp"
#include "kprof/kprof.hpp"

namespace kprof::cli {
namespace {

namespace fs = std::filesystem;

class ScratchFolder {
 public:
  ScratchFolder() {
    std::string name = text::variable("TMPDIR").value_or("/tmp") + "/kprof-replay-XXXXXX";
    if (mkdtemp(name.data()) == nullptr) throw Error("cannot make " + name + ": " + std::strerror(errno));
    path_ = fs::absolute(name);
  }
  ~ScratchFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;

  [[nodiscard]] fs::path operator/(const char* name) const { return path_ / name; }

 private:
  fs::path path_;
};

std::vector<std::string> files_ending_in(const fs::path& folder, std::string_view extension) {
  std::vector<std::string> files;
  std::error_code missing;
  for (const auto& entry : fs::directory_iterator(folder, missing)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

using Passes = std::vector<std::uint64_t>;

// A hash of each state file.
Passes saved_passes(const fs::path& folder) {
  Passes passes;
  for (const std::string& path : files_ending_in(folder, ".passes")) {
    std::ifstream file(path, std::ios::binary);
    passes.push_back(text::stable_hash(std::string(std::istreambuf_iterator<char>(file), {})));
  }
  return passes;
}

// So that a program that does not link kprof is measured too. It lies beside the library that this command
// uses.
void preload_kprof() {
  Dl_info library{};
  if (dladdr(reinterpret_cast<void*>(&parse_format), &library) == 0) return;
  const fs::path preloaded = fs::absolute(library.dli_fname).parent_path() / "libkprof_auto.so";
  const auto others = text::variable("LD_PRELOAD");
  if (fs::exists(preloaded))
    setenv("LD_PRELOAD", (others.value_or("") + (others ? ":" : "") + preloaded.string()).c_str(), 1);
}

// How the program failed, if it did. Its output goes to stderr, since stdout is for the report.
std::optional<std::string> run_program(std::vector<std::string> command) {
  std::vector<char*> arguments;
  arguments.reserve(command.size() + 1);
  for (std::string& word : command) arguments.push_back(word.data());
  arguments.push_back(nullptr);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw Error("cannot run " + text::quote(command[0]) + ": " + std::strerror(error));

  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (WIFSIGNALED(status)) return "died of signal " + std::to_string(WTERMSIG(status));
  if (WEXITSTATUS(status) != 0) return "exited with status " + std::to_string(WEXITSTATUS(status));
  return std::nullopt;
}

// A launcher may use CUDA too, and leave a report with nothing in it.
std::optional<Report> gather_reports(const fs::path& folder) {
  std::vector<Report> reports;
  std::optional<Report> empty;
  for (const std::string& file : files_ending_in(folder, ".json")) {
    const Report report = Report::load(file);
    if (report.records().empty()) empty = report;
    if (!report.records().empty()) reports.push_back(report);
  }
  if (reports.empty()) return empty;
  return reports.size() == 1 ? reports[0] : Report::merge(reports);
}

// The program's chip is not known yet, but a name that no chip has is better refused before it runs.
void check_on_some_chip(const MetricSet& metrics) {
  std::string refusal;
  for (const std::string& chip : list_chips()) {
    try {
      static_cast<void>(metrics.plan(chip));
      return;
    } catch (const Error& error) {
      refusal = error.what();
    }
  }
  throw Error(refusal);
}

int run_replay(const Arguments& arguments) {
  const auto asked_metrics =
      arguments.has("--metrics") ? arguments.find("--metrics") : text::variable("KPROF_METRICS");
  const std::string metrics = asked_metrics.value_or("basic");
  const auto output = arguments.has("--output") ? arguments.find("--output") : text::variable("KPROF_OUTPUT");
  check_on_some_chip(MetricSet(metrics));

  if (const auto mode = text::variable("KPROF_MODE"); mode && text::lower(text::trim(*mode)) != "ranges") {
    std::cerr << "kprof: replay ignores KPROF_MODE, because it works only in ranges mode [unused_option]\n";
  }

  const ScratchFolder scratch;
  setenv("KPROF_MODE", "ranges", 1);
  setenv("KPROF_METRICS", metrics.c_str(), 1);
  setenv("KPROF_REPLAY", "application", 1);
  setenv("KPROF_REPLAY_STATE", (scratch / "state").c_str(), 1);
  setenv("KPROF_OUTPUT", (scratch / "reports" / "%p.json").c_str(), 1);
  // A session of the program's own remarks on the variables that it ignores, but the user did not set these.
  const std::string unasked = "KPROF_MODE,KPROF_REPLAY,KPROF_REPLAY_STATE,KPROF_OUTPUT";
  setenv("KPROF_SET_BY_COMMAND", (asked_metrics ? unasked : unasked + ",KPROF_METRICS").c_str(), 1);
  preload_kprof();

  // A run leaves its passes in the state folder, and the last one empties it. One that adds none cannot go
  // on, and its report says why.
  Passes before;
  for (int run = 1;; ++run) {
    fs::remove_all(scratch / "reports");
    std::cerr << "kprof: run " << run << '\n';
    if (const auto failure = run_program(arguments.values("COMMAND"))) {
      std::cerr << "kprof: the program " << *failure << " in run " << run << ", so there is no report\n";
      return exit_failed_check;
    }
    const Passes after = saved_passes(scratch / "state");
    if (after.empty() || std::exchange(before, after) == after) break;
  }

  const auto report = gather_reports(scratch / "reports");
  if (!report) {
    std::cerr << "kprof: the program left no report here. If it sets Options::output, the report is there; "
                 "if it is "
                 "static or setuid, link it with kprof::auto\n";
    return exit_failed_check;
  }
  // A path that cannot be written must not cost all the runs.
  std::exception_ptr unsaved;
  try {
    if (output) report->save(*output);
  } catch (const Error&) {
    unsaved = std::current_exception();
  }
  write(std::cout, *report, parse_format(arguments.format));
  if (unsaved) std::rethrow_exception(unsaved);
  const auto& records = report->records();
  const auto is_whole = [](const Record& record) {
    return record.status() == Status::ok || record.status() == Status::empty;
  };
  return !records.empty() && std::all_of(records.begin(), records.end(), is_whole) ? exit_success
                                                                                   : exit_failed_check;
}

const Registration replay_command(
    {"replay",
     "Run a program once per pass, to get a large metric set for ranges that run once",
     {{"--metrics", Takes::optional, "Sets and metrics, between commas (default: basic)", "NAMES"},
      {"-o,--output", Takes::optional, "Also save the report here", "FILE"},
      {"COMMAND", Takes::one_or_more, "The program and its arguments, after --"}},
     run_replay,
     {"text", "table", "markdown", "csv", "json"}});

}  // namespace
}  // namespace kprof::cli
