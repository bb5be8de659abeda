#include "report/journal.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>

#include "text/strings.hpp"

namespace kprof::report {

Journal::Journal(const Descriptor& file, std::uint64_t carried) : file_(file) {
  if (ftruncate(file.number(), 0) != 0) refuse_writing("the journal");
  rlimit size{};
  size_limited_ = getrlimit(RLIMIT_FSIZE, &size) != 0 || size.rlim_cur != RLIM_INFINITY;
  JsonText json(waiting_);
  json.open('{').key("format").string(journal_format).key("version").integer(format_version);
  json.key("carried").integer(carried);
  waiting_ += "}\n";
}

void Journal::add_entry(std::string_view list, std::string_view entry) {
  add(list, [&](JsonText& json) { json.open('[').literal(entry).close(']'); });
}

void Journal::add_saved_mark() {
  add("saved", [](JsonText& json) { json.literal("true"); });
}

int Journal::flush() {
  std::optional<WriteSignalsBlocked> blocked;
  if (size_limited_) blocked.emplace();
  const std::size_t written = write_all(file_.number(), waiting_);
  const int cause = written == waiting_.size() ? 0 : errno;
  waiting_.erase(0, written);
  return cause;
}

Input Journal::from_start() const {
  lseek(file_.number(), 0, SEEK_SET);  // writes append wherever this points
  return Input(file_.number(), waiting_);
}

void Journal::copy_entries(std::string_view list, const TextSink& take_entry) const {
  const std::string before = "{\"" + std::string(list) + "\":[";
  constexpr std::string_view after = "]}";
  Input input = from_start();
  for (std::string line; input.read_line(line);) {
    if (!text::starts_with(line, before) || !text::ends_with(line, after)) continue;
    take_entry(std::string_view(line).substr(before.size(), line.size() - before.size() - after.size()));
  }
}

Reading Journal::read() const {
  Input input = from_start();
  return read_json(input);
}

}  // namespace kprof::report
