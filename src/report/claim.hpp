#pragma once

#include "kprof/error.hpp"
#include "report/files.hpp"

namespace kprof::report {

/// The right to write a file: its journal, open and locked. Closing the journal gives the right up.
struct Claim {
  std::string path;  ///< As users know it.
  Target target;
  Descriptor journal;
  /// Says why the path is not the one that was wanted.
  std::optional<Diagnostic> diversion;

  /// Removes the journal and closes it.
  void release();
};

/// Takes `wanted`, or a path beside it if that belongs to another live process or to another rank. A stream
/// gets a nameless journal. The journal keeps whatever a dead process left in it. Throws Error.
Claim claim_path(const std::string& wanted);

/// While the result is open, other processes' claims pass this file by.
Descriptor hold_file(const std::string& path);

}  // namespace kprof::report
