#pragma once

#include "io/files.hpp"
#include "io/kept_file.hpp"
#include "kprof/error.hpp"

namespace kprof::store {

/// The right to write a file: its journal, open and locked. Closing the journal gives the right up.
struct LockedOutput {
  std::string path;  ///< As users know it.
  io::Target target;
  io::KeptFile journal;
  /// Why the path is not the one that was wanted, and what became of a crashed run's journal.
  std::vector<Diagnostic> remarks;

  /// Makes `journal` a new file, calls `fill`, and only then lets it take the old one's name. Throws Error.
  void replace_journal(const std::function<void()>& fill);
};

/// Takes `wanted`, or a path beside it if that belongs to another live process or to another rank. A stream
/// gets a nameless journal. Records that a dead process left in the journal are moved aside. Throws Error.
LockedOutput lock_output(const std::string& wanted);

/// While the result is open, other processes choose another path than this file.
io::KeptFile hold_file(const std::string& path);

}  // namespace kprof::store
