#pragma once

#include <string>
#include <string_view>
#include <vector>

// The built-in sets, as data. Nothing here needs CUPTI.
namespace kprof::model {

struct SetMember {
  std::string_view name;                  ///< What to call it when it is dropped.
  std::vector<std::string_view> choices;  ///< NVIDIA's names for it. The first that a chip has is taken.
  bool only_some_chips = false;  ///< It counts a feature of a few chips, and the rest do not miss it.
};

/// From the smallest to the largest.
std::vector<std::string> set_names();
bool is_set_name(std::string_view name);
/// For these two, `set` is a set's name. The members are in packing order.
std::string_view set_description(std::string_view set);
std::vector<SetMember> members_of(std::string_view set);

/// What every set starts with: the duration, and the warps launched that the self-check needs.
std::vector<SetMember> constant_members();
/// What `timeline` mode samples.
std::vector<SetMember> curve_members();

/// Whether `name` is a member's name or one of its choices.
bool lists(const std::vector<SetMember>& members, std::string_view name);
/// The first built-in set that lists an exact or a short name, or nothing.
std::string_view set_collecting(std::string_view name);

}  // namespace kprof::model
