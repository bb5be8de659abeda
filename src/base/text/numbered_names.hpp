#pragma once

#include <string>
#include <string_view>

namespace kprof::text {

/// "step 12" gives "step *". PyTorch's emit_nvtx ends a name in several numbers, as in
/// "aten::mm, seq = 5, op_id = 12", and each of them gets a star.
std::string with_stars_for_numbers(std::string_view name);

}  // namespace kprof::text
