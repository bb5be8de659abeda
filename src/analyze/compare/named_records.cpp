#include "analyze/compare/named_records.hpp"

#include <algorithm>
#include <set>

#include "base/text/strings.hpp"
#include "model/model.hpp"

namespace kprof::analyze {
namespace {

// Stands where the name was.
constexpr std::string_view name_taken_out = "*";

bool has_labels_of(const Record& record, const Record& range) {
  return model::unshared_labels(range.labels(), record.labels()).empty();
}

}  // namespace

NamedRecords::NamedRecords(const Report& report, std::string_view name) {
  std::set<const model::Subject*> seen;
  std::set<Path> paths;
  for (auto& found : select::RecordName(name).find(report.records())) {
    if (!seen.insert(found.record->data().subject.get()).second) continue;
    if (found.record->kind() == Kind::range) paths.insert(found.record->path());
    named_.push_back(std::move(found));
  }
  for (const Record& record : report.records()) {
    if (record.kind() == Kind::range && paths.count(record.path()) != 0 &&
        seen.insert(record.data().subject.get()).second)
      namesakes_.push_back(&record);
  }
}

// The records inside a measurement have its labels too. So of two ranges with one path, a record lies in the
// range that has more of the record's labels.
bool NamedRecords::lies_inside(const Record& record, const Record& range) const {
  const Path& path = range.path();
  const std::size_t least_depth = path.size() + (record.kind() == Kind::range ? 1 : 0);
  if (range.kind() != Kind::range || record.path().size() < least_depth ||
      !std::equal(path.begin(), path.end(), record.path().begin()) || !has_labels_of(record, range))
    return false;
  return std::none_of(namesakes_.begin(), namesakes_.end(), [&](const Record* other) {
    return other->path() == path && other->labels().size() > range.labels().size() &&
           has_labels_of(record, *other);
  });
}

std::optional<NamedRecords::Rest> NamedRecords::rest_of(const Record& record) const {
  for (const auto& [named, outer, labels] : named_) {
    const bool itself = named->data().subject == record.data().subject;
    if (!itself && !lies_inside(record, *named)) continue;
    const std::string stand_in = outer + std::string(name_taken_out);
    Rest rest{stand_in, "", model::unshared_labels(record.labels(), labels)};
    if (record.kind() == Kind::range) {
      rest.name += record.full_name().substr(named->full_name().size());
    } else if (itself) {
      rest.name = name_taken_out;
      rest.path = outer.substr(0, outer.size() - 1);  // Without its last slash.
    } else {
      rest.name = record.name();
      rest.path = stand_in + text::join(record.path(), "/").substr(named->full_name().size());
    }
    return rest;
  }
  return std::nullopt;
}

}  // namespace kprof::analyze
