#include "analyze/source/listing.hpp"

#include <algorithm>
#include <set>

#include "symbols/kernel_names.hpp"

namespace kprof::analyze {
namespace {

bool may_be_one_function(const Listing::Function& a, const Listing::Function& b) {
  return a.symbol == b.symbol && (a.code_hash == b.code_hash || a.code_hash.empty() || b.code_hash.empty());
}

void add_function(Listing::Function& known, const Listing::Function& more) {
  if (known.code_hash.empty()) {
    known.code_hash = more.code_hash;
    known.architecture = more.architecture;
  }
  for (const auto& [offset, instruction] : more.instructions) {
    const auto [at, is_new] = known.instructions.try_emplace(offset, instruction);
    if (is_new) continue;
    InstructionFigures sum = at->second.figures;
    sum.add(instruction.figures);
    if (at->second.line == 0 && (instruction.line > 0 || at->second.encoding.empty()))
      at->second = instruction;
    at->second.figures = std::move(sum);
  }
}

}  // namespace

// A symbol can be thousands of bytes long, which is too much to repeat for each instruction.
std::vector<std::string> Listing::function_names() const {
  std::vector<std::string> names;
  std::set<std::string> taken;
  for (const Function& function : functions) {
    std::string name = symbols::name_kernel(function.symbol).function;
    while (!taken.insert(name).second) name += "#" + std::to_string(names.size() + 1);
    names.push_back(std::move(name));
  }
  return names;
}

InstructionFigures Listing::total() const {
  InstructionFigures sum;
  for (const Function& function : functions) {
    for (const auto& [offset, instruction] : function.instructions) sum.add(instruction.figures);
  }
  return sum;
}

void Listing::add(const Listing& more) {
  for (const Function& function : more.functions) {
    const auto known = std::find_if(functions.begin(), functions.end(), [&](const Function& each) {
      return may_be_one_function(each, function);
    });
    known == functions.end() ? functions.push_back(function) : add_function(*known, function);
  }
  for (const auto& [path, file] : more.files) {
    const auto [at, is_new] = files.try_emplace(path, file);
    if (!is_new) at->second.text.insert(file.text.begin(), file.text.end());
  }
  source_was_read = source_was_read && more.source_was_read;
}

}  // namespace kprof::analyze
