#include "select/symbol_outline.hpp"

#include <algorithm>
#include <cstdint>

#include "text/strings.hpp"

namespace kprof::select {
namespace {

// A demangler may recurse at each one.
constexpr std::size_t most_expression_tokens = 1000;

/// A part of a symbol, with its back-references written out.
struct Extent {
  std::size_t size = 1;
  std::size_t depth = 0;

  Extent& operator+=(Extent part) {
    size = std::min(size + part.size, largest_expansion + 1);
    depth = std::max(depth, part.depth);
    return *this;
  }
};

/// The toolkit's demangler reads some constructs several times, so its time doubles each time that they nest.
Extent reread(Extent part, std::size_t times) { return part += {part.size * (times - 1), 0}; }

bool is_one_of(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }
bool is_lower(char c) { return c >= 'a' && c <= 'z'; }

/// Walks the Itanium C++ ABI's grammar, numbering the parts that can be referred back to as a demangler does.
/// Once lost it has nothing left to read, so every loop ends.
// NOLINTBEGIN(misc-no-recursion): `nested` bounds the depth.
class SymbolWalk {
 public:
  explicit SymbolWalk(std::string_view mangled) : rest_(mangled) {}

  SymbolOutline outline() && {
    const Extent whole = encoding();
    const bool understood = !lost_ && (rest_.empty() || is_one_of(peek(), ".$"));
    if (!named_ || (!understood && !too_deep_)) names_.clear();
    return {std::move(names_), understood && whole.size <= largest_expansion};
  }

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }
  Extent lose() {
    lost_ = true;
    rest_ = {};
    return {};
  }
  Extent give_up() {
    too_deep_ = true;
    return lose();
  }
  Extent skip(std::size_t length) {
    if (length > rest_.size()) return lose();
    rest_.remove_prefix(length);
    return {length, 0};
  }
  bool take(std::string_view prefix) {
    if (!text::starts_with(rest_, prefix)) return false;
    skip(prefix.size());
    return true;
  }
  Extent through(char last) { return skip(std::min(rest_.find(last), rest_.size()) + 1); }
  std::size_t number(std::size_t base) {
    std::size_t value = 0;
    for (; text::is_digit(peek()) || (base == 36 && peek() >= 'A' && peek() <= 'Z'); skip(1)) {
      const int digit = text::is_digit(peek()) ? peek() - '0' : peek() - 'A' + 10;
      value = std::min(value * base + static_cast<std::size_t>(digit), longest_symbol);
    }
    return value;
  }
  Extent remember(Extent part) { return parts_.emplace_back(part); }

  Extent nested(Extent (SymbolWalk::*read)()) {
    Extent part;
    if (++depth_ <= deepest_symbol) part = (this->*read)();
    if (depth_-- + part.depth > deepest_symbol) return give_up();
    return {part.size, part.depth + 1};
  }
  Extent list(Extent (SymbolWalk::*read)()) {
    Extent all;
    while (!lost_ && !take("E")) all += nested(read);
    return all;
  }

  Extent encoding() {
    if (take("TS") || take("TI") || take("TV")) return nested(&SymbolWalk::type);
    Extent all = name();
    named_ = named_ || (depth_ == 0 && !lost_);
    parameter_ = {std::max(parameter_.size, last_arguments_.size),
                  std::max(parameter_.depth, last_arguments_.depth)};
    while (!rest_.empty() && !is_one_of(peek(), "E.$")) all += nested(&SymbolWalk::type);
    return all;
  }

  Extent name() {
    if (take("N")) return scoped_name();
    if (take("Z")) return local_name();
    const bool referred = !take("St") && peek() == 'S';
    const Extent head = referred ? back_reference() : unqualified_name();
    if (peek() != 'I') return head;
    return with_arguments(referred ? head : remember(head));
  }

  Extent scoped_name() {
    while (is_one_of(peek(), "rVKRO")) skip(1);
    Extent all;
    while (!lost_ && !take("E")) {
      if (take("M")) continue;
      if (peek() == 'S') {
        all += back_reference();
        continue;
      }
      if (peek() == 'I') {
        all = with_arguments(all);
      } else if (peek() == 'T') {
        all += template_parameter();
      } else {
        all += take("Dt") || take("DT") ? list(&SymbolWalk::expression) : unqualified_name();
      }
      if (peek() != 'E') remember(all);
    }
    return all;
  }

  Extent local_name() {
    Extent all = reread(nested(&SymbolWalk::encoding), 2);
    if (!take("E")) return lose();
    if (take("d")) through('_');
    if (!take("s")) all += nested(&SymbolWalk::name);
    if (take("__")) {
      through('_');
    } else if (peek() == '_' && text::is_digit(peek(1))) {
      skip(2);
    }
    return all;
  }

  std::string_view identifier() {
    const std::size_t length = number(10);
    const std::string_view word = rest_.substr(0, length);
    if (length == 0) lose();
    skip(length);
    return word;
  }

  Extent unqualified_name() {
    Extent all;
    take("L");
    if (text::is_digit(peek())) {
      const std::string_view word = identifier();
      all.size = word.size();
      const bool anonymous = text::starts_with(word, "_GLOBAL__N") || text::starts_with(word, "_INTERNAL");
      if (depth_ == 0 && !anonymous) names_.push_back(word);
    } else {
      if (take("Ul")) {
        all = list(&SymbolWalk::type);
        through('_');
      } else if (take("Ut")) {
        through('_');
      } else if (take("cv") || take("CI1") || take("CI2")) {
        all = nested(&SymbolWalk::type);
      } else {
        all = is_lower(peek()) || is_one_of(peek(), "CD") ? skip(2) : lose();
      }
      if (depth_ == 0) names_.clear();
    }
    while (take("B")) all += {identifier().size(), 0};
    return all;
  }

  Extent back_reference() {
    skip(1);
    if (is_lower(peek())) return skip(1);
    const std::size_t index = peek() == '_' ? 0 : number(36) + 1;
    return take("_") && index < parts_.size() ? parts_[index] : lose();
  }

  Extent template_parameter() {
    through('_');
    return parameter_;
  }

  Extent with_arguments(Extent head) {
    if (!take("I")) return head;
    named_ = named_ || depth_ == 0;
    last_arguments_ = list(&SymbolWalk::argument);
    return head += last_arguments_;
  }

  Extent argument() {
    if (take("X")) return list(&SymbolWalk::expression);
    if (take("J") || take("I")) {
      Extent pack;
      for (std::size_t length = 1; !lost_ && !take("E"); ++length) {
        pack += nested(&SymbolWalk::argument);
        longest_pack_ = std::max(longest_pack_, length);
      }
      return pack;
    }
    return take("L") ? literal() : type();
  }

  Extent literal() {
    Extent all =
        take("_Z") || take("Z") ? reread(nested(&SymbolWalk::encoding), 2) : nested(&SymbolWalk::type);
    return all += through('E');
  }

  Extent type() {
    const char first = peek();
    if (is_one_of(first, "rVK")) {
      while (is_one_of(peek(), "rVK")) skip(1);
      // A member function's qualifiers belong to its type.
      return peek() == 'F' ? type() : remember(nested(&SymbolWalk::type));
    }
    if (take("u")) return remember(with_arguments({identifier().size(), 0}));
    if (is_lower(first)) return skip(1);
    if (first == 'S' && peek(1) != 't') {
      const Extent referred = back_reference();
      return peek() == 'I' ? remember(with_arguments(referred)) : referred;
    }
    if (first == 'T') {
      const Extent parameter = remember(template_parameter());
      return peek() == 'I' ? remember(with_arguments(parameter)) : parameter;
    }
    if (take("Do")) return nested(&SymbolWalk::type);
    if (take("DF")) {
      number(10);
      return skip(1);
    }
    if (first == 'D' && !is_one_of(peek(1), "ptTv")) return skip(2);
    return remember(compound_type());
  }

  Extent compound_type() {
    if (take("F")) return reread(list(&SymbolWalk::function_part), 2);
    if (take("Dt") || take("DT")) return list(&SymbolWalk::expression);
    if (take("Dp")) {
      const Extent pattern = nested(&SymbolWalk::type);
      return reread(pattern, longest_pack_);
    }
    Extent all;
    if (take("M")) {
      all = nested(&SymbolWalk::type);
    } else if (take("A") || take("Dv")) {
      number(10);
      while (!lost_ && !take("_")) all += nested(&SymbolWalk::expression);
    } else if (peek() == 'U' && text::is_digit(peek(1))) {
      skip(1);
      all.size = identifier().size();
    } else {
      if (!is_one_of(peek(), "PROCG")) return name();
      skip(1);
      return all += nested(&SymbolWalk::type);
    }
    return reread(all += nested(&SymbolWalk::type), 3);
  }

  Extent function_part() {
    return peek() == 'Y' || (is_one_of(peek(), "RO") && peek(1) == 'E') ? skip(1) : type();
  }

  /// One token of an expression. Operands follow their operator, so only lists need more than that.
  Extent expression() {
    if (++tokens_ > most_expression_tokens) return give_up();
    if (take("L")) return literal();
    if (peek() == 'T') return with_arguments(template_parameter());
    if (text::is_digit(peek()) || take("on")) return with_arguments(unqualified_name());
    if (take("fp") || take("fL")) return through('_');
    if (take("cl") || take("il")) return list(&SymbolWalk::expression);
    if (take("sP")) return list(&SymbolWalk::argument);
    if (take("sr")) {
      if (!text::is_digit(peek())) return type();
      return list(&SymbolWalk::expression);
    }
    const bool braced = take("tl");
    if (braced || take("cv")) {
      Extent all = reread(type(), 2);
      return braced || take("_") ? all += list(&SymbolWalk::expression) : all;
    }
    for (const char* typed : {"st", "at", "ti", "dc", "sc", "cc", "rc"}) {
      if (take(typed)) return reread(type(), 2);
    }
    return is_lower(peek()) ? skip(2) : lose();
  }

  std::string_view rest_;
  std::vector<Extent> parts_;
  std::vector<std::string_view> names_;
  Extent last_arguments_;
  Extent parameter_;  ///< No template parameter stands for more than this.
  std::size_t longest_pack_ = 1;
  std::size_t depth_ = 0;
  std::size_t tokens_ = 0;
  bool named_ = false;
  bool lost_ = false;
  bool too_deep_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

SymbolOutline outline_symbol(std::string_view symbol) {
  if (!text::starts_with(symbol, "_Z") || symbol.size() > longest_symbol) return {};
  return SymbolWalk(symbol.substr(2)).outline();
}

}  // namespace kprof::select
