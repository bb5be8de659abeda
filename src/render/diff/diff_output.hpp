#pragma once

#include <iosfwd>

#include "kprof/diff.hpp"

namespace kprof::render {

/// The formats for reading: `text`, `table`, `details` and `markdown`.
void write_diff_text(std::ostream& out, const Diff& diff, Format format);
/// One page with no script.
void write_diff_html(std::ostream& out, const Diff& diff);

}  // namespace kprof::render
