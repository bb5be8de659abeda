#include "cli/job_files.hpp"

#include <sys/stat.h>

#include <algorithm>
#include <ctime>
#include <filesystem>
#include <set>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "store/journal.hpp"

namespace kprof::cli {
namespace {

struct JobFile {
  std::filesystem::path path;
  Report report;
  /// The process in it that started last. For a report that lists none, it is made up from the run.
  model::ProcessInfo newest;
  std::pair<time_t, long> written;
  /// Empty unless it is a merged report, which alone gives ranks to its records and processes.
  std::set<int> merged_ranks;

  [[nodiscard]] const std::vector<model::ProcessInfo>& processes() const { return report.data().processes; }
  [[nodiscard]] std::string quoted() const { return text::quote(path.string()); }
};

JobFile load_job_file(const std::string& path) {
  JobFile file{path, Report::load(path), {}, {}, {}};
  file.newest.started = file.report.run().started;
  file.newest.launcher_rank = file.report.run().rank;
  for (const auto& process : file.processes()) {
    if (process.started >= file.newest.started) file.newest = process;
    if (process.rank) file.merged_ranks.insert(*process.rank);
  }
  for (const Record& record : file.report.records()) {
    if (record.rank()) file.merged_ranks.insert(*record.rank());
  }
  for (const std::string& name : {path, store::journal_path(path)}) {
    struct stat status {};
    if (stat(name.c_str(), &status) != 0) continue;
    file.written = std::max(file.written, std::pair(status.st_mtim.tv_sec, status.st_mtim.tv_nsec));
  }
  return file;
}

// Whether `file` is what an earlier merge made of the other files. For the output itself, it is enough that
// they have taken the places of what it was made of. An output that more ranks are being added to is neither.
bool is_earlier_merge(const JobFile& file, bool is_output, const std::vector<JobFile>& all) {
  const std::set<int>& ranks = file.merged_ranks;
  if (ranks.empty()) return false;
  std::vector<const JobFile*> sources;
  for (const JobFile& other : all) {
    if (other.merged_ranks.empty()) sources.push_back(&other);
  }
  const auto any_source = [&](const auto& matches) {
    return std::any_of(sources.begin(), sources.end(), matches);
  };
  if (file.processes().empty()) {
    return is_output && std::all_of(ranks.begin(), ranks.end(), [&](int rank) {
             return any_source([&](const JobFile* source) { return source->newest.launcher_rank == rank; });
           });
  }
  return std::all_of(file.processes().begin(), file.processes().end(),
                     [&](const model::ProcessInfo& process) {
                       return any_source([&](const JobFile* source) {
                         const bool takes_its_place =
                             process.file == source->path.filename() ||
                             (process.launcher_rank && process.launcher_rank == source->newest.launcher_rank);
                         return process.is(source->newest) || (is_output && takes_its_place);
                       });
                     });
}

// For launchers that do not name their jobs. The ranks of one job run at the same time, more or less.
bool ended_long_before(const JobFile& file, const JobFile& newest) {
  constexpr time_t slack_seconds = 60;
  std::tm start{};
  return (file.newest.job.empty() || newest.newest.job.empty()) && file.written.first != 0 &&
         strptime(newest.newest.started.c_str(), "%Y-%m-%dT%H:%M:%SZ", &start) != nullptr &&
         file.written.first + slack_seconds < timegm(&start);
}

// Why `file` is left over from an earlier job than `newest`, if it is.
std::optional<std::string> why_stale(const JobFile& file, const JobFile& newest) {
  if (!file.newest.launcher_rank) return std::nullopt;
  if (file.newest.is_of_another_job_than(newest.newest))
    return "it is from an earlier job than " + newest.quoted();
  // A rerun with fewer ranks leaves the highest ones behind. Lower ones may just have been run one by one.
  if (file.newest.launcher_rank >= newest.newest.launcher_rank && ended_long_before(file, newest)) {
    return "it was finished long before the process of " + newest.quoted() + " began";
  }
  return std::nullopt;
}

std::optional<JobFile> newest_with_rank(const std::vector<JobFile>& files) {
  const JobFile* newest = nullptr;
  const auto age = [](const JobFile& file) { return std::tie(file.newest.started, file.written); };
  for (const JobFile& file : files) {
    if (file.newest.launcher_rank && (newest == nullptr || age(file) > age(*newest))) newest = &file;
  }
  return newest == nullptr ? std::nullopt : std::optional(*newest);
}

// What the names of one job's files have in common: "out-1.json", "out-1.4242.json" and "out-1.rank2.json".
std::string family_of(const std::filesystem::path& path) {
  std::string name = path.filename();
  if (text::ends_with(name, store::journal_suffix)) name.resize(name.size() - store::journal_suffix.size());
  if (const auto at = name.find(".rank"); at != std::string::npos)
    name.erase(at, std::string_view(".rank").size());
  name.erase(std::remove_if(name.begin(), name.end(), [](char c) { return text::is_digit(c) || c == '.'; }),
             name.end());
  return name;
}

std::set<std::filesystem::path> journals_not_given(const std::vector<std::string>& paths) {
  namespace fs = std::filesystem;
  std::set<fs::path> given;
  std::set<std::pair<fs::path, std::string>> families;
  for (const auto& path : paths) {
    const fs::path file = fs::absolute(path).lexically_normal();
    given.insert(file);
    families.emplace(file.parent_path(), family_of(file));
  }
  std::set<fs::path> journals;
  for (const auto& [folder, family] : families) {
    std::error_code unlisted;
    for (const auto& entry : fs::directory_iterator(folder, unlisted)) {
      const fs::path& file = entry.path();
      const bool is_given = given.count(file) != 0 || given.count(folder / file.stem()) != 0;
      if (!is_given && file.extension() == store::journal_suffix && family_of(file) == family)
        journals.insert(file);
    }
  }
  return journals;
}

bool is_stale_journal(const std::string& path, const std::vector<JobFile>& files,
                      const std::optional<JobFile>& newest) {
  try {
    const JobFile journal = load_job_file(path);
    if (newest && journal.newest.started <= newest->newest.started && why_stale(journal, *newest))
      return true;
    return std::all_of(files.begin(), files.end(),
                       [&](const JobFile& file) { return ended_long_before(journal, file); });
  } catch (const Error&) {
    return false;  // its process died before it wrote a line
  }
}

// A later merge into the same output tells by this name that the file has been written anew.
Report with_file_name(const JobFile& file) {
  if (file.processes().size() != 1 || file.processes()[0].rank) return file.report;
  auto named = std::make_shared<Report::Data>(file.report.data());
  named->processes[0].file = file.path.filename();
  return Report(std::move(named));
}

}  // namespace

JobFiles load_job_files(const std::vector<std::string>& paths, const std::optional<std::string>& output,
                        bool keep_stale) {
  const std::string output_path = text::expand_home(output.value_or("/proc/self/fd/1"));
  const auto is_output = [&](const std::filesystem::path& path) {
    std::error_code missing;
    return std::filesystem::equivalent(path, output_path, missing);
  };

  JobFiles job;
  std::vector<JobFile> files;
  for (const auto& path : paths) {
    // The shell has emptied the file that it redirects to.
    if (std::error_code error; is_output(path) && std::filesystem::file_size(path, error) == 0) {
      job.notes.push_back(text::quote(path) + " is not merged: it is this command's own output");
    } else {
      files.push_back(load_job_file(path));
    }
  }
  const auto newest = keep_stale ? std::nullopt : newest_with_rank(files);
  for (const JobFile& file : files) {
    if (is_earlier_merge(file, is_output(file.path), files)) {
      job.notes.push_back(file.quoted() + " is not merged: it is the output of an earlier merge");
    } else if (const auto reason = newest ? why_stale(file, *newest) : std::nullopt) {
      job.notes.push_back(file.quoted() + " is not merged: " + *reason + ". --keep-stale merges it");
    } else {
      if (newest && file.newest.launcher_rank && ended_long_before(file, *newest)) {
        job.notes.push_back(file.quoted() + " is merged, but may be from an earlier job than " +
                            newest->quoted());
      }
      job.reports.push_back(with_file_name(file));
    }
  }
  for (const auto& journal : journals_not_given(paths)) {
    if (!is_stale_journal(journal, files, newest)) job.unmerged_journals.push_back(journal.filename());
  }
  return job;
}

}  // namespace kprof::cli
