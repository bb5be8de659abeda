#include <algorithm>
#include <set>

#include "report/model.hpp"
#include "text/strings.hpp"

namespace kprof {
namespace {

// A report, and the rank that goes to whatever in it has none.
struct MergePart {
  const Report::Data* report = nullptr;
  std::set<int> ranks;
  [[nodiscard]] int rank() const { return *ranks.begin(); }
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

// In the order of their ranks. A report without one gets the lowest that is free.
std::vector<MergePart> ranked_parts(const std::vector<Report>& reports) {
  std::vector<MergePart> parts;
  std::map<int, std::size_t> owners;
  for (const auto& report : reports) {
    parts.push_back({&report.data(), ranks_in(report.data())});
    for (const int rank : parts.back().ranks) {
      const auto [owner, added] = owners.emplace(rank, parts.size());
      if (added) continue;
      throw Error("cannot merge: reports " + std::to_string(owner->second) + " and " +
                  std::to_string(parts.size()) + " both hold rank " + std::to_string(rank) +
                  "; give each rank's file once, all from one job");
    }
  }
  int free_rank = 0;
  for (auto& part : parts) {
    if (!part.ranks.empty()) continue;
    while (owners.count(free_rank) != 0) ++free_rank;
    part.ranks.insert(free_rank++);
  }
  std::sort(parts.begin(), parts.end(), [](const auto& a, const auto& b) { return a.rank() < b.rank(); });
  return parts;
}

Run merged_run(const std::vector<MergePart>& parts) {
  Run merged = parts.front().report->run;
  merged.rank.reset();
  for (const auto& part : parts) {
    const Run& run = part.report->run;
    if (run.mode != merged.mode) {
      throw Error("cannot merge: rank " + std::to_string(parts.front().rank()) + " ran in " +
                  to_string(merged.mode) + " mode and rank " + std::to_string(part.rank()) + " in " +
                  to_string(run.mode) + " mode; `kprof annotate` is what puts counters on a timeline");
    }
    if (merged.started.empty() || (!run.started.empty() && run.started < merged.started))
      merged.started = run.started;
    if (run.host != merged.host) merged.host.clear();
    merged.complete = merged.complete && run.complete;
    merged.labels = report::shared_labels(merged.labels, run.labels);
  }
  return merged;
}

// Trouble that every report has is said once. The rest names its ranks.
std::vector<Diagnostic> merged_diagnostics(const std::vector<MergePart>& parts) {
  std::vector<Diagnostic> merged;
  std::map<std::pair<std::string, std::string>, std::set<const MergePart*>> sufferers;
  for (const auto& part : parts) {
    for (const auto& diagnostic : part.report->diagnostics) {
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
  const Labels inherited = report::unshared_labels(part.report->run.labels, merged.run.labels);
  std::map<const report::Subject*, std::shared_ptr<report::Subject>> relabelled;
  for (const auto& record : part.report->records) {
    auto copy = std::make_shared<Record::Data>(record.data());
    copy->id = merged.records.size();
    copy->rank = record.rank().value_or(part.rank());
    if (!inherited.empty()) {
      auto& subject = relabelled[copy->subject.get()];
      if (!subject) {
        subject = std::make_shared<report::Subject>(*copy->subject);
        subject->labels = report::inherit_labels(subject->labels, inherited);
      }
      copy->subject = subject;
    }
    merged.records.emplace_back(std::move(copy));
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
  merged->producer = parts.front().report->producer;
  merged->run = merged_run(parts);
  merged->diagnostics = merged_diagnostics(parts);
  for (const auto& part : parts) {
    merged->metrics.insert(part.report->metrics.begin(), part.report->metrics.end());
    append_with_rank(part.report->devices, part.rank(), merged->devices);
    append_with_rank(part.report->curves, part.rank(), merged->curves);
    merge_records(part, *merged);
  }
  return Report(std::move(merged));
}

}  // namespace kprof
