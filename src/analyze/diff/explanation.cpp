#include "analyze/diff/explanation.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "analyze/diff/causes.hpp"
#include "analyze/diff/figure_text.hpp"
#include "base/text/strings.hpp"

namespace kprof::analyze {
namespace {

constexpr double explained_from_share = 0.5;

/// A value whose change is worth a mention though it explains no change of time.
struct Mention {
  Input input;
  std::string_view label;
  std::string_view unit = {};
  double least_amount = 0;
  Input divisor = "";
};

constexpr std::array counter_mentions = {
    Mention{"bank_conflicts", "bank conflicts", "", 1000},
    Mention{load_sectors, "sectors per global load", "", 1, load_requests},
    Mention{store_sectors, "sectors per global store", "", 1, store_requests},
    Mention{"dram_bytes", "DRAM traffic", "byte", 256 * 1024},
    Mention{"instructions", "instructions", "", 10},
    Mention{"l2_sectors", "L2 sectors", "", 1000},
};

constexpr std::array compiler_mentions = {
    Mention{"registers", "registers"},
    Mention{"local_memory_per_thread", "local memory per thread", "byte"},
    Mention{"theoretical_occupancy", "theoretical occupancy", "%"},
    Mention{"static_shared_memory", "static shared memory", "byte"},
    Mention{"dynamic_shared_memory", "dynamic shared memory", "byte"},
};

std::optional<double> mentioned_value(const Record& record, const Mention& mention) {
  const auto value = value_of(record.data(), mention.input);
  if (!value || mention.divisor.name.empty()) return value;
  const auto divisor = value_of(record.data(), mention.divisor);
  return divisor && *divisor >= 1 ? std::optional(*value / *divisor) : std::nullopt;
}

/// The first `most` values that changed by more than `least_share` of the larger figure.
std::string mentions(const Record& before, const Record& after, double least_share, std::size_t most) {
  std::vector<std::string> parts;
  const auto offer = [&](const Mention& mention) {
    const auto old_value = mentioned_value(before, mention);
    const auto new_value = mentioned_value(after, mention);
    if (!old_value || !new_value || parts.size() == most) return;
    const double least = std::max(mention.least_amount, least_share * std::max(*old_value, *new_value));
    const bool shows = brief_figure(*old_value, mention.unit) != brief_figure(*new_value, mention.unit);
    if (shows && std::abs(*new_value - *old_value) > least)
      parts.push_back(change_text(mention.label, *old_value, *new_value, mention.unit));
  };
  std::for_each(counter_mentions.begin(), counter_mentions.end(), offer);
  std::for_each(compiler_mentions.begin(), compiler_mentions.end(), offer);
  return text::join(parts, ", ");
}

std::string explain_equal_times(const TimeChange& change) {
  const std::string despite = mentions(*change.before.record, *change.after.record, 0.2, 2);
  return (change.knows_noise() ? "the same time within noise (" : "about the same time (") +
         brief_figure(change.before.time, "ns") + " and " + brief_figure(change.after.time, "ns") + ")" +
         (despite.empty() ? "" : ", despite " + despite);
}

}  // namespace

std::string explain_real_change(const TimeChange& change) {
  const double before = change.before.time;
  const double after = change.after.time;
  std::string sentence = speed_text(before, after);
  if (change.of_slowest_only) sentence += " in its slowest repeat";
  const std::vector<Cause> causes = find_causes(change);
  if (causes.empty()) return sentence + "; nothing that was measured explains it";

  std::vector<std::string> texts;
  double cost = 0;
  for (const Cause& cause : causes) {
    texts.push_back(cause.text);
    cost += cause.cost;
  }
  if (cost < explained_from_share * std::abs(after - before)) {
    sentence += causes.front().is_guess ? ", perhaps partly from " : ", partly from ";
  } else {
    sentence += causes.front().is_guess ? ", perhaps from " : ": ";
  }
  return sentence + text::join(texts, ", ");
}

std::string explain_change(const RecordPool& before, const RecordPool& after) {
  const RecordPool old_ones = usable_records(before);
  const RecordPool new_ones = usable_records(after);
  if (old_ones.empty())
    return std::string("not measured before: its status was ") + to_string(before[0]->status());
  if (new_ones.empty())
    return std::string("no longer measured: its status is ") + to_string(after[0]->status());
  if (const auto change = time_change(old_ones, new_ones))
    return change->is_real() ? explain_real_change(*change) : explain_equal_times(*change);
  const std::string changes = mentions(*old_ones[0], *new_ones[0], 0.01, 4);
  return changes.empty() ? std::string(nothing_changed) : "not timed: " + changes;
}

std::string explain_change(const Record& before, const Record& after) {
  return explain_change(RecordPool{&before}, RecordPool{&after});
}

}  // namespace kprof::analyze
