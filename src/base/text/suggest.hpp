#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kprof::text {

/// Up to `most` candidates, the most like `wanted` first, however unlike it they are.
std::vector<std::string> nearest(std::string_view wanted, const std::vector<std::string>& candidates,
                                 std::size_t most);

/// The candidate of which `wanted` could be a misspelling.
std::optional<std::string> likely_meant(std::string_view wanted, const std::vector<std::string>& candidates);
/// `; did you mean "x"?` for that candidate, or empty if there is none.
std::string did_you_mean(std::string_view wanted, const std::vector<std::string>& candidates);

}  // namespace kprof::text
