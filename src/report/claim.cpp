#include "report/claim.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <vector>

#include "report/journal.hpp"
#include "report/output_path.hpp"
#include "text/strings.hpp"

namespace kprof::report {
namespace {

// A file system without locks fails in another way, and is no reason not to write.
bool locked_by_another(const Descriptor& file) {
  return file && flock(file.number(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

// False if another process has it.
Descriptor lock_journal(const std::string& file) {
  const std::string path = journal_path(file);
  while (true) {
    Descriptor journal(path, O_RDWR | O_CREAT | O_APPEND | O_NOFOLLOW);
    if (!journal) refuse_writing(path);
    if (locked_by_another(journal)) return {};
    // Its last holder may have removed it between the open and the lock.
    struct stat named {};
    if (stat(path.c_str(), &named) == 0 && named.st_ino == journal.status().st_ino) return journal;
  }
}

// A rank may have finished and gone before another begins, so locks alone do not keep ranks apart.
std::optional<int> other_rank_in(const std::string& file) {
  const auto own = process_rank();
  if (!own) return std::nullopt;
  constexpr std::string_view key = R"("rank":)";
  std::array<char, 8192> start{};
  const auto size = read(Descriptor(file, O_RDONLY).number(), start.data(), start.size());
  std::string_view head(start.data(), std::max<ssize_t>(size, 0));
  if (!text::starts_with(head, R"({"format":"kprof)") || !text::contains(head, key)) return std::nullopt;
  head.remove_prefix(head.find(key) + key.size());
  const auto rank = text::to_unsigned(head.substr(0, head.find(',')));
  return rank && *rank != static_cast<std::uint64_t>(*own) ? std::optional(static_cast<int>(*rank))
                                                           : std::nullopt;
}

// Opens the claim's journal, or says what stands in the way.
std::optional<std::string> take_claim(Claim& claim) {
  constexpr const char* in_use = "is in use by another process";
  const std::string& file = claim.target.path;
  const auto ranks_report = [](int rank) { return "holds the report of rank " + std::to_string(rank); };
  // Asked before locking too, so as not to keep its owner out.
  for (const std::string& path : {file, journal_path(file)}) {
    if (const auto rank = other_rank_in(path)) return ranks_report(*rank);
  }
  make_parent_folders(file);
  claim.journal = lock_journal(file);
  if (!claim.journal) return in_use;
  const auto rank = other_rank_in(file);
  if (!rank && !locked_by_another(Descriptor(file, O_RDWR))) return std::nullopt;
  if (claim.journal.status().st_size == 0) claim.release();
  return rank ? ranks_report(*rank) : in_use;
}

std::vector<std::string> paths_beside(const std::string& wanted) {
  const std::string process = std::to_string(getpid());
  std::vector<std::string> paths{process, host_name() + "." + process};
  if (const auto rank = process_rank()) paths.insert(paths.begin(), "rank" + std::to_string(*rank));
  for (auto& path : paths) path = tagged_path(wanted, path);
  return paths;
}

}  // namespace

void Claim::release() {
  if (journal && !target.stream) unlink(journal_path(target.path).c_str());
  journal.close();
}

Claim claim_path(const std::string& wanted) {
  Claim claim{wanted, find_target(wanted), {}, {}};
  if (claim.target.stream) {
    if (access(wanted.c_str(), F_OK) != 0) refuse_writing(wanted);
    auto [journal, path] = temporary_file();
    unlink(path.c_str());
    fcntl(journal.number(), F_SETFL, O_APPEND);
    claim.journal = std::move(journal);
    return claim;
  }
  const auto obstacle = take_claim(claim);
  if (!obstacle) return claim;
  for (const auto& path : paths_beside(wanted)) {
    claim = {path, find_target(path), {}, {}};
    if (claim.target.stream || take_claim(claim)) continue;
    claim.diversion = {
        "output_taken",
        text::quote(wanted) + " " + *obstacle + ", so this process writes " + text::quote(path),
        "Put %p (the process id) or %r (the rank) in the output path; `kprof merge` joins the files."};
    return claim;
  }
  throw Error(text::quote(wanted) + " " + *obstacle + "; put %p or %r in the output path");
}

Descriptor hold_file(const std::string& path) {
  Descriptor file(path, O_RDONLY);
  if (file) flock(file.number(), LOCK_SH | LOCK_NB);
  return file;
}

}  // namespace kprof::report
