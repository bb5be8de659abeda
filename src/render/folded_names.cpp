#include "render/folded_names.hpp"

#include <map>

#include "base/text/numbered_names.hpp"
#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"

namespace kprof::render {
namespace {

// The ranges with one parent whose names are the same but for their numbers. Their children are siblings too.
struct LikeRanges {
  std::string_view first_name;
  bool names_differ = false;
  std::map<std::string, LikeRanges> children;  ///< By `with_stars_for_numbers`.

  void add(const Path& path) {
    LikeRanges* ranges = this;
    for (const std::string& name : path) {
      const auto [child, is_new] = ranges->children.try_emplace(text::with_stars_for_numbers(name));
      ranges = &child->second;
      if (is_new) ranges->first_name = name;
      ranges->names_differ = ranges->names_differ || ranges->first_name != name;
    }
  }

  [[nodiscard]] Path folded(Path path) const {
    const LikeRanges* ranges = this;
    for (std::string& name : path) {
      const auto& [starred, child] = *ranges->children.find(text::with_stars_for_numbers(name));
      ranges = &child;
      if (ranges->names_differ) name = starred;
    }
    return path;
  }
};

}  // namespace

FoldedNames::FoldedNames(const Report& report, const DisplayNames& names) {
  LikeRanges outermost;
  std::vector<const Record*> ranges;
  for (const Record& record : report.records()) {
    const auto [place, is_new] = names_.try_emplace(record.data().subject.get());
    if (!is_new) continue;
    place->second = names.of(record);
    if (record.kind() != Kind::range || record.path().empty()) continue;
    outermost.add(record.path());
    ranges.push_back(&record);
  }
  for (const Record* range : ranges) {
    const Path path = outermost.folded(range->path());
    has_folds_ = has_folds_ || path != range->path();
    // The path takes the place of the range's own name, and its labels stay.
    names_[range->data().subject.get()].replace(0, text::printable(range->name()).size(),
                                                text::printable(text::join(path, "/")));
  }
}

const std::string& FoldedNames::of(const Record& record) const {
  return names_.at(record.data().subject.get());
}

}  // namespace kprof::render
