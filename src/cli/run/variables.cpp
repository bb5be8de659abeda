#include "cli/run/variables.hpp"

#include <cstdlib>

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "base/text/variable_names.hpp"

namespace kprof::cli {

std::optional<std::string> Variables::find(const std::string& name) const {
  const auto change = changes_.find(name);
  return change != changes_.end() ? change->second : text::variable(name.c_str());
}

bool Variables::is_on(const std::string& name) const {
  const auto value = find(name);
  return value && text::read_flag(name, *value);
}

void Variables::set(const std::string& name, const std::string& value) {
  changes_[name] = value;
  unasked_.erase(name);
}

void Variables::set_unasked(const std::string& name, const std::string& value) {
  changes_[name] = value;
  unasked_.insert(name);
}

void Variables::set_default(const std::string& name, const std::string& value) {
  if (!find(name)) set_unasked(name, value);
}

void Variables::append(const std::string& name, const std::string& entry) {
  const auto others = find(name);
  set(name, others ? *others + ":" + entry : entry);
}

void Variables::unset(const std::string& name) { changes_[name] = std::nullopt; }

void Variables::apply() const {
  for (const auto& [name, value] : changes_) {
    if (value) setenv(name.c_str(), value->c_str(), 1);
    if (!value) unsetenv(name.c_str());
  }
  setenv(text::set_by_command_variable, text::join({unasked_.begin(), unasked_.end()}, ",").c_str(), 1);
}

}  // namespace kprof::cli
