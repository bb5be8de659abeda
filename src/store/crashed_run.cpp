#include "store/crashed_run.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cstdio>

#include "base/text/strings.hpp"
#include "io/files.hpp"
#include "store/journal.hpp"

namespace kprof::store {
namespace {

// Whether the journal tells of any work that no finished report has.
bool has_unsaved_work(int journal, bool continues) {
  bool has_work = continues;
  bool saved = false;
  io::Input input({io::Input::Part(journal, 0, UINT64_MAX)});
  for (std::string line; input.read_line(line);) {
    saved = text::starts_with(line, R"({"saved":)");
    for (const char* start : {R"({"records":)", R"({"curves":)", R"({"unread":)"}) {
      has_work = has_work || text::starts_with(line, start);
    }
  }
  return has_work && !saved;
}

std::string unused_crash_path(const std::string& file) {
  for (int number = 1;; ++number) {
    std::string path = journal_path(file + ".crashed-" + std::to_string(number));
    if (struct stat status{}; lstat(path.c_str(), &status) != 0) return path;
  }
}

}  // namespace

std::optional<Diagnostic> keep_crashed_journal(const std::string& file, int journal) {
  const auto header = JournalHeader::read(journal);
  if (!header || !has_unsaved_work(journal, header->continues.has_value())) return std::nullopt;
  const std::string kept = unused_crash_path(file);
  const io::Descriptor report(file, O_RDONLY | O_NONBLOCK);
  if (header->continues && header->continues->are_in(report.number())) {
    // The report that it continues is about to be replaced, so the copy takes in that report's entries.
    io::write_target({kept}, [&](const io::TextSink& out) {
      io::Input input(header->joined(report.number(), journal));
      for (auto piece = input.piece(); !piece.empty(); piece = input.piece()) {
        out(piece);
        input.skip(piece.size());
      }
    });
    if (unlink(journal_path(file).c_str()) != 0) io::refuse_writing(journal_path(file));
  } else if (std::rename(journal_path(file).c_str(), kept.c_str()) != 0) {
    io::refuse_writing(kept);
  }
  return Diagnostic{
      "crashed_run_kept",
      "an earlier run on this output path did not finish, and its records are kept in " + text::quote(kept),
      "`kprof show` opens that file. Delete it when you no longer need it."};
}

}  // namespace kprof::store
