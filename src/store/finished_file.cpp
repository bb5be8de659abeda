#include "store/finished_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#include "base/text/strings.hpp"
#include "io/files.hpp"
#include "store/document.hpp"

namespace kprof::store {
namespace {

// The first of the lists that can grow at the end of the file.
List first_open_ended(const FileLayout& layout) {
  if (!layout[List::tables].empty()) return List::tables;
  return layout[List::curves].empty() ? List::records : List::curves;
}

io::TextSink writer_at(const io::Descriptor& file, const std::string& path, std::uint64_t offset) {
  return [&file, &path, offset](std::string_view text) mutable {
    const io::WriteSignalsBlocked blocked;
    if (io::write_all(file.number(), text, static_cast<off_t>(offset)) != text.size())
      io::refuse_writing(path);
    offset += text.size();
  };
}

// Writes more entries of `list` from its end on.
// From an open-ended list, it also writes the rest of the file.
FileLayout extend_list(const io::TextSink& out, const FileLayout& layout, List list,
                       const EntrySource& additions) {
  JsonDocument document(out, layout, list);
  const io::TextSink add = [&](std::string_view entry) { document.next_entry().literal(entry); };
  additions(list, add);
  if (list < first_open_ended(layout)) {
    document.flush();
    return document.layout();
  }
  document.close();
  for (const List later : all_lists) {
    if (later <= list) continue;
    document.open(later);
    additions(later, add);
    document.close();
  }
  document.finish();
  return document.layout();
}

bool has_room(const FileLayout& layout, const EntrySource& additions) {
  return std::all_of(all_lists.begin(), all_lists.end(), [&](List list) {
    return list >= first_open_ended(layout) ||
           extend_list([](std::string_view) {}, layout, list, additions)[list].end <= layout[list].limit;
  });
}

// This writes only over bytes that the file had before, so it works on a full disk.
void undo_extension(const io::Descriptor& file, const std::string& path, const FinishedFile& finished) {
  const FileLayout& layout = finished.entries.layout;
  for (const List list : all_lists) {
    const io::TextSink out = writer_at(file, path, layout[list].end);
    if (list == first_open_ended(layout)) {
      extend_list(out, layout, list, [](List, const io::TextSink&) {});
      break;
    }
    out(std::string(layout[list].limit - layout[list].end, ' '));
  }
  if (ftruncate(file.number(), finished.status.st_size) != 0) io::refuse_writing(path);
}

}  // namespace

// The checksum covers what precedes the lists, which names the process, and the end of each list.
SavedEntries SavedEntries::in(int file, const FileLayout& layout, std::uint64_t records) {
  SavedEntries entries{layout, records};
  const auto add_text_before = [&](std::uint64_t begin, std::uint64_t end) {
    std::array<char, 1024> text{};
    const std::uint64_t size = std::min<std::uint64_t>(end - begin, text.size());
    const auto got = size == 0 ? 0 : pread(file, text.data(), size, static_cast<off_t>(end - size));
    entries.checksum =
        text::mix_hash(entries.checksum,
                       text::stable_hash({text.data(), static_cast<std::size_t>(std::max<ssize_t>(got, 0))}));
  };
  add_text_before(0, layout[all_lists.front()].begin);
  for (const List list : all_lists) add_text_before(layout[list].begin, layout[list].end);
  return entries;
}

void SavedEntries::copy(int file, List list, const io::TextSink& take_entry) const {
  io::Input input({io::Input::Part(file, layout[list].begin, layout[list].end)});
  for (std::string line; input.read_line(line);) {
    if (text::ends_with(line, ",")) line.pop_back();
    if (!line.empty()) take_entry(line);
  }
}

std::vector<io::Input::Part> SavedEntries::as_members(int file) const {
  std::vector<io::Input::Part> parts;
  for (const List list : all_lists) {
    parts.emplace_back(",\n\"" + std::string(name_of(list)) + "\":" + brackets_of(list)[0]);
    parts.emplace_back(file, layout[list].begin, layout[list].end);
    parts.emplace_back(std::string{'\n', brackets_of(list)[1]});
  }
  return parts;
}

bool FinishedFile::is_unchanged(const struct stat& now) const {
  return now.st_dev == status.st_dev && now.st_ino == status.st_ino && now.st_size == status.st_size &&
         now.st_mtim.tv_sec == status.st_mtim.tv_sec && now.st_mtim.tv_nsec == status.st_mtim.tv_nsec;
}

std::optional<FileLayout> extend_in_place(const std::string& path, const FinishedFile& finished,
                                          const EntrySource& additions) {
  io::Descriptor file(path, O_WRONLY | O_NONBLOCK);
  // Another link to the file is someone's snapshot, which must not change.
  if (const auto status = file.status(); !finished.is_unchanged(status) || status.st_nlink != 1)
    return std::nullopt;
  FileLayout layout = finished.entries.layout;
  if (!has_room(layout, additions)) return std::nullopt;
  try {
    const List last = first_open_ended(layout);
    for (const List list : all_lists) {
      if (list <= last)
        layout = extend_list(writer_at(file, path, layout[list].end), layout, list, additions);
    }
  } catch (const Error&) {
    undo_extension(file, path, finished);
    return std::nullopt;
  }
  return file.close() ? std::optional(layout) : std::nullopt;
}

}  // namespace kprof::store
