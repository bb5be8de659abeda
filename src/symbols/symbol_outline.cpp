#include "symbols/symbol_outline.hpp"

#include <algorithm>

#include "symbols/symbol_cursor.hpp"

namespace kprof::symbols {
namespace {

constexpr std::string_view unary_operators = "ps ng ad de co nt pp mm dl da";
constexpr std::string_view binary_operators =
    "pl mi ml dv rm an or eo aS pL mI mL dV rM aN oR eO ls rs lS rS eq ne lt gt le ge ss aa oo cm pm pt ix";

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

/// Walks the Itanium C++ ABI's grammar, numbering the parts that can be referred back to as a demangler does.
/// It is strict, because the toolkit's demangler can hang or crash on a malformed symbol.
// NOLINTBEGIN(misc-no-recursion): `nested` bounds the depth.
class SymbolWalk : SymbolCursor {
 public:
  using SymbolCursor::SymbolCursor;

  SymbolOutline outline() && {
    const Extent whole = encoding();
    if (!named_) names_.clear();
    return {std::move(names_), !lost() && (at_end() || at(".$")) && whole.size <= largest_expansion};
  }

 private:
  using Rule = Extent (SymbolWalk::*)();

  Extent remember(Extent part) { return parts_.emplace_back(part); }

  Extent nested(Rule rule) {
    Extent part;
    if (++depth_ <= deepest_symbol) part = (this->*rule)();
    expect(depth_-- + part.depth <= deepest_symbol);
    return {part.size, part.depth + 1};
  }
  Extent inner_type() { return nested(&SymbolWalk::type); }

  Extent list(Rule rule) {
    Extent all;
    while (!lost() && !take("E")) all += nested(rule);
    return all;
  }

  Extent encoding() {
    if (take_code("TS TI TV")) return inner_type();
    Extent all = name();
    named_ = named_ || (depth_ == 0 && !lost());
    parameter_ = {std::max(parameter_.size, last_arguments_.size),
                  std::max(parameter_.depth, last_arguments_.depth)};
    while (!at_end() && !at("E.$")) all += inner_type();
    return all;
  }

  Extent name() {
    if (take("N")) return scoped_name();
    if (take("Z")) return local_name();
    const bool referred = !take("St") && take("S");
    const Extent head = referred ? back_reference() : unqualified_name();
    return at("I") && !referred ? with_arguments(remember(head)) : with_arguments(head);
  }

  Extent scoped_name() {
    take_all("rVKRO");
    Extent all;
    if (take("S")) {
      all = back_reference();
    } else {
      expect(!at("IE"));
      all = take("T") ? template_parameter() : take_code("Dt DT") ? closed_expression() : unqualified_name();
      if (!at("E")) remember(all);
    }
    while (!lost() && !take("E")) {
      take("M");
      all = at("I") ? with_arguments(all) : all += unqualified_name();
      if (!at("E")) remember(all);
    }
    return all;
  }

  Extent local_name() {
    Extent all = reread(nested(&SymbolWalk::encoding), 2);
    expect(take("E"));
    if (take("d")) digits_until("_");
    if (!take("s")) all += nested(&SymbolWalk::name);
    if (take("__")) {
      digits_until("_");
    } else if (text::is_digit(peek(1)) && take("_")) {
      take_letter("0123456789");
    }
    return all;
  }

  Extent unqualified_name() {
    Extent all;
    if (take("L") || at_digit()) {
      const std::string_view word = identifier();
      all.size = word.size();
      const bool anonymous = text::starts_with(word, "_GLOBAL__N") || text::starts_with(word, "_INTERNAL");
      if (depth_ == 0 && !anonymous) names_.push_back(word);
    } else {
      const bool lambda = take("Ul");
      if (lambda) all = list(&SymbolWalk::type);
      if (lambda || take("Ut")) {
        digits_until("_");
      } else if (take("cv") || take("CI1") || take("CI2")) {
        all = inner_type();
      } else {
        expect(take_code(unary_operators) || take_code(binary_operators) ||
               take_code("cl nw na C1 C2 C3 D0 D1 D2"));
      }
      if (depth_ == 0) names_.clear();
    }
    while (take("B")) all += {identifier().size(), 0};
    return all;
  }

  Extent back_reference() {
    if (take_letter("tabsiod")) return {};
    const std::size_t index = at("_") ? 0 : number(36) + 1;
    expect(take("_") && index < parts_.size());
    return lost() ? Extent() : parts_[index];
  }

  Extent template_parameter() {
    digits_until("_");
    return parameter_;
  }

  Extent with_arguments(Extent head) {
    if (!take("I")) return head;
    named_ = named_ || depth_ == 0;
    last_arguments_ = list(&SymbolWalk::argument);
    return head += last_arguments_;
  }

  Extent argument() {
    if (take("X")) return closed_expression();
    if (take("L")) return literal();
    if (!take_letter("JI")) return type();
    Extent pack;
    for (std::size_t length = 1; !lost() && !take("E"); ++length) {
      pack += nested(&SymbolWalk::argument);
      longest_pack_ = std::max(longest_pack_, length);
    }
    return pack;
  }

  Extent literal() {
    if (take("_Z") || take("Z")) {
      const Extent named = reread(nested(&SymbolWalk::encoding), 2);
      expect(take("E"));
      return named;
    }
    Extent all = inner_type();
    take("n");
    return all += {digits_until("E", "abcdef"), 0};
  }

  Extent type() {
    if (take_letter("vwbcahstijlmxynofdegz") || take_code("Da Dc Dd De Df Dh Di Dn Ds Du")) return {};
    if (take("DF")) {
      number();
      expect(take_letter("_bx"));
      return {};
    }
    if (take_all("rVK") > 0) {
      // A member function's qualifiers belong to its type.
      return at("F") || (at("D") && peek(1) == 'o') ? inner_type() : remember(inner_type());
    }
    if (take("Do")) return inner_type();
    if (take("u")) return remember(with_arguments({identifier().size(), 0}));
    if (peek(1) != 't' && take("S")) {
      const Extent referred = back_reference();
      return at("I") ? remember(with_arguments(referred)) : referred;
    }
    if (take("T")) {
      const Extent parameter = remember(template_parameter());
      return at("I") ? remember(with_arguments(parameter)) : parameter;
    }
    return remember(compound_type());
  }

  Extent compound_type() {
    Extent all;
    if (take_letter("PROCG")) return all += inner_type();
    if (take("F")) return reread(list(&SymbolWalk::function_part), 2);
    if (take_code("Dt DT")) return closed_expression();
    if (take("Dp")) {
      all = inner_type();
      return reread(all, longest_pack_);
    }
    if (take("M")) {
      all = inner_type();
    } else if (take("A") || take("Dv")) {
      number();
      if (!at("_")) all = operands(1);
      expect(take("_"));
    } else if (text::is_digit(peek(1)) && take("U")) {
      all.size = identifier().size();
    } else {
      return name();
    }
    return reread(all += inner_type(), 3);
  }

  Extent function_part() { return take("Y") || (peek(1) == 'E' && take_letter("RO")) ? Extent() : type(); }

  Extent operands(std::size_t count) {
    Extent all;
    while (count-- > 0) all += nested(&SymbolWalk::expression);
    return all;
  }

  Extent closed_expression() {
    const Extent all = operands(1);
    expect(take("E"));
    return all;
  }

  Extent unresolved_name() {
    expect(at_digit() || take("on"));
    return with_arguments(unqualified_name());
  }

  Extent expression() {
    take("gs");
    if (take("L")) return literal();
    if (take("T")) return with_arguments(template_parameter());
    if (take("fpT")) return {};
    if (take_code("fp fL")) return {digits_until("_", "rVKp"), 0};
    if (take_code("cl il")) return list(&SymbolWalk::expression);
    if (take("sP")) return list(&SymbolWalk::argument);
    if (take("sr")) {
      expect(at_digit() || at("NSTD"));
      Extent scope = at_digit() ? list(&SymbolWalk::unresolved_name) : inner_type();
      return scope += unresolved_name();
    }
    if (take_code("st at ti")) return reread(inner_type(), 2);
    const bool braced = at("t");
    if (take_code("tl cv dc sc cc rc")) {
      Extent all = reread(inner_type(), 2);
      return all += braced || take("_") ? list(&SymbolWalk::expression) : operands(1);
    }
    if (take_code(unary_operators) || take_code("sz az sZ sp nx te")) return operands(1);
    if (take_code(binary_operators) || take_code("dt ds")) return operands(2);
    return take("qu") ? operands(3) : unresolved_name();
  }

  std::vector<Extent> parts_;
  std::vector<std::string_view> names_;
  Extent last_arguments_;
  Extent parameter_;  ///< No template parameter stands for more than this.
  std::size_t longest_pack_ = 1;
  std::size_t depth_ = 0;
  bool named_ = false;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

SymbolOutline outline_symbol(std::string_view symbol) {
  if (!text::starts_with(symbol, "_Z") || symbol.size() > longest_symbol) return {};
  return SymbolWalk(symbol.substr(2)).outline();
}

}  // namespace kprof::symbols
