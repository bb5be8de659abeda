#pragma once

#include <string>
#include <string_view>

// Figures as they read inside a sentence.
namespace kprof::analyze {

/// About three digits: `65M`, `16.7%`, `41.2 us`, `0`.
std::string brief_figure(double value, std::string_view unit = {});
/// `bank conflicts 65M to 0`
std::string change_text(std::string_view label, double before, double after, std::string_view unit = {});
/// From two positive times: `1.04x faster`, `1.8x slower`, `20x faster`.
std::string speed_text(double before, double after);

}  // namespace kprof::analyze
