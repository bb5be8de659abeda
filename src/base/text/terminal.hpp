#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// Text that is safe to print, whoever wrote it.
namespace kprof::text {

/// One line of valid UTF-8 that cannot steer a terminal: control characters, characters that reorder text and
/// stray bytes become `\xNN`.
std::string printable(std::string_view text);
/// As `printable`, but line feeds stay.
std::string printable_lines(std::string_view text);

/// The terminal columns that printable text takes.
std::size_t width(std::string_view text);
/// Printable text in at most `columns` columns, with "..." in place of its middle if it was longer.
std::string shortened(std::string_view text, std::size_t columns);
/// Breaks printable text at spaces. The first line starts with `lead`, the others with as many spaces, and
/// each ends in a line feed.
std::string wrapped(std::string_view lead, std::string_view text, std::size_t columns = 100);

}  // namespace kprof::text
