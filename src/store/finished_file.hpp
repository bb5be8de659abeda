#pragma once

#include <sys/stat.h>

#include <optional>

#include "io/input.hpp"
#include "store/json.hpp"

// A report that this process has written, and that its next session on the same path goes on from.
// New entries go into the spaces after a list or at the end of the file,
// so the entries that it has never move or change.
namespace kprof::store {

/// Finds a report's entries and vouches for them, even if the process died while adding more.
struct SavedEntries {
  /// Reads the checksum from `file`.
  static SavedEntries in(int file, const FileLayout& layout, std::uint64_t records);
  /// Whether `file` has these entries in these places.
  [[nodiscard]] bool are_in(int file) const { return in(file, layout, records).checksum == checksum; }

  /// Gives each entry of `records`, `curves` or `tables` to a sink. Throws Error if the file cannot be read.
  void copy(int file, List list, const io::TextSink& take_entry) const;
  /// The members of a JSON object for every list, each with a comma before it.
  [[nodiscard]] std::vector<io::Input::Part> as_members(int file) const;

  FileLayout layout;
  std::uint64_t records = 0;
  std::uint64_t checksum = 0;
};

struct FinishedFile {
  /// Whether nothing has replaced or changed the file since.
  [[nodiscard]] bool is_unchanged(const struct stat& now) const;

  struct stat status {};
  SavedEntries entries;
  std::uint64_t front_hash = 0;  ///< Of the members that cannot change in place.
  std::optional<std::uint64_t> time_origin;
};

/// Adds the entries that `additions` gives for each list to the file at `path`, and returns its new layout.
/// Returns nothing, and leaves the file's text as it was, if a list lacks the room or a write fails.
std::optional<FileLayout> extend_in_place(const std::string& path, const FinishedFile& finished,
                                          const EntrySource& additions);

}  // namespace kprof::store
