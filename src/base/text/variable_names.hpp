#pragma once

#include <array>

// The variables that set no option. The others are in the tables of options and of filters' options.
namespace kprof::text {

constexpr const char* cupti_library_variable = "KPROF_CUPTI_LIBRARY";
constexpr const char* unmeasured_variable = "KPROF_UNMEASURED";
/// The variables that `kprof run` or `kprof replay` has set unasked, between commas.
constexpr const char* set_by_command_variable = "KPROF_SET_BY_COMMAND";
/// The id of the only process that may have an implicit session.
constexpr const char* only_process_variable = "KPROF_ONLY_PROCESS";

inline constexpr std::array variables_without_option{cupti_library_variable, unmeasured_variable,
                                                     set_by_command_variable, only_process_variable};

}  // namespace kprof::text
