#include "analyze/compare/compiler_facts.hpp"

#include <array>
#include <cmath>

#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "model/model.hpp"
#include "symbols/kernel_names.hpp"

namespace kprof::analyze {
namespace {

constexpr std::size_t longest_instance_name = 160;

struct CompilerFact {
  const char* metric;
  const char* title;
  const char* unit;
};

constexpr std::array compiler_facts = {
    CompilerFact{"registers", "registers", ""},
    CompilerFact{"local_memory_per_thread", "local memory", "byte"},
    CompilerFact{"spill_store_bytes", "spill stores", "byte"},
    CompilerFact{"static_shared_memory", "static shared memory", "byte"},
    CompilerFact{"dynamic_shared_memory", "dynamic shared memory", "byte"},
    CompilerFact{"theoretical_occupancy", "theoretical occupancy", "%"},
};

// Bytes are not rounded to kilobytes, which could hide the change.
std::string describe_change(const CompilerFact& fact, double before, double after) {
  const std::string title = fact.title;
  if (std::string_view(fact.unit) != "byte")
    return title + " " + text::quantity(before, fact.unit) + " to " + text::quantity(after, fact.unit);
  if (before == 0) {
    return text::starts_with(title, "spill") ? "now spills " + text::quantity(after) + " bytes"
                                             : "now uses " + text::quantity(after) + " bytes of " + title;
  }
  return title + " " + text::quantity(before) + " to " + text::quantity(after) + " bytes";
}

}  // namespace

std::string describe_compiler_changes(const Record& before, const Record& after) {
  std::vector<std::string> changes;
  for (const CompilerFact& fact : compiler_facts) {
    const auto old_value = before.data().find(fact.metric);
    const auto new_value = after.data().find(fact.metric);
    // Nsight Compute's exports round the occupancy to two decimals.
    if (old_value && new_value && std::abs(*old_value - *new_value) > 0.01)
      changes.push_back(describe_change(fact, *old_value, *new_value));
  }
  return text::join(changes, "; ");
}

std::string instance_name(const Record& record) {
  const auto& kernel = record.data().subject->kernel;
  const std::size_t start = kernel ? kernel->demangled.find(kernel->function + "<") : std::string::npos;
  if (start == std::string::npos) return record.name();
  const std::size_t end = symbols::after_brackets(kernel->demangled, start + kernel->function.size());
  std::string name = kernel->demangled.substr(start, end - start);
  constexpr std::string_view cast = "(int)";
  for (std::size_t at = 0; (at = name.find(cast, at)) != std::string::npos;) name.erase(at, cast.size());
  return text::shortened(name, longest_instance_name);
}

std::string instance_detail(const Record& before, const Record& after) {
  const std::string old_name = instance_name(before);
  const std::string new_name = instance_name(after);
  if (old_name != new_name) return old_name + " -> " + new_name;
  return old_name == before.name() ? "" : old_name;
}

}  // namespace kprof::analyze
