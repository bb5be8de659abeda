#pragma once

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "io/descriptor.hpp"
#include "sample.hpp"
#include "store/output.hpp"

namespace sample {

using store::Output;
namespace fs = std::filesystem;

inline Report::Data head_of(Mode mode = Mode::ranges, Labels labels = {}) {
  Report::Data head;
  head.run.mode = mode;
  head.run.labels = std::move(labels);
  head.run.rank = store::process_rank();
  return head;
}

inline void run_session(const std::string& path, const std::string& kernel,
                        const Report::Data& head = head_of()) {
  Output output(path, head);
  output.add(record(launch(kernel)));
  output.commit();
}

// Runs in another process, which ends at once afterwards. Gives its wait status.
template <class Action>
int in_child(const Action& action) {
  const pid_t child = fork();
  if (child == 0) _exit(error_of(action) == "nothing was thrown" ? 0 : 1);
  int status = 0;
  waitpid(child, &status, 0);
  return status;
}

inline void die_after_recording(const std::string& path, const std::vector<std::string>& kernels) {
  const int status = in_child([&] {
    Output output(path, head_of());
    for (const auto& kernel : kernels) output.add(record(launch(kernel)));
    static_cast<void>(raise(SIGKILL));
  });
  REQUIRE(WTERMSIG(status) == SIGKILL);
}

// Makes every file full at this size, for a scope.
struct FileSizeLimit {
  explicit FileSizeLimit(rlim_t bytes) {
    getrlimit(RLIMIT_FSIZE, &before);
    const rlimit limit{bytes, before.rlim_max};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  ~FileSizeLimit() { setrlimit(RLIMIT_FSIZE, &before); }

  rlimit before{};
};

}  // namespace sample
