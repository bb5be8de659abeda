#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kprof/launch.hpp"
#include "symbols/type_tree.hpp"

namespace kprof::symbols {

/// What tables call a kernel: its function's name, except that CUTLASS's `Kernel`, `Kernel2` and
/// `device_kernel` go by the name of their template argument.
std::string short_name(const Kernel& kernel);

/// A kernel, and what patterns read of it. The costly parts are worked out at first use, so it is not
/// thread-safe. The kernel must outlive it.
class ParsedKernel {
 public:
  explicit ParsedKernel(const Kernel& kernel);

  [[nodiscard]] const Kernel& kernel() const { return *kernel_; }
  /// These two are printable.
  [[nodiscard]] const std::string& function() const { return function_; }
  [[nodiscard]] const std::string& short_name() const { return short_name_; }

  /// The function, with its namespaces, template arguments and parameters. Empty if it was not demangled.
  [[nodiscard]] const Type& type() const;
  /// The template argument that `short_name` comes from, or null.
  [[nodiscard]] const Type* wrapped_type() const;
  /// The words of `type`, with the short name cut into pieces at its underscores. Each comes once.
  [[nodiscard]] const std::vector<std::string>& words() const;
  /// Sixteen hexadecimal digits that follow from the symbol alone.
  [[nodiscard]] const std::string& hash() const;

 private:
  const Kernel* kernel_;
  std::string function_;
  std::string short_name_;
  mutable std::optional<Type> type_;
  mutable std::optional<std::vector<std::string>> words_;
  mutable std::string hash_;
};

}  // namespace kprof::symbols
