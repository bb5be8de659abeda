#include "select/nvtx_expression.hpp"

#include <algorithm>

#include "base/text/strings.hpp"

namespace kprof::select {
namespace {

// The parts between the separators that no backslash escapes.
std::vector<std::string_view> split_unescaped(std::string_view spelt, char separator) {
  std::vector<std::string_view> parts;
  std::size_t start = 0;
  for (std::size_t at = 0; at < spelt.size(); ++at) {
    if (spelt[at] == '\\') {
      ++at;
    } else if (spelt[at] == separator) {
      parts.push_back(spelt.substr(start, at - start));
      start = at + 1;
    }
  }
  parts.push_back(spelt.substr(start));
  return parts;
}

bool ends_in_bracket(std::string_view spelt) {
  const auto parts = split_unescaped(spelt, ']');
  return parts.size() > 1 && parts.back().empty();
}

}  // namespace

NvtxExpression::NvtxExpression(std::string_view expression)
    : text_(expression), is_regex_(text::starts_with(expression, "regex:")) {
  if (is_regex_) expression.remove_prefix(std::string_view("regex:").size());
  if (const auto parts = split_unescaped(expression, '@'); parts.size() > 1) {
    if (parts[0] != "<default domain>") domain_ = read_name(parts[0]);
    expression.remove_prefix(parts[0].size() + 1);
  }
  // In a stack a comma is part of a name, as in PyTorch's "aten::add, op_id = 7/".
  const bool is_stack = split_unescaped(expression, '/').size() > 1 || text::starts_with(expression, "[") ||
                        ends_in_bracket(expression);
  for (const std::string_view part : is_stack ? std::vector{expression} : split_unescaped(expression, ','))
    chains_.push_back(read_chain(part));
}

NvtxExpression::Name NvtxExpression::read_name(std::string_view spelt) const {
  Name name;
  // To a regex, an escaped character stands for itself anyway.
  if (is_regex_) name.regex.emplace(spelt);
  for (std::size_t at = 0; at < spelt.size(); ++at) {
    if (spelt[at] == '\\' && at + 1 < spelt.size()) ++at;
    name.whole += spelt[at];
  }
  return name;
}

NvtxExpression::Chain NvtxExpression::read_chain(std::string_view spelt) const {
  const Link any_number{std::nullopt, true};
  const bool starts_outermost = text::starts_with(spelt, "[");
  if (starts_outermost) spelt.remove_prefix(1);
  const bool ends_innermost = ends_in_bracket(spelt);
  if (ends_innermost) spelt.remove_suffix(1);

  Chain chain;
  for (const std::string_view part : split_unescaped(spelt, '/')) {
    if (part == "*") {
      chain.push_back(any_number);
    } else if (!part.empty()) {
      chain.push_back({part == "+" ? std::nullopt : std::optional(read_name(part)), false});
    }
  }
  if (chain.empty()) {
    throw Error("the NVTX expression " + text::quote(text_) +
                " lacks a range's name; it takes NAME/, OUTER/INNER or DOMAIN@NAME/");
  }
  if (!starts_outermost) chain.insert(chain.begin(), any_number);
  if (!ends_innermost) chain.push_back(any_number);
  return chain;
}

bool NvtxExpression::Name::matches(const std::string& name, Matcher& matcher) const {
  return regex ? matcher.search(*regex, name) : name == whole;
}

bool NvtxExpression::describes(const Chain& chain, const Path& stack, Matcher& matcher) {
  // Whether the links so far can stand for exactly the first n ranges.
  std::vector<bool> reaches(stack.size() + 1);
  reaches[0] = true;
  for (const Link& link : chain) {
    if (link.is_any_number) {
      std::fill(std::find(reaches.begin(), reaches.end(), true), reaches.end(), true);
      continue;
    }
    for (std::size_t n = stack.size(); n > 0; --n)
      reaches[n] = reaches[n - 1] && (!link.name || link.name->matches(stack[n - 1], matcher));
    reaches[0] = false;
  }
  return reaches.back();
}

bool NvtxExpression::matches(const Path& path, const std::vector<NvtxFacts>& facts, Matcher& matcher) const {
  // Each domain has a stack of its own. A started range may be named in it, but is never in the way.
  Path all;
  Path pushed;
  for (std::size_t i = 0; i < path.size(); ++i) {
    const bool is_default = facts.empty() || facts[i].domain.empty();
    if (domain_ ? is_default || !domain_->matches(facts[i].domain, matcher) : !is_default) continue;
    all.push_back(path[i]);
    if (facts.empty() || !facts[i].is_started) pushed.push_back(path[i]);
  }
  return std::all_of(chains_.begin(), chains_.end(), [&](const Chain& chain) {
    return describes(chain, all, matcher) ||
           (pushed.size() != all.size() && describes(chain, pushed, matcher));
  });
}

}  // namespace kprof::select
