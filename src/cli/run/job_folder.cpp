#include "cli/run/job_folder.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <fstream>
#include <set>
#include <thread>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "cli/run/program.hpp"
#include "cli/run/scratch_folder.hpp"
#include "io/files.hpp"
#include "store/output_path.hpp"

namespace kprof::cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* job_folder_prefix = "kprof-run-";
constexpr const char* saving_marker = "saving";
constexpr const char* saved_marker = "saved";

// The output's folder, as far as it is the same for every process. Making it shows early that it is writable.
fs::path folder_for(const std::optional<std::string>& output) {
  if (!output || io::find_target(store::resolve_output_path(*output)).stream) return temporary_folder();
  std::size_t placeholder = output->find('%');
  while (placeholder != std::string::npos && (*output)[placeholder + 1] == '%')
    placeholder = output->find('%', placeholder + 2);
  const std::string file = store::resolve_output_path(output->substr(0, placeholder) + "file");
  io::make_parent_folders(file);
  return io::folder_of(file);
}

// The same on every rank of one job. `subject` tells one `kprof run` of a job's script from the next.
std::string job_key(const model::ProcessInfo& process, const std::string& subject) {
  const std::vector<std::string> parts{std::to_string(geteuid()),
                                       process.job,
                                       std::to_string(process.job_size),
                                       text::variable("MASTER_ADDR").value_or(""),
                                       text::variable("MASTER_PORT").value_or(""),
                                       subject};
  return std::to_string(text::stable_hash(text::join(parts, "\n")) % 10'000'000'000);
}

// Its name can be foreseen, so one that another user has made is refused.
void make_shared_folder(const fs::path& folder) {
  struct stat status {};
  if ((mkdir(folder.c_str(), S_IRWXU) != 0 && errno != EEXIST) || lstat(folder.c_str(), &status) != 0)
    throw Error("cannot make " + text::quote(folder.string()) + ": " + std::strerror(errno));
  if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid())
    throw Error(text::quote(folder.string()) +
                " is not a folder of this user's; remove it, or choose another output");
}

std::vector<fs::path> entries_of(const fs::path& folder) {
  std::error_code gone;
  return {fs::directory_iterator(folder, gone), fs::directory_iterator()};
}

}  // namespace

bool JobFolder::is_one_of_several() {
  static const bool at_start = store::describe_this_process().job_size > 1;  // saving unsets the rank
  return at_start;
}

JobFolder::JobFolder(const std::optional<std::string>& output, const std::string& program)
    : process_(store::describe_this_process()) {
  const fs::path parent = fs::absolute(folder_for(output));
  if (!is_one_of_several()) {
    own_ = make_unique_folder(parent, job_folder_prefix);
    return;
  }
  shared_ = parent / (job_folder_prefix + job_key(process_, output.value_or(program)));
  join_job();
}

void JobFolder::join_job() {
  make_shared_folder(shared_);
  // Where the launcher gives its jobs no names, a killed job has left its files under this very key.
  const std::string rank = std::to_string(process_.launcher_rank.value()) + ".";
  const bool is_named = !process_.job.empty() && process_.job != "none";
  for (const fs::path& entry : entries_of(shared_)) {
    std::error_code ignored;
    const std::string name = entry.filename();
    if (!is_named && (text::starts_with(name, rank) || name == saving_marker || name == saved_marker))
      fs::remove_all(entry, ignored);
  }
  own_ = shared_ / (rank + std::to_string(process_.id));
  if (!std::ofstream(marker(".running"))) io::refuse_writing(marker(".running"));
}

fs::path JobFolder::marker(const char* state) const { return own_.string() + "." + process_.host + state; }

JobFolder::Attendance JobFolder::count_ranks() const {
  Attendance attendance;
  std::set<std::string> ranks;
  for (const fs::path& entry : entries_of(shared_)) {
    const std::string name = entry.filename();
    const auto parts = text::split(name, '.');
    if (parts.size() < 4) continue;
    ranks.emplace(parts[0]);
    if (parts.back() != "running" || entry == marker(".running")) continue;
    // A command that was killed never renames its marker. That can be seen only on its own host.
    const bool is_dead = text::ends_with(name, "." + process_.host + ".running") &&
                         kill(static_cast<pid_t>(text::to_unsigned(parts[1]).value_or(0)), 0) != 0;
    attendance.is_another_running = attendance.is_another_running || !is_dead;
  }
  attendance.ranks_arrived = ranks.size();
  return attendance;
}

void JobFolder::save_before_job_is_killed(const std::function<void(const fs::path&)>& save) const {
  using namespace std::chrono_literals;
  if (shared_.empty() || !count_ranks().is_another_running) return;
  std::error_code ignored;
  if (fs::create_directory(shared_ / saving_marker, ignored)) {
    save(shared_);
    fs::create_directory(shared_ / saved_marker, ignored);
  }
  const auto deadline = std::chrono::steady_clock::now() + 10s;
  while (!fs::exists(shared_ / saved_marker, ignored) && std::chrono::steady_clock::now() < deadline)
    std::this_thread::sleep_for(10ms);
}

std::optional<fs::path> JobFolder::finish() {
  using namespace std::chrono_literals;
  if (shared_.empty()) return own_;
  std::error_code failure;
  fs::rename(marker(".running"), marker(".ended"), failure);

  // Ranks start at slightly different times, and a short program may end before the last has begun. But the
  // other ranks may also run without kprof, so the wait is short.
  for (;; std::this_thread::sleep_for(10ms)) {
    const Attendance attendance = count_ranks();
    if (attendance.is_another_running) return std::nullopt;
    const bool is_late = std::chrono::steady_clock::now() - started_ > 2s || SignalRelay::stop_signal() != 0;
    const bool is_taken = !fs::exists(shared_, failure);
    if (is_late || is_taken || attendance.ranks_arrived >= static_cast<std::size_t>(process_.job_size)) break;
  }
  const fs::path taken = shared_.string() + "." + own_.filename().string();
  fs::rename(shared_, taken, failure);
  if (failure == std::errc::no_such_file_or_directory) return std::nullopt;
  if (failure) throw Error("cannot rename " + text::quote(shared_.string()) + ": " + failure.message());
  return taken;
}

}  // namespace kprof::cli
