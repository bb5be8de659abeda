#pragma once

#include <deque>

#include "base/mutex.hpp"
#include "store/shared_file.hpp"

namespace kprof::store {

/// One output path, through all of a process's sessions.
struct OpenOutput {
  std::string path;                  ///< Where they write, which may be beside what they asked for.
  std::unique_ptr<SharedFile> open;  ///< While a session is on it, or it has records that could not be saved.
  int sessions = 0;
  std::optional<FinishedFile> finished;
  std::optional<FileDescriptions> descriptions;  ///< Those of the finished file, while it is held.
  io::KeptFile hold;                             ///< Keeps other processes off the file between sessions.
};

/// A process's output paths. A forked child starts with none.
struct OpenOutputs {
  /// Guards `current` and all that it leads to.
  static base::Mutex& mutex();
  static OpenOutputs*& current();

  /// A sweep may write thousands of files, so only the latest few stay held and keep their descriptions.
  void hold(OpenOutput& output, const std::string& file);

  std::map<std::string, OpenOutput> by_target;
  std::deque<OpenOutput*> held;
  const OpenOutputs* parents = nullptr;  ///< In a child, inherited outputs still point into them.
};

}  // namespace kprof::store
