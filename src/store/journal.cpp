#include "store/journal.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

#include "base/text/coded_error.hpp"
#include "base/text/strings.hpp"
#include "io/files.hpp"
#include "io/json_scan.hpp"

namespace kprof::store {
namespace {

// Leaves the object open.
std::string header_start(int version) {
  std::string text;
  io::JsonText(text).open('{').key("format").string(journal_format).key("version").integer(version);
  return text;
}

std::string header_line(const std::optional<SavedEntries>& continues) {
  if (!continues) return header_start(format_version) + "}\n";
  std::string text = header_start(continuing_journal_version) + ",";
  io::JsonText json(text);
  json.key("continues").open('{').key("record_count").integer(continues->records);
  json.key("checksum").string(std::to_string(continues->checksum));
  for (const List list : all_lists) {
    const Extent& extent = continues->layout[list];
    json.key(name_of(list))
        .open('{')
        .key("begin")
        .integer(extent.begin)
        .key("end")
        .integer(extent.end)
        .close('}');
  }
  return text + "}}\n";
}

SavedEntries read_saved_entries(io::JsonValue value) {
  SavedEntries entries;
  entries.records = value["record_count"].count<std::uint64_t>();
  entries.checksum = text::to_unsigned(value["checksum"].text()).value_or(0);
  for (const List list : all_lists) {
    const io::JsonValue extent = value[name_of(list)];
    const auto end = extent["end"].count<std::uint64_t>();
    entries.layout[list] = {std::min(extent["begin"].count<std::uint64_t>(), end), end, end};
  }
  return entries;
}

}  // namespace

std::optional<JournalHeader> JournalHeader::read(int journal) {
  std::array<char, 1024> start{};
  const auto got = pread(journal, start.data(), start.size(), 0);
  const std::string_view text(start.data(), std::max<ssize_t>(got, 0));
  const auto line_end = text.find('\n');
  if (line_end == std::string_view::npos) return std::nullopt;
  JournalHeader header{line_end + 1, std::nullopt};
  try {
    io::Input line(text.substr(0, line_end));
    io::scan_object(line, [&](io::JsonValue member, std::optional<std::uint64_t>) {
      if (member.key() == "continues") header.continues = read_saved_entries(member);
    });
  } catch (const Error&) {
    header.continues.reset();  // whoever reads the whole journal will say what is wrong with it
  }
  return header;
}

std::vector<io::Input::Part> JournalHeader::joined(int report, int journal, std::uint64_t journal_end) const {
  std::vector<io::Input::Part> parts = continues->as_members(report);
  parts.emplace(parts.begin(), header_start(continuing_journal_version));
  parts.emplace_back("}\n");
  parts.emplace_back(journal, size, journal_end);
  return parts;
}

Journal::Journal(io::KeptFile& file, const std::optional<SavedEntries>& continues)
    : file_(file), waiting_(header_line(continues)) {
  if (ftruncate(file.descriptor(0), 0) != 0) io::refuse_writing("the journal");
  header_ = {waiting_.size(), continues};
  rlimit size{};
  size_limited_ = getrlimit(RLIMIT_FSIZE, &size) != 0 || size.rlim_cur != RLIM_INFINITY;
}

void Journal::add_entry(List list, std::string_view entry) {
  add(name_of(list), [&](io::JsonText& json) { json.open('[').literal(entry).close(']'); });
}

void Journal::add_saved_mark() {
  add("saved", [](io::JsonText& json) { json.literal("true"); });
}

int Journal::flush() {
  if (waiting_.empty()) return 0;
  const int descriptor = file_.descriptor(written_);
  if (descriptor < 0) return errno;
  std::optional<io::WriteSignalsBlocked> blocked;
  if (size_limited_) blocked.emplace();
  const std::size_t taken = io::write_all(descriptor, waiting_, static_cast<off_t>(written_));
  const int cause = taken == waiting_.size() ? 0 : errno;
  waiting_.erase(0, taken);
  written_ += taken;
  return cause;
}

int Journal::readable() const {
  const int descriptor = file_.descriptor(written_);
  if (descriptor >= 0) return descriptor;
  throw text::CodedError("output_failed", "the program closed the journal, and it cannot be opened again: " +
                                              std::generic_category().message(errno));
}

void Journal::copy_entries(List list, const io::TextSink& take_entry) const {
  const std::string before = "{\"" + std::string(name_of(list)) + "\":[";
  constexpr std::string_view after = "]}";
  io::Input input({io::Input::Part(readable(), 0, written_)}, waiting_);
  for (std::string line; input.read_line(line);) {
    if (!text::starts_with(line, before) || !text::ends_with(line, after)) continue;
    take_entry(std::string_view(line).substr(before.size(), line.size() - before.size() - after.size()));
  }
}

ParsedReport Journal::read(int report) const {
  const bool joins = header_.continues && report >= 0;
  const std::uint64_t header_waiting = joins && written_ < header_.size ? header_.size - written_ : 0;
  io::Input input(joins ? header_.joined(report, readable(), written_)
                        : std::vector{io::Input::Part(readable(), 0, written_)},
                  std::string_view(waiting_).substr(header_waiting));
  return read_json(input);
}

}  // namespace kprof::store
