#include "store/document.hpp"

#include <algorithm>
#include <utility>

#include "io/limits.hpp"
#include "store/json.hpp"

namespace kprof::store {

JsonDocument::JsonDocument(const io::TextSink& out)
    : out_(out), text_(R"({"format":"kprof","version":)" + std::to_string(format_version)) {}

JsonDocument::JsonDocument(const io::TextSink& out, const FileLayout& layout, List list)
    : out_(out), handed_on_(layout[list].end), layout_(layout), list_(list) {}

void JsonDocument::open(List list) {
  list_ = list;
  awaits_first_entry_ = list == List::tables;
  if (!awaits_first_entry_) write_opening();
}

void JsonDocument::write_opening() {
  text_ += ",\n";
  io::JsonText(text_).key(name_of(list_)).open(brackets_of(list_)[0]);
  layout_[list_].begin = offset();
}

io::JsonText JsonDocument::next_entry() {
  constexpr std::size_t piece = std::size_t{1} << 16;
  if (std::exchange(awaits_first_entry_, false)) write_opening();
  if (text_.size() >= piece) flush();
  text_ += offset() == layout_[list_].begin ? "\n" : ",\n";
  return io::JsonText(text_);
}

void JsonDocument::close(bool leave_room) {
  // A reader counts the spaces towards its limit on one entry.
  constexpr std::uint64_t least_room = 1024;
  constexpr std::uint64_t most_room = io::limits::entry_bytes / 2;
  if (awaits_first_entry_) return;
  Extent& extent = layout_[list_];
  extent.end = offset();
  if (leave_room) text_.append(std::clamp((extent.end - extent.begin) / 2, least_room, most_room), ' ');
  extent.limit = offset();
  text_ += {'\n', brackets_of(list_)[1]};
}

void JsonDocument::finish() { out_(text_ + "}\n"); }

void JsonDocument::flush() {
  out_(text_);
  layout_[list_].end = handed_on_ = offset();
  text_.clear();
}

}  // namespace kprof::store
