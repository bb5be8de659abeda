#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

namespace kprof::cli {

/// The environment of the program: this command's own, with changes.
class Variables {
 public:
  /// What the program would see. Nothing if the variable is unset or empty.
  [[nodiscard]] std::optional<std::string> find(const std::string& name) const;
  /// Whether a switch's variable is set and on. Throws Error if it is neither on nor off.
  [[nodiscard]] bool is_on(const std::string& name) const;

  void set(const std::string& name, const std::string& value);
  /// For a value that the user did not ask for, so a session that ignores it makes no remark.
  void set_unasked(const std::string& name, const std::string& value);
  /// As `set_unasked`, unless the variable has a value.
  void set_default(const std::string& name, const std::string& value);
  /// Adds an entry at the end of a list with colons, such as LD_PRELOAD.
  void append(const std::string& name, const std::string& entry);
  void unset(const std::string& name);

  /// Makes the changes in this process, which is about to become the program.
  void apply() const;

 private:
  std::map<std::string, std::optional<std::string>> changes_;
  std::set<std::string> unasked_;
};

}  // namespace kprof::cli
