// A timeline of a million launches against one of 100,000, on the simulator, with curves at the default
// interval. Each run has a process of its own. Its memory is how far that process's peak rises from just
// before the first launch until the program holds the report; the peak itself, which adds NVIDIA's libraries
// and their metric tables, is printed beside it. Both time and memory include the simulator's.
//
// Then a busy run with a journal: a range and a launch every 20 us, for two seconds. The launching thread
// counts as held up while it sleeps, and in any step that takes over 1 ms of its CPU time. Waiting for a free
// core does not count, so the figure holds on a loaded machine.
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>
#include <ctime>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <vector>

#include "figures.hpp"
#include "kprof/kprof.hpp"
#include "simulator/control.hpp"
#include "support/named_kernels.hpp"

namespace {

constexpr std::size_t launches_per_step = 1000;

struct Cost {
  double seconds = 0;
  double megabytes_before = 0;
  double peak_megabytes = 0;

  [[nodiscard]] double megabytes() const { return peak_megabytes - megabytes_before; }
};

// Steps of 20 kernels in turn on four streams. The clock starts once CUPTI is loaded and sampling.
Cost trace(std::size_t launches, const std::string& output) {
  simulator::record_events(false);
  NamedKernels driver;
  std::vector<CUfunction> kernels(20);
  for (std::size_t i = 0; i < kernels.size(); ++i) kernels[i] = driver.function("kernel" + std::to_string(i));
  const std::array streams{driver.new_stream(), driver.new_stream(), driver.new_stream(),
                           driver.new_stream()};

  auto options = kprof::Options().mode(kprof::Mode::timeline);
  if (!output.empty()) options.output(output);
  kprof::Session session(options);
  { const kprof::Range start_sampling("start"); }
  const double before = figures::resident_megabytes();
  const auto start = std::chrono::steady_clock::now();
  for (std::size_t done = 0; done < launches; done += launches_per_step) {
    const kprof::Range step("step");
    for (std::size_t i = 0; i < launches_per_step; ++i) {
      driver.launch(kernels[i % kernels.size()], {264, 1, 1}, {256, 1, 1}, streams[i % streams.size()]);
    }
    driver.synchronise();
  }
  session.stop();
  const kprof::Report report = session.report();
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  std::size_t whole = 0;
  for (const kprof::Record& record : report.records()) {
    whole += record.kind() == kprof::Kind::kernel && record.get("sm_activity") ? 1 : 0;
  }
  if (whole != launches)
    throw std::runtime_error("only " + std::to_string(whole) + " launches were traced and sampled");
  return {seconds.count(), before, 0};
}

Cost in_own_process(std::size_t launches, const std::string& output) {
  std::array<int, 2> channel{};
  if (pipe(channel.data()) != 0) throw std::runtime_error("pipe failed");
  Cost cost;
  const pid_t child = fork();
  if (child == 0) {
    try {
      cost = trace(launches, output);
      _exit(write(channel[1], &cost, sizeof cost) > 0 ? 0 : 1);
    } catch (const std::exception& error) {
      static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
      _exit(1);
    }
  }
  close(channel[1]);
  const bool heard = read(channel[0], &cost, sizeof cost) > 0;
  close(channel[0]);
  rusage usage{};
  int status = 0;
  wait4(child, &status, 0, &usage);
  if (!output.empty()) std::filesystem::remove(output);
  if (!heard) throw std::runtime_error("the run of " + std::to_string(launches) + " launches failed");
  cost.peak_megabytes = static_cast<double>(usage.ru_maxrss) * 1024 / 1e6;
  return cost;
}

void compare_sizes(const char* what, const std::string& output) {
  const Cost small = in_own_process(100'000, output);
  const Cost large = in_own_process(1'000'000, output);
  const double ratio = large.seconds / small.seconds;
  std::printf(
      "%s: time of 1,000,000 launches, against 100,000 | %.2f s | %.2f s | %.1fx | at most 12x | %s\n", what,
      large.seconds, small.seconds, ratio, ratio <= 12 ? "met" : "missed");
  std::printf(
      "%s: memory added by 1,000,000 launches, against 100,000 | %.0f MB (process %.0f MB) | "
      "%.0f MB (process %.0f MB) | %.1fx | under 300 MB | %s\n",
      what, large.megabytes(), large.peak_megabytes, small.megabytes(), small.peak_megabytes,
      large.megabytes() / small.megabytes(), large.megabytes() < 300 ? "met" : "missed");
  static_cast<void>(std::fflush(stdout));
}

double seconds_of(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) / 1e9;
}

// How long this thread has been running, or waiting for a core.
double seconds_awake() {
  double running = 0;
  double queued = 0;
  if (!(std::ifstream("/proc/thread-self/schedstat") >> running >> queued))
    throw std::runtime_error("this kernel has no /proc/thread-self/schedstat");
  return seconds_of(CLOCK_THREAD_CPUTIME_ID) + queued / 1e9;
}

void time_busy_run(const std::string& output) {
  simulator::record_events(false);
  NamedKernels driver;
  CUfunction kernel = driver.function("kernel");
  kprof::Session session(kprof::Options().mode(kprof::Mode::timeline).output(output));
  { const kprof::Range start_sampling("start"); }

  const double awake_before = seconds_awake();
  const double start = seconds_of(CLOCK_MONOTONIC);
  double now = start;
  double in_long_steps = 0;
  std::size_t steps = 0;
  for (; now < start + 2; ++steps) {
    const double cpu_before = seconds_of(CLOCK_THREAD_CPUTIME_ID);
    {
      const kprof::Range step("step");
      driver.launch(kernel, {4, 1, 1}, {64, 1, 1}, nullptr);
    }
    driver.synchronise();
    const double took = seconds_of(CLOCK_THREAD_CPUTIME_ID) - cpu_before;
    if (took > 1e-3) in_long_steps += took;
    for (const double next = now + 20e-6; now < next;) now = seconds_of(CLOCK_MONOTONIC);
  }
  const double asleep = now - start - (seconds_awake() - awake_before);
  const double percent = 100 * (std::max(asleep, 0.0) + in_long_steps) / (now - start);
  session.stop();
  std::filesystem::remove(output);
  std::printf(
      "Timeline with a journal: the launching thread is held up, in %zu ranges | %.1f%% of the run | - | - | "
      "under 5%% | %s\n",
      steps, percent, percent < 5 ? "met" : "missed");
}

}  // namespace

int main() {
  try {
    compare_sizes("Timeline in memory", "");
    const std::string name = "kprof-timeline-" + std::to_string(getpid()) + ".json";
    const std::string output = std::filesystem::temp_directory_path() / name;
    compare_sizes("Timeline with a journal and a file", output);
    time_busy_run(output);  // last, because a process that has used CUDA cannot fork the others
    return 0;
  } catch (const std::exception& error) {
    static_cast<void>(std::fprintf(stderr, "%s\n", error.what()));
    return 1;
  }
}
