#include "select/record_name.hpp"

#include <algorithm>
#include <map>

#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"
#include "model/model.hpp"

namespace kprof::select {
namespace {

constexpr std::size_t most_label_starts = 8;

std::string printed_labels(const Labels& labels, std::string_view separator) {
  std::vector<std::string> pairs;
  for (const Label& label : labels) pairs.push_back(label.key + "=" + label.value);
  return text::printable(text::join(pairs, separator));
}

/// Those of the record's `labels` that `given` lists, in any order. Nothing if it lists another.
std::optional<Labels> labels_given(std::string_view given, const Labels& labels) {
  // A value may hold a comma, so the whole text is tried first.
  for (const char* separator : {",", ", "}) {
    if (!labels.empty() && symbols::is_shown_as(printed_labels(labels, separator), given)) return labels;
  }
  Labels wanted;
  for (const auto pair : text::split(given, ',')) {
    const auto equals = pair.find('=');
    if (equals == std::string_view::npos) return std::nullopt;
    wanted.emplace_back(text::trim(pair.substr(0, equals)), text::trim(pair.substr(equals + 1)));
  }
  if (wanted.empty() || !model::unshared_labels(wanted, labels).empty()) return std::nullopt;
  return model::shared_labels(labels, wanted);
}

/// Where the longest end of `path` starts that `fits`. It starts at the beginning, or after a slash.
template <class Fits>
std::optional<std::size_t> fitting_end(std::string_view path, Fits fits) {
  std::size_t start = 0;
  while (!fits(path.substr(start))) {
    const auto slash = path.find('/', start);
    if (slash == std::string_view::npos) return std::nullopt;
    start = slash + 1;
  }
  return start;
}

}  // namespace

std::string shown_full_name(const Record& record) {
  std::string name = record.full_name();
  const auto& kernel = record.data().subject->kernel;
  if (!kernel || record.name() != kernel->function) return name;
  return name.erase(name.size() - record.name().size()) + symbols::short_name(*kernel);
}

std::string braced_labels(const Labels& labels) {
  return labels.empty() ? "" : "{" + printed_labels(labels, ",") + "}";
}

RecordName::RecordName(std::string_view text) {
  const auto add = [&](std::string_view name, std::optional<std::string> labels) {
    readings_.push_back(
        {std::string(name), std::move(labels), symbols::PrintedName(name.substr(name.rfind('/') + 1))});
  };
  add(text, std::nullopt);
  if (!text::ends_with(text, "}") && !text::ends_with(text, "]")) return;
  const std::string_view opening = text.back() == '}' ? "{" : " [";
  std::size_t at = text.find(opening);
  for (std::size_t i = 0; i < most_label_starts && at != std::string_view::npos; ++i) {
    const std::string_view labels = text.substr(at + opening.size());
    add(text.substr(0, at), std::string(labels.substr(0, labels.size() - 1)));
    at = text.find(opening, at + 1);
  }
}

std::optional<std::size_t> RecordName::Reading::outer_length(const Record& record) const {
  const auto is_shown = [](std::string_view part, std::string_view shown) {
    return part == shown || symbols::is_shown_as(text::printable(part), shown);
  };
  // A table that shortens a long name may cut into its labels.
  std::vector<std::string> endings{""};
  if (!labels && !record.labels().empty() && text::contains(name, symbols::ellipsis)) {
    endings.push_back(braced_labels(record.labels()));
    endings.push_back(" [" + printed_labels(record.labels(), ", ") + "]");
  }
  const std::string full_name = record.full_name();
  const auto as_text = fitting_end(full_name, [&](std::string_view end) {
    return std::any_of(endings.begin(), endings.end(),
                       [&](const std::string& ending) { return is_shown(std::string(end) + ending, name); });
  });
  const auto& launched = record.data().subject->kernel;
  if (as_text || !launched || !kernel.matches(symbols::ParsedKernel(*launched))) return as_text;

  const auto ranges = std::string_view(full_name).substr(0, full_name.size() - record.name().size());
  const auto ranges_given = std::string_view(name).substr(0, name.rfind('/') + 1);
  return fitting_end(ranges, [&](std::string_view end) { return is_shown(end, ranges_given); });
}

std::optional<RecordName::Fit> RecordName::best_fit(const Record& record) const {
  std::optional<Fit> best;
  for (const Reading& reading : readings_) {
    const auto labels = reading.labels ? labels_given(*reading.labels, record.labels()) : Labels();
    const auto outer = labels ? reading.outer_length(record) : std::nullopt;
    if (!outer) continue;
    const bool has_more_labels = reading.labels && labels->size() < record.labels().size();
    const int score = (has_more_labels ? 0 : 2) + (*outer == 0 ? 1 : 0);
    if (!best || score > best->score)
      best = {score, {&record, record.full_name().substr(0, *outer), *labels}};
  }
  return best;
}

std::vector<RecordName::Found> RecordName::find(const std::vector<Record>& records) const {
  std::map<std::pair<const model::Subject*, Kind>, std::optional<Fit>> known;
  std::vector<Found> best;
  int best_score = 0;
  for (const Record& record : records) {
    const auto [entry, first] = known.try_emplace({record.data().subject.get(), record.kind()});
    auto& fit = entry->second;
    if (first) fit = best_fit(record);
    if (!fit || fit->score < best_score) continue;
    if (fit->score > best_score) best.clear();
    best_score = fit->score;
    best.emplace_back(fit->found).record = &record;
  }
  return best;
}

}  // namespace kprof::select
