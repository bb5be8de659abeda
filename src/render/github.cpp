#include "render/github.hpp"

#include <algorithm>
#include <filesystem>
#include <ostream>
#include <set>

#include "analyze/findings/line_rules.hpp"
#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"
#include "render/captions.hpp"

namespace kprof::render {
namespace {

// With no line feed left in it, no text can start a command of its own.
std::string workflow_text(std::string_view raw, std::string_view escaped = "%\n") {
  constexpr std::string_view digits = "0123456789ABCDEF";
  std::string result;
  for (const char c : text::printable_lines(raw)) {
    text::contains(escaped, {&c, 1}) ? result.append({'%', digits[c / 16], digits[c % 16]})
                                     : result.append(1, c);
  }
  return result;
}

std::string workflow_property(std::string_view raw) { return workflow_text(raw, "%\n:,"); }

// GitHub finds a file by its path from the top of the checkout.
std::string path_in_checkout(const std::string& path) {
  std::error_code error;
  const auto top = std::filesystem::canonical(text::variable("GITHUB_WORKSPACE").value_or("."), error);
  const std::string start = top.string() + "/";
  return !error && text::starts_with(path, start) ? path.substr(start.size()) : path;
}

// Writes each finding once for each name, however many launches have it.
class Annotator {
 public:
  Annotator(std::ostream& out, const Report& report) : out_(out), names_(report) {}

  void notice(const std::string& title, const std::string& message) {
    out_ << workflow_command("notice", title, message);
  }

  void write_placed(const Record& record) {
    const auto listing = analyze::listing_of(record.data());
    if (!listing) return;
    const analyze::HotSpots lines(*listing);
    for (const Finding& finding : record.findings()) {
      const auto culprit = analyze::culprit_of(finding, lines);
      if (!culprit || culprit->spot->line == 0) continue;
      const analyze::Spot& spot = *culprit->spot;
      const std::string& read_from = listing->files.at(spot.file).read_from;
      const std::string title = title_of(record, finding);
      const std::string command =
          "::warning file=" + workflow_property(path_in_checkout(read_from.empty() ? spot.file : read_from)) +
          ",line=" + std::to_string(spot.line) + ",title=" + workflow_property(title) + "::";
      titles_.insert(title);
      if (commands_.insert(command).second) out_ << command << workflow_text(message_of(finding)) << '\n';
    }
  }

  void write_the_rest(const Record& record) {
    for (const Finding& finding : record.findings()) {
      const std::string title = title_of(record, finding);
      if (titles_.insert(title).second) notice(title, message_of(finding));
    }
    if (record.status() == Status::ok) return;
    const std::string title = "kprof: " + names_.of(record) + " is " + to_string(record.status());
    if (titles_.insert(title).second) notice(title, status_text(record));
  }

 private:
  [[nodiscard]] std::string title_of(const Record& record, const Finding& finding) const {
    return "kprof: " + finding.id + " in " + names_.of(record);
  }
  static std::string message_of(const Finding& finding) { return finding.message + "\n" + finding.advice; }

  std::ostream& out_;
  DisplayNames names_;
  std::set<std::string> titles_;
  std::set<std::string> commands_;
};

}  // namespace

std::string workflow_command(std::string_view kind, std::string_view title, std::string_view message) {
  return "::" + std::string(kind) + " title=" + workflow_property(title) + "::" + workflow_text(message) +
         "\n";
}

// GitHub keeps only the first ten of each kind in a step, so what a reader must know comes first.
void write_github(std::ostream& out, const Report& report) {
  Annotator annotator(out, report);
  for (const std::string& warning : warnings_of(report)) annotator.notice("kprof", warning);
  for (const Diagnostic& diagnostic : report.data().diagnostics)
    annotator.notice("kprof: " + diagnostic.code, diagnostic.message + "\n" + diagnostic.fix);
  for (const Record& record : report.records()) annotator.write_placed(record);
  for (const Record& record : report.records()) annotator.write_the_rest(record);
}

}  // namespace kprof::render
