#include "store/choose_file.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <vector>

#include "base/text/coded_error.hpp"
#include "base/text/strings.hpp"
#include "store/crashed_run.hpp"
#include "store/journal.hpp"
#include "store/launcher.hpp"
#include "store/output_path.hpp"

namespace kprof::store {
namespace {

// A file system without locks fails in another way, and is no reason not to write.
bool locked_by_another(const io::Descriptor& file) {
  return file && flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// The lock that asks the question is given up at once, even if a child is being started meanwhile.
bool held_by_another(const std::string& path) {
  const io::Descriptor file(path, O_RDWR);
  if (locked_by_another(file)) return true;
  flock(file.number(), LOCK_UN);
  return false;
}

io::KeptFile nameless_journal() {
  io::Descriptor journal = io::nameless_file();
  if (!journal) io::refuse_writing("a journal in the folder for temporary files");
  return {std::move(journal), "", O_RDWR};
}

// False if another process has it.
io::Descriptor lock_journal(const std::string& file) {
  const std::string path = journal_path(file);
  while (true) {
    io::Descriptor journal(path, O_RDWR | O_CREAT | O_NOFOLLOW);
    if (!journal) io::refuse_writing(path);
    if (locked_by_another(journal)) return {};
    // Its last holder may have removed it between the open and the lock.
    if (io::FileId::of(path) == io::FileId::of(journal.number())) return journal;
  }
}

// A rank may have finished and gone before another begins, so locks alone do not keep ranks apart.
std::optional<int> other_rank_in(const std::string& file) {
  const auto own = process_rank();
  if (!own) return std::nullopt;
  constexpr std::string_view key = R"("rank":)";
  std::array<char, 8192> start{};
  const auto size = read(io::Descriptor(file, O_RDONLY | O_NONBLOCK).number(), start.data(), start.size());
  std::string_view head(start.data(), std::max<ssize_t>(size, 0));
  if (!text::starts_with(head, R"({"format":"kprof)") || !text::contains(head, key)) return std::nullopt;
  head.remove_prefix(head.find(key) + key.size());
  const auto rank = text::to_unsigned(head.substr(0, head.find(',')));
  return rank && *rank != static_cast<std::uint64_t>(*own) ? std::optional(static_cast<int>(*rank))
                                                           : std::nullopt;
}

// Opens and locks the output's journal, or says what stands in the way.
std::optional<std::string> try_lock_output(LockedOutput& locked) {
  constexpr const char* in_use = "is in use by another process";
  const std::string& file = locked.target.path;
  const auto ranks_report = [](int rank) { return "holds the report of rank " + std::to_string(rank); };
  // This is also checked before locking, so that the lock never keeps the file's owner out.
  for (const std::string& path : {file, journal_path(file)}) {
    if (const auto rank = other_rank_in(path)) return ranks_report(*rank);
  }
  io::make_parent_folders(file);
  while (true) {
    io::Descriptor journal = lock_journal(file);
    if (!journal) return in_use;
    if (const auto rank = other_rank_in(file); rank || held_by_another(file)) {
      if (journal.status().st_size == 0) unlink(journal_path(file).c_str());
      return rank ? ranks_report(*rank) : in_use;
    }
    if (auto kept = keep_crashed_journal(file, journal.number())) {
      locked.remarks.push_back(std::move(*kept));
      continue;
    }
    locked.journal = io::KeptFile(std::move(journal), journal_path(file), O_RDWR, LOCK_EX);
    return std::nullopt;
  }
}

std::vector<std::string> paths_beside(const std::string& wanted) {
  const std::string process = std::to_string(getpid());
  std::vector<std::string> paths{process, host_name() + "." + process};
  if (const auto rank = process_rank()) paths.insert(paths.begin(), "rank" + std::to_string(*rank));
  for (auto& path : paths) path = tagged_path(wanted, path);
  return paths;
}

}  // namespace

void LockedOutput::replace_journal(const std::function<void()>& fill) {
  if (target.stream) {
    journal = nameless_journal();
    return fill();
  }
  const std::string name = journal_path(target.path);
  const std::string partial = name + ".partial";
  unlink(partial.c_str());
  io::Descriptor file(partial, O_RDWR | O_CREAT | O_EXCL);
  if (!file) return fill();  // on a full disk, the old journal has to make the room
  flock(file.number(), LOCK_EX | LOCK_NB);
  const io::KeptFile old = std::exchange(journal, io::KeptFile(std::move(file), name, O_RDWR, LOCK_EX));
  fill();
  if (std::rename(partial.c_str(), name.c_str()) != 0) io::refuse_writing(name);
}

LockedOutput lock_output(const std::string& wanted) {
  LockedOutput locked{wanted, io::find_target(wanted), {}, {}};
  if (locked.target.stream) {
    if (access(wanted.c_str(), F_OK) != 0) io::refuse_writing(wanted);
    locked.journal = nameless_journal();
    return locked;
  }
  const auto obstacle = try_lock_output(locked);
  if (!obstacle) return locked;
  for (const auto& path : paths_beside(wanted)) {
    locked = {path, io::find_target(path), {}, std::move(locked.remarks)};
    if (locked.target.stream || try_lock_output(locked)) continue;
    locked.remarks.push_back(
        {"output_taken",
         text::quote(wanted) + " " + *obstacle + ", so this process writes " + text::quote(path),
         "Put %p (the process id) or %r (the rank) in the output path; `kprof merge` joins the files."});
    return locked;
  }
  throw text::CodedError("output_taken",
                         text::quote(wanted) + " " + *obstacle + "; put %p or %r in the output path");
}

io::KeptFile hold_file(const std::string& path) {
  io::Descriptor file(path, O_RDONLY | O_NONBLOCK);
  if (file) flock(file.number(), LOCK_SH | LOCK_NB);
  return {std::move(file), path, O_RDONLY, LOCK_SH};
}

}  // namespace kprof::store
