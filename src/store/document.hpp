#pragma once

#include "store/json_entries.hpp"
#include "store/layout.hpp"

namespace kprof::store {

/// Lays a report out with one entry a line, hands it on in large pieces, and notes where its lists are.
class JsonDocument {
 public:
  /// Starts a new report.
  explicit JsonDocument(const io::TextSink& out);
  /// Goes on after the last entry of a list in a report that has this layout.
  JsonDocument(const io::TextSink& out, const FileLayout& layout, List list);

  template <class Entry>
  void member(std::string_view name, const Entry& entry) {
    text_ += ",\n";
    io::JsonText json(text_);
    write_entry(json.key(name), entry);
  }

  /// The list `tables` is left out if it gets no entry.
  void open(List list);
  /// Where to write the open list's next entry.
  io::JsonText next_entry();
  template <class Entry>
  void add(const Entry& entry) {
    io::JsonText json = next_entry();
    write_entry(json, entry);
  }
  /// With `leave_room`, spaces in proportion to the list's size come before its bracket.
  void close(bool leave_room = false);
  void finish();

  /// Hands on what has been written so far. The open list is taken to end there.
  void flush();
  [[nodiscard]] const FileLayout& layout() const { return layout_; }

 private:
  void write_opening();
  [[nodiscard]] std::uint64_t offset() const { return handed_on_ + text_.size(); }

  const io::TextSink& out_;
  std::string text_;
  std::uint64_t handed_on_ = 0;
  FileLayout layout_;
  List list_ = List::diagnostics;
  bool awaits_first_entry_ = false;
};

}  // namespace kprof::store
