#include "analyze/diff/line_rows.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "analyze/source/hot_spots.hpp"
#include "analyze/source/source_reader.hpp"
#include "base/text/strings.hpp"

namespace kprof::analyze {
namespace {

/// One record's lines.
class LineSide {
 public:
  explicit LineSide(Listing listing) : listing_(std::move(listing)), spots_(listing_) {
    if (!listing_.source_was_read) SourceReader().read_into(listing_);
  }

  [[nodiscard]] const HotSpots& spots() const { return spots_; }

  /// The two runs may have been built in different folders, so a path that is not there is tried by its end.
  [[nodiscard]] const Listing::File* file(const std::string& path) const {
    const auto has_name = [&](const auto& entry) { return file_name(entry.first) == file_name(path); };
    auto found = listing_.files.find(path);
    if (found == listing_.files.end())
      found = std::find_if(listing_.files.begin(), listing_.files.end(), has_name);
    return found != listing_.files.end() ? &found->second : nullptr;
  }

  /// Empty unless the text is that of the file as it was compiled.
  [[nodiscard]] std::string source(const Spot& spot) const {
    const Listing::File* own = file(spot.file);
    if (!is_readable(own)) return {};
    const auto line = own->text.find(spot.line);
    return line != own->text.end() ? std::string(text::trim(line->second)) : "";
  }

  static bool is_readable(const Listing::File* file) {
    return file != nullptr && file->note.empty() && !file->text.empty();
  }

 private:
  Listing listing_;
  HotSpots spots_;
};

enum class MatchBy : std::uint8_t { place, text, nothing };

MatchBy how_to_match(const Spot& spot, const LineSide& before, const LineSide& after) {
  if (spot.line == 0) return MatchBy::place;
  const Listing::File* old_file = before.file(spot.file);
  const Listing::File* new_file = after.file(spot.file);
  if (old_file == nullptr || new_file == nullptr) return MatchBy::place;
  if (old_file->size == new_file->size && old_file->modified == new_file->modified) return MatchBy::place;
  if (LineSide::is_readable(old_file) && LineSide::is_readable(new_file)) return MatchBy::text;
  // A fresh checkout changes a file's time, and an edit nearly always changes its size.
  return old_file->size == new_file->size ? MatchBy::place : MatchBy::nothing;
}

class LineMatcher {
 public:
  LineMatcher(const LineSide& before, const LineSide& after) : before_(before), after_(after) {
    result_.by_executions = before.spots().total.samples() == 0 || after.spots().total.samples() == 0;
  }

  LineRows run() && {
    add(before_, &LineRow::before, &LineRow::after);
    add(after_, &LineRow::after, &LineRow::before);
    const auto share = [](const LineRow& row) {
      return std::max(row.before.share.value_or(0), row.after.share.value_or(0));
    };
    auto& rows = result_.rows;
    std::stable_sort(rows.begin(), rows.end(), [&](auto& a, auto& b) { return share(a) > share(b); });
    rows.erase(std::find_if(rows.begin(), rows.end(), [&](auto& row) { return share(row) == 0; }),
               rows.end());
    if (rows.empty()) result_.notes.emplace_back("The records' source lines have no figure in common.");
    for (const std::string& file : unmatched_files_) {
      result_.notes.push_back(
          file +
          " changed between the runs, so its lines are listed apart. To match them by "
          "their text, save each report with `kprof show --format json --with-source` before "
          "the next edit.");
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] double weight(const InstructionFigures& figures) const {
    return static_cast<double>(result_.by_executions ? figures.count("executions") : figures.samples());
  }

  void add(const LineSide& side, LineCell LineRow::*own, LineCell LineRow::*other) {
    const double total = weight(side.spots().total);
    if (total <= 0) return;
    // Lines with one text, such as `__syncthreads();`, are matched in the order in which the file has them.
    std::vector<const Spot*> spots;
    for (const Spot& spot : side.spots().spots) spots.push_back(&spot);
    std::stable_sort(spots.begin(), spots.end(), [](auto* a, auto* b) { return a->line < b->line; });
    std::map<std::string, int> seen;

    for (const Spot* spot : spots) {
      const MatchBy by = how_to_match(*spot, before_, after_);
      const std::string source = side.source(*spot);
      std::string key = by == MatchBy::text ? file_name(spot->file) + "\n" + source : spot->name;
      key += "\n" + std::to_string(seen[key]++);
      std::size_t position = result_.rows.size();
      if (by == MatchBy::nothing) {
        unmatched_files_.insert(file_name(spot->file));
      } else {
        position = positions_.try_emplace(key, position).first->second;
      }
      if (position == result_.rows.size()) result_.rows.emplace_back();
      LineRow& row = result_.rows[position];
      row.*own = {spot->name, 100 * weight(spot->figures) / total, spot->figures.main_stall()};
      if (by != MatchBy::nothing && !(row.*other).share) (row.*other).share = 0;
      if (!source.empty()) row.source = source;
    }
  }

  const LineSide& before_;
  const LineSide& after_;
  std::map<std::string, std::size_t> positions_;
  std::set<std::string> unmatched_files_;
  LineRows result_;
};

}  // namespace

std::optional<LineRows> line_rows(const Record::Data& before, const Record::Data& after) {
  if (!before.usable() || !after.usable() || !has_listing(before) || !has_listing(after)) return std::nullopt;
  auto old_listing = listing_of(before);
  auto new_listing = listing_of(after);
  if (!old_listing || !new_listing) return std::nullopt;
  const LineSide old_side(std::move(*old_listing));
  const LineSide new_side(std::move(*new_listing));
  return LineMatcher(old_side, new_side).run();
}

}  // namespace kprof::analyze
