#include "render/source_text.hpp"

#include <algorithm>
#include <set>

#include "analyze/findings/stalls.hpp"
#include "analyze/source/hot_spots.hpp"
#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"

namespace kprof::render {
namespace {

constexpr std::size_t most_lines_listed = 10;
constexpr std::size_t widest_source_text = 70;

std::string share_text(std::int64_t part, std::int64_t whole) {
  return part > 0 && whole > 0
             ? text::quantity(100 * static_cast<double>(part) / static_cast<double>(whole), "%")
             : "";
}

// How many times its ideal an access takes, if that is noticeably more.
std::string excess_text(std::int64_t excess, std::int64_t ideal) {
  if (excess == 0 || excess < ideal / 10) return "";
  return text::fixed(1 + static_cast<double>(excess) / static_cast<double>(ideal), 1) + "x";
}

std::string source_of(const analyze::Spot& spot, const analyze::Listing& listing) {
  const auto file = listing.files.find(spot.file);
  if (file == listing.files.end()) return "";
  const auto line = file->second.text.find(spot.line);
  if (line == file->second.text.end()) return "";
  return text::shortened(text::printable(text::trim(line->second)), widest_source_text);
}

}  // namespace

std::optional<analyze::Listing> listing_to_show(const Record& record, analyze::SourceReader& reader) {
  auto listing = record.data().usable() ? analyze::listing_of(record.data()) : std::nullopt;
  if (listing && !listing->source_was_read) reader.read_into(*listing);
  return listing;
}

std::string stall_in_words(const std::string& reason) {
  for (const analyze::Stall& stall : analyze::stall_table) {
    if (analyze::sampled_name(stall) == reason) return std::string(stall.in_brief);
  }
  return reason;
}

void write_hottest_lines(Document& document, const Record& record) {
  if (!analyze::has_listing(record.data())) return;
  analyze::SourceReader reader;
  const auto listing = listing_to_show(record, reader);
  if (!listing) return;
  const analyze::HotSpots lines(*listing);
  const std::int64_t samples = lines.total.samples();
  const std::int64_t executions = lines.total.count("executions");

  constexpr auto right = io::TextTable::right;
  io::TextTable table({{"samples", right},
                       {"executed", right},
                       {"where"},
                       {"mostly waits for"},
                       {"sectors", right},
                       {"wavefronts", right},
                       {"source"}});
  std::set<std::string> notes;
  for (std::size_t i = 0; i < std::min(lines.spots.size(), most_lines_listed); ++i) {
    const analyze::Spot& spot = lines.spots[i];
    const analyze::InstructionFigures& figures = spot.figures;
    table.add({share_text(figures.samples(), samples), share_text(figures.count("executions"), executions),
               spot.name, stall_in_words(figures.main_stall()),
               excess_text(figures.excess_sectors(), figures.count("ideal_global_sectors")),
               excess_text(figures.excess_wavefronts(), figures.count("ideal_shared_wavefronts")),
               source_of(spot, *listing)});
    if (const auto file = listing->files.find(spot.file); file != listing->files.end())
      notes.insert(file->second.note);
  }
  const std::string basis = samples > 0
                                ? text::quantity(static_cast<double>(samples)) + " samples"
                                : text::quantity(static_cast<double>(executions)) + " instructions executed";
  document.table(table,
                 (listing->files.empty() ? "Hottest Instructions, of " : "Hottest Lines, of ") + basis);
  for (const std::string& note : notes) document.paragraph(note);
}

}  // namespace kprof::render
