#pragma once

#include <string>

namespace kprof::model {

/// One text for all the ways in which C++, C and Python write one value in a label: `1`, `1.0`, `true` and
/// `True` all give `1`. Any other text is its own meaning, so the versions `1.1` and `1.10` stay apart.
std::string label_meaning(const std::string& value);

}  // namespace kprof::model
