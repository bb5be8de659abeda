#pragma once

#include "kprof/sweep.hpp"
#include "render/document.hpp"

namespace kprof::render {

/// Which point is the best, what it ties with, and why it beats the next. It holds users' text unescaped.
std::string sweep_conclusion(const Sweep& sweep);

/// The sweep's name with the labels that all its points share.
std::string sweep_title(const Sweep& sweep);

void write_sweep(Document& document, const Sweep& sweep);

}  // namespace kprof::render
