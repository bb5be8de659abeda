#include "store/launcher.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"

namespace kprof::store {
namespace {

// The names of a launcher's variables.
struct Launcher {
  const char* sign;  // is set only under this launcher
  const char* rank;
  const char* size;
  const char* job;  // with Slurm's job id, tells one start of the program from the next
};

// Launchers nest, and the innermost knows best: Slurm may start mpirun, and either may start torchrun.
constexpr std::array<Launcher, 6> launchers{{
    {"TORCHELASTIC_RUN_ID", "RANK", "WORLD_SIZE", "TORCHELASTIC_RUN_ID"},
    {nullptr, "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE", "PMIX_NAMESPACE"},
    {nullptr, "PMI_RANK", "PMI_SIZE", "PMI_JOBID"},
    {nullptr, "PMIX_RANK", "SLURM_STEP_NUM_TASKS", "PMIX_NAMESPACE"},
    {nullptr, "RANK", "WORLD_SIZE", nullptr},
    // A batch script has rank 0 and the whole job's SLURM_NTASKS, but only a step has several ranks.
    {nullptr, "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", "SLURM_STEP_ID"},
}};

std::optional<int> number_in(const char* variable) {
  const auto number = text::to_unsigned(text::variable(variable).value_or(""));
  return number && *number <= INT32_MAX ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

const Launcher* innermost_launcher() {
  const auto* found = std::find_if(launchers.begin(), launchers.end(), [](const Launcher& launcher) {
    return number_in(launcher.rank) && (launcher.sign == nullptr || text::variable(launcher.sign));
  });
  return found == launchers.end() ? nullptr : found;
}

}  // namespace

std::optional<int> process_rank() {
  const Launcher* launcher = innermost_launcher();
  return launcher == nullptr ? std::nullopt : number_in(launcher->rank);
}

void forget_process_rank() {
  for (const Launcher& launcher : launchers) unsetenv(launcher.rank);
}

std::string host_name() {
  std::array<char, 256> name{};
  return gethostname(name.data(), name.size() - 1) == 0 ? name.data() : "unknown";
}

model::ProcessInfo describe_this_process(const Run& run) {
  model::ProcessInfo process;
  process.id = getpid();
  process.host = run.host;
  process.started = run.started;
  process.launcher_rank = run.rank;
  const Launcher* launcher = innermost_launcher();
  if (launcher == nullptr) return process;
  process.job_size = number_in(launcher->size).value_or(0);
  std::vector<std::string> names;
  for (const char* variable : {"SLURM_JOB_ID", launcher->job}) {
    if (const auto name = variable == nullptr ? std::nullopt : text::variable(variable))
      names.push_back(*name);
  }
  process.job = text::join(names, ".");
  return process;
}

model::ProcessInfo describe_this_process() {
  Run run;
  run.host = host_name();
  run.rank = process_rank();
  return describe_this_process(run);
}

}  // namespace kprof::store
