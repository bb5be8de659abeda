#include "collect/measure/progress.hpp"

#include <unistd.h>

#include "io/standard_streams.hpp"

namespace kprof::collect {
namespace {

constexpr const char* erase_line = "\r\x1b[K";

}  // namespace

Progress::Progress(std::string job, bool is_wanted)
    : job_(std::move(job)),
      is_terminal_(isatty(STDERR_FILENO) != 0),
      due_(is_wanted ? std::chrono::steady_clock::now() + std::chrono::seconds(1)
                     : std::chrono::steady_clock::time_point::max()) {}

Progress::~Progress() {
  if (is_terminal_ && has_shown_) io::print_to_stderr(erase_line);
}

void Progress::show(const std::string& phase, std::size_t done, std::size_t all) {
  const auto now = std::chrono::steady_clock::now();
  if (now < due_) return;
  due_ = now + std::chrono::milliseconds(is_terminal_ ? 100 : 10'000);
  has_shown_ = true;
  const std::string line =
      "kprof: " + job_ + ": " + phase + ", " + std::to_string(done) + " of " + std::to_string(all);
  io::print_to_stderr(is_terminal_ ? erase_line + line : line + "\n");
}

}  // namespace kprof::collect
