#pragma once

#include <string>

#include "analyze/source/source_reader.hpp"
#include "render/document.hpp"

namespace kprof::render {

/// A record's listing with its source text, which is read from disk unless the record holds it. Nothing for
/// a record that has no lines, or whose figures cannot be trusted.
std::optional<analyze::Listing> listing_to_show(const Record& record, analyze::SourceReader& reader);

/// A stall reason in a few plain words, such as `global memory`. One that kprof does not know stays as it is.
std::string stall_in_words(const std::string& reason);

/// The ten hottest lines of a record, if it has lines.
void write_hottest_lines(Document& document, const Record& record);

}  // namespace kprof::render
