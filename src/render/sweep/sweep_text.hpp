#pragma once

#include "kprof/sweep.hpp"
#include "render/document.hpp"

namespace kprof::render {

/// A row for each point, the best first.
io::TextTable table_of_points(const Sweep& sweep);

/// Which point is the best, what it ties with, and why it beats the next. It holds users' text unescaped.
std::string sweep_conclusion(const Sweep& sweep);

/// The sweep's name with the labels that all its points share.
std::string sweep_title(const Sweep& sweep);

void write_sweep(Document& document, const Sweep& sweep);

}  // namespace kprof::render
