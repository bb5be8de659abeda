#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace kprof::text {

/// Up to `most` candidates, the most like `wanted` first, however unlike it they are.
std::vector<std::string> nearest(std::string_view wanted, const std::vector<std::string>& candidates,
                                 std::size_t most);

/// The candidate for which `wanted` could be a slip.
std::optional<std::string> likely_meant(std::string_view wanted, const std::vector<std::string>& candidates);
/// `; did you mean "x"?` for that one, and otherwise nothing.
std::string did_you_mean(std::string_view wanted, const std::vector<std::string>& candidates);

}  // namespace kprof::text
