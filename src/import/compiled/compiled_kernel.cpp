#include "import/compiled/compiled_kernel.hpp"

#include "base/text/strings.hpp"
#include "kprof/error.hpp"

namespace kprof::importers {

std::optional<int> architecture_number(std::string_view architecture) {
  if (!text::starts_with(architecture, "sm_")) return std::nullopt;
  architecture.remove_prefix(3);
  if (!architecture.empty() && text::is_letter(architecture.back())) architecture.remove_suffix(1);
  const auto number = text::to_unsigned(architecture);
  return number && *number >= 10 && *number < 1000 ? std::optional(static_cast<int>(*number)) : std::nullopt;
}

// From sm_90 on, the size is either zero or includes the kilobyte that the driver reserves in each block.
// `ptxas -v` leaves that kilobyte out, and the occupancy calculator adds it by itself.
int own_shared_memory(int linked_size, std::string_view architecture) {
  constexpr int reserved = 1024;
  const bool includes_reserved = architecture_number(architecture) >= 90 && linked_size >= reserved;
  return includes_reserved ? linked_size - reserved : linked_size;
}

int read_resource(std::string_view number, std::string_view what) {
  constexpr std::uint64_t most = 1'000'000'000;  // Two of them can be added in an int.
  const auto count = text::to_unsigned(number);
  if (count && *count <= most) return static_cast<int>(*count);
  throw Error(text::quote(number) + " is not a count of " + std::string(what));
}

}  // namespace kprof::importers
