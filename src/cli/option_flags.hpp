#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/command.hpp"
#include "kprof/filter.hpp"

// The flags that come from the library's tables of options.
namespace kprof::cli {

/// An entry of `kprof_flags_json`.
struct OptionFlag {
  /// Its first long name, under which Arguments has it.
  [[nodiscard]] std::string key() const;
  /// What was typed for it, in order. A switch gives "1" or "0". Throws Error, naming the flag, for a value
  /// that the option refuses.
  [[nodiscard]] std::vector<std::string> values_in(const Arguments& arguments) const;
  /// Throws Error, which starts with `source`, if the option refuses this value.
  void check(const std::string& source, const std::string& text) const;
  void declare_in(std::vector<Parameter>& parameters) const;

  [[nodiscard]] bool is_for_kernels() const { return target == "kernel_filter"; }

  std::string names;
  std::string value;
  std::string help;
  std::string target;
  std::string option;
  std::string variable;
  std::string separator;
  std::string mode;
};

/// The session's options, then the kernel filter's, then the range filter's.
const std::vector<OptionFlag>& option_flags();

/// Nothing if no flag of the kernel filter was given.
std::optional<KernelFilter> filter_from_flags(const Arguments& arguments);

}  // namespace kprof::cli
