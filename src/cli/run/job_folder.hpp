#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "model/model.hpp"

namespace kprof::cli {

/// Where the program's processes write their reports. It lies beside the output, since the hosts of a job may
/// share that folder, or else among the temporary files.
///
/// Under `mpirun -n 4 kprof run`, each rank has a command of its own, and the four share the folder. Each has
/// a marker file there, RANK.PID.HOST.running, which it renames to .ended when its program has ended. The
/// command that then finds no other running takes the folder by renaming it, and reports for all. So no rank
/// waits for another to end, and no file lock is needed, which some network file systems lack.
class JobFolder {
 public:
  /// `output` is an absolute pattern. Throws Error if the folder cannot be made.
  JobFolder(const std::optional<std::string>& output, const std::string& program);

  /// Whether a launcher started this command as one rank of several.
  [[nodiscard]] static bool is_one_of_several();

  /// For this command's own program.
  [[nodiscard]] const std::filesystem::path& own() const { return own_; }

  /// For a command whose program has failed. Its launcher will as a rule kill the other ranks once it exits,
  /// and then none is left to report. So the first such command calls `save` with the shared folder, and the
  /// later ones wait for that. It does nothing if no other rank is running.
  void save_before_job_is_killed(const std::function<void(const std::filesystem::path&)>& save) const;

  /// Says that the program has ended. Gives the folder with every rank's reports, which the caller now owns,
  /// or nothing if the reporting is left to another rank's command.
  std::optional<std::filesystem::path> finish();

 private:
  struct Attendance {
    bool is_another_running = false;
    std::size_t ranks_arrived = 0;
  };

  void join_job();
  [[nodiscard]] Attendance count_ranks() const;
  [[nodiscard]] std::filesystem::path marker(const char* state) const;

  model::ProcessInfo process_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
  std::filesystem::path shared_;  ///< Empty unless the command is one of several.
  std::filesystem::path own_;
};

}  // namespace kprof::cli
