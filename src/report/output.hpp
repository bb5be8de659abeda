#pragma once

#include <memory>
#include <optional>
#include <string>

#include "report/model.hpp"

namespace kprof::report {

/// This process's rank, from Open MPI, PMI, Slurm or torchrun.
std::optional<int> process_rank();

/// Expands `%p`, `%h`, `%r` and `%%`, and makes the path absolute. A relative one starts from Bazel's
/// TEST_UNDECLARED_OUTPUTS_DIR or BUILD_WORKING_DIRECTORY where those are set. Throws Error for a bad
/// pattern.
std::string resolve_output_path(std::string_view pattern);

/// A session's output file. Until `commit`, all that it is given goes at once to a journal beside the file,
/// so that Report::load finds it after a crash. Sessions of one process that share a path accumulate in it.
///
/// Not thread-safe. In a forked child it writes nothing, even when destroyed.
class Output {
 public:
  /// `head` gives the producer and the run. Throws Error if the path cannot be written. If another live
  /// process holds the path, it takes one of its own beside it, and `take_trouble` says so.
  Output(std::string_view pattern, const Report::Data& head);
  ~Output();
  Output(const Output&) = delete;
  Output& operator=(const Output&) = delete;

  [[nodiscard]] const std::string& path() const;

  // These do not throw for a full disk: what could not be written waits in memory for the next try.
  void add(const Producer& producer);
  void add(const Device& device);
  void add(const MetricInfo& metric);
  void add(const Diagnostic& diagnostic);
  void add(const Record& record);
  /// More samples for a curve.
  void add(const Curve& curve);

  /// What went wrong with the file since the last call.
  std::optional<Diagnostic> take_trouble();

  /// Replaces the file with all that was added, in flat memory, and removes the journal. Throws Error, and
  /// keeps the journal, if it cannot.
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace kprof::report
