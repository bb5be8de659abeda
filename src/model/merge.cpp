#include <algorithm>
#include <set>
#include <tuple>

#include "base/text/coded_error.hpp"
#include "base/text/strings.hpp"
#include "model/model.hpp"

namespace kprof {
namespace {

// A report, and the rank that goes to whatever in it has none.
struct MergePart {
  const Report::Data* report = nullptr;
  std::set<int> ranks;
  /// The launcher's rank, if another process has that too and this one is given a new rank.
  std::optional<int> shared_rank;

  [[nodiscard]] int rank() const { return *ranks.begin(); }
  /// Null for a merged report, and for one that does not say which process it is from.
  [[nodiscard]] const kprof::model::ProcessInfo* process() const {
    const auto& all = report->processes;
    return all.size() == 1 && !all[0].rank ? all.data() : nullptr;
  }
};

std::set<int> ranks_in(const Report::Data& report) {
  std::set<int> ranks;
  for (const auto& device : report.devices) {
    if (device.rank) ranks.insert(*device.rank);
  }
  for (const auto& record : report.records) {
    if (record.rank()) ranks.insert(record.data().rank);
  }
  if (ranks.empty() && report.run.rank) ranks.insert(*report.run.rank);
  return ranks;
}

// One more than the highest rank that the job is known to have.
std::int64_t job_size_of(const std::vector<MergePart>& parts) {
  std::int64_t size = 0;
  for (const auto& part : parts) {
    if (!part.ranks.empty()) size = std::max(size, std::int64_t{*part.ranks.rbegin()} + 1);
    for (const auto& process : part.report->processes) size = std::max<std::int64_t>(size, process.job_size);
  }
  return size;
}

bool is_another_process(const MergePart& part, const MergePart& earlier) {
  const auto& others = earlier.report->processes;
  return part.process() != nullptr && !others.empty() &&
         std::none_of(others.begin(), others.end(),
                      [&](const auto& other) { return part.process()->is(other); });
}

// Of the processes that claim a rank, the first to start keeps it. Returns the ranks that are taken.
std::set<int> resolve_shared_ranks(std::vector<MergePart>& parts) {
  std::vector<MergePart*> by_start;
  by_start.reserve(parts.size());
  for (auto& part : parts) by_start.push_back(&part);
  std::stable_sort(by_start.begin(), by_start.end(), [](const MergePart* a, const MergePart* b) {
    const auto* first = a->process();
    const auto* second = b->process();
    if (first == nullptr || second == nullptr) return first == nullptr && second != nullptr;
    return std::tie(first->started, first->id) < std::tie(second->started, second->id);
  });
  std::map<int, std::vector<const MergePart*>> claimants;
  std::set<int> taken;
  for (MergePart* part : by_start) {
    for (const int rank : part->ranks) {
      for (const MergePart* earlier : claimants[rank]) {
        if (is_another_process(*part, *earlier)) continue;
        throw text::CodedError(
            "unsuitable_report",
            "cannot merge: reports " +
                std::to_string(std::min<const MergePart*>(earlier, part) - parts.data() + 1) + " and " +
                std::to_string(std::max<const MergePart*>(earlier, part) - parts.data() + 1) +
                " both hold rank " + std::to_string(rank) +
                "; give each process's file once, all from one job");
      }
      claimants[rank].push_back(part);
      if (!taken.insert(rank).second) part->shared_rank = rank;
    }
  }
  return taken;
}

// In the order of their ranks. A report without one gets the lowest that is free. A second process of a rank
// gets one past the job's, because its devices and its time axis are its own.
std::vector<MergePart> ranked_parts(const std::vector<Report>& reports) {
  std::vector<MergePart> parts;
  parts.reserve(reports.size());
  for (const auto& report : reports) parts.push_back({&report.data(), ranks_in(report.data()), std::nullopt});
  std::set<int> taken = resolve_shared_ranks(parts);
  int lowest = 0;
  int past_job = static_cast<int>(std::min<std::int64_t>(job_size_of(parts), INT32_MAX / 2));
  for (auto& part : parts) {
    if (!part.ranks.empty() && !part.shared_rank) continue;
    int& next = part.shared_rank ? past_job : lowest;
    while (!taken.insert(next).second) ++next;
    part.ranks = {next};
  }
  std::sort(parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.rank() < b.rank(); });
  return parts;
}

// An earlier merge may have lacked ranks that this one has, so that is judged afresh.
bool tells_of_gaps(const Diagnostic& diagnostic) {
  return diagnostic.code == "missing_ranks" || diagnostic.code == "unmerged_journal";
}

bool all_finished(const Report::Data& report) {
  const auto& processes = report.processes;
  if (std::none_of(report.diagnostics.begin(), report.diagnostics.end(), tells_of_gaps))
    return report.run.complete;
  return !processes.empty() && std::all_of(processes.begin(), processes.end(),
                                           [](const auto& process) { return process.complete; });
}

std::optional<Diagnostic> missing_ranks(const std::vector<MergePart>& parts) {
  constexpr std::size_t most_named = 8;
  std::set<int> present;
  for (const auto& part : parts) present.insert(part.ranks.begin(), part.ranks.end());
  const std::uint64_t missing = job_size_of(parts) - present.size();
  if (missing == 0) return std::nullopt;
  std::vector<std::string> named;
  for (int rank = 0; named.size() < std::min<std::uint64_t>(missing, most_named); ++rank) {
    if (present.count(rank) == 0) named.push_back(std::to_string(rank));
  }
  if (missing > most_named) named.push_back("and " + std::to_string(missing - most_named) + " more");
  return Diagnostic{"missing_ranks",
                    "the job is not complete: there is no report of " +
                        std::string(missing == 1 ? "rank " : "ranks ") + text::join(named, ", "),
                    "Merge every rank's file. A rank that died has left a journal instead."};
}

// Lists the processes, and says what is odd about them as one job.
void describe_job(const std::vector<MergePart>& parts, Report::Data& merged) {
  for (const auto& part : parts) {
    merged.processes.insert(merged.processes.end(), part.report->processes.begin(),
                            part.report->processes.end());
    if (part.process() == nullptr) continue;
    merged.processes.back().rank = part.rank();
    merged.processes.back().complete = part.report->run.complete;
    if (!part.shared_rank) continue;
    merged.diagnostics.push_back({"shared_rank",
                                  "process " + std::to_string(part.process()->id) +
                                      " is one of several of rank " + std::to_string(*part.shared_rank) +
                                      ", so it is merged as rank " + std::to_string(part.rank()) +
                                      ", with the label launcher_rank",
                                  ""});
  }
  const auto& all = merged.processes;
  const auto differ = [](const auto& a, const auto& b) { return a.is_of_another_job_than(b); };
  if (std::adjacent_find(all.begin(), all.end(), differ) != all.end()) {
    merged.diagnostics.push_back({"mixed_jobs", "the merged reports are from more than one job", ""});
  }
  if (const auto missing = missing_ranks(parts)) {
    merged.diagnostics.push_back(*missing);
    merged.run.complete = false;
  }
}

Run merged_run(const std::vector<MergePart>& parts) {
  Run merged = parts.front().report->run;
  merged.rank.reset();
  merged.complete = true;
  for (const auto& part : parts) {
    const Run& run = part.report->run;
    if (run.mode != merged.mode) {
      throw text::CodedError("unsuitable_report",
                             "cannot merge: rank " + std::to_string(parts.front().rank()) + " ran in " +
                                 to_string(merged.mode) + " mode and rank " + std::to_string(part.rank()) +
                                 " in " + to_string(run.mode) +
                                 " mode; `kprof annotate` is what puts counters on a timeline");
    }
    if (merged.started.empty() || (!run.started.empty() && run.started < merged.started))
      merged.started = run.started;
    if (run.host != merged.host) merged.host.clear();
    merged.complete = merged.complete && all_finished(*part.report);
    merged.labels = model::shared_labels(merged.labels, run.labels);
  }
  return merged;
}

// Trouble that every report has is said once. The rest names its ranks.
std::vector<Diagnostic> merged_diagnostics(const std::vector<MergePart>& parts) {
  std::vector<Diagnostic> merged;
  std::map<std::pair<std::string, std::string>, std::set<const MergePart*>> sufferers;
  for (const auto& part : parts) {
    for (const auto& diagnostic : part.report->diagnostics) {
      if (tells_of_gaps(diagnostic)) continue;
      auto& known = sufferers[{diagnostic.code, diagnostic.message}];
      if (known.empty()) merged.push_back(diagnostic);
      known.insert(&part);
    }
  }
  for (auto& diagnostic : merged) {
    const auto& affected = sufferers[{diagnostic.code, diagnostic.message}];
    if (affected.size() == parts.size()) continue;
    std::vector<std::string> ranks;
    for (const MergePart* part : affected) {
      for (const int rank : part->ranks) ranks.push_back(std::to_string(rank));
    }
    diagnostic.message =
        (ranks.size() == 1 ? "rank " : "ranks ") + text::join(ranks, ", ") + ": " + diagnostic.message;
  }
  return merged;
}

void merge_records(const MergePart& part, Report::Data& merged) {
  Labels inherited = model::unshared_labels(part.report->run.labels, merged.run.labels);
  if (part.shared_rank) inherited.emplace_back("launcher_rank", *part.shared_rank);
  std::map<const model::Subject*, std::shared_ptr<model::Subject>> relabelled;
  for (const auto& record : part.report->records) {
    auto copy = std::make_shared<Record::Data>(record.data());
    copy->id = merged.records.size();
    copy->rank = record.rank().value_or(part.rank());
    if (!inherited.empty()) {
      auto& subject = relabelled[copy->subject.get()];
      if (!subject) {
        subject = std::make_shared<model::Subject>(*copy->subject);
        subject->labels = model::inherit_labels(subject->labels, inherited);
      }
      copy->subject = subject;
    }
    merged.records.emplace_back(std::move(copy));
  }
}

void merge_tables(const MergePart& part, Report::Data& merged) {
  for (model::Table table : part.report->tables) {
    if (table.column("rank") == nullptr)
      table.columns.push_back({"rank", model::Table::Integers(table.rows(), part.rank())});
    model::append_rows(merged.tables, std::move(table));
  }
}

template <class Entry>
void append_with_rank(const std::vector<Entry>& entries, int rank, std::vector<Entry>& merged) {
  for (const auto& entry : entries) merged.emplace_back(entry).rank = entry.rank.value_or(rank);
}

}  // namespace

Report Report::merge(const std::vector<Report>& reports) {
  if (reports.empty()) throw Error("cannot merge: no reports were given");
  const auto parts = ranked_parts(reports);
  auto merged = std::make_shared<Data>();
  merged->tool = parts.front().report->tool;
  merged->producer = parts.front().report->producer;
  merged->run = merged_run(parts);
  merged->diagnostics = merged_diagnostics(parts);
  describe_job(parts, *merged);
  for (const auto& part : parts) {
    merged->metrics.insert(part.report->metrics.begin(), part.report->metrics.end());
    append_with_rank(part.report->devices, part.rank(), merged->devices);
    append_with_rank(part.report->curves, part.rank(), merged->curves);
    merge_records(part, *merged);
    merge_tables(part, *merged);
  }
  return Report(std::move(merged));
}

}  // namespace kprof
