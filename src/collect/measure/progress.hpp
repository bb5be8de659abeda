#pragma once

#include <chrono>
#include <string>

namespace kprof::collect {

/// Tells on stderr how far a long job has come. A job that ends within a second says nothing. A terminal gets
/// one line that is rewritten and then erased; a log gets a new line after that second, and then every ten.
class Progress {
 public:
  Progress(std::string job, bool is_wanted);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// `done` of `all` steps of this phase are over.
  void show(const std::string& phase, std::size_t done, std::size_t all);

 private:
  const std::string job_;
  const bool is_terminal_;
  std::chrono::steady_clock::time_point due_;
  bool has_shown_ = false;
};

}  // namespace kprof::collect
