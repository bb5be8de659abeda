#pragma once

#include <string>
#include <vector>

#include "io/text_table.hpp"
#include "render/diff/diff_data.hpp"

// What a diff shows, the same in text, Markdown and HTML. All of it is users' text, unescaped.
namespace kprof::render {

/// A table, as cells of text.
struct Grid {
  struct Row {
    std::vector<std::string> cells;
    bool stands_out = false;  ///< Its change is large enough to draw the eye to.
  };

  std::string title;
  std::vector<io::TextTable::Column> columns;
  std::vector<Row> rows;
  std::vector<std::string> notes = {};
};

/// A limit that leaves nothing out.
inline constexpr std::size_t unabridged = SIZE_MAX;

/// Whether the diff is one pair and nothing else, and so needs no table of pairs.
bool is_one_pair(const Diff& diff);

/// A row for each of the first `most` pairs.
Grid grid_of_pairs(const Diff& diff, std::size_t most);
/// What was added, and what was removed, with the first `most` of each.
std::vector<Grid> grids_of_unpaired(const Diff& diff, std::size_t most);

/// The changes of the launch, a status that is not `ok`, and which of the repeats is shown.
std::vector<std::string> pair_captions(const DiffPair& pair);
/// No rows unless both records have source lines.
Grid grid_of_lines(const DiffPair& pair);
/// Of the metrics that belong to no section, it lists at most `most_others`, and notes how many more there
/// are.
std::vector<Grid> grids_of_sections(const DiffPair& pair, std::size_t most_others);

}  // namespace kprof::render
