#include "symbols/type_tree.hpp"

#include <algorithm>
#include <set>

#include "base/text/strings.hpp"
#include "symbols/name_tokens.hpp"

// NOLINTBEGIN(misc-no-recursion): no tree is deeper than `deepest_brackets`.
namespace kprof::symbols {
namespace {

constexpr std::size_t deepest_brackets = 100;

bool is_word(const NamePart& part) {
  return !part.word.empty() && (text::is_identifier(part.word[0]) || (part.word[0] & 0x80) != 0);
}

/// Drops all that comes before the qualified name which holds part `last`. Returns the last part dropped.
std::optional<NamePart> drop_return_type(Type& type, std::size_t last) {
  while (last > 0 && type.parts[last].scoped) --last;
  if (last == 0) return std::nullopt;
  NamePart before = std::move(type.parts[last - 1]);
  type.parts.erase(type.parts.begin(), type.parts.begin() + static_cast<std::ptrdiff_t>(last));
  return before;
}

/// Takes out what one demangler writes and the other does not.
void simplify(Type& type) {
  auto& parts = type.parts;
  const auto is_bracket = [&](std::size_t i) { return parts[i].word.empty() && parts[i].parameters; };
  // The cast of a value: `(int)-1`.
  if (parts.size() > 1 && is_bracket(0) && (parts[1].word == "-" || text::is_digit(parts[1].word[0])))
    parts.erase(parts.begin());
  // The address of a function is `f`, `&f` or `&(void f(int))`.
  if (parts.size() > 1 && parts[0].word == "&") {
    std::vector<NamePart> named(parts.begin() + 1, parts.end());
    if (is_bracket(1) && parts[1].parameters->size() == 1) named = parts[1].parameters->front().parts;
    parts = std::move(named);
    drop_return_type(type, parts.size() - 1);
    parts.back().parameters.reset();
  }
  // The return type of the function that a lambda or a class is local to.
  for (std::size_t i = 1; i < parts.size(); ++i) {
    if (!parts[i].scoped || !parts[i - 1].parameters) continue;
    drop_return_type(type, i);
    break;
  }
}

class TypeReader {
 public:
  explicit TypeReader(std::string_view text) : tokens_(name_tokens(text)) {}

  Signature signature() && {
    Signature result{type("")};
    result.well_formed = closed_ && peek().empty() && !result.function.parts.empty();
    if (result.function.parts.empty()) return result;
    if (const auto last = drop_return_type(result.function, result.function.parts.size() - 1)) {
      result.has_return = last->word == "void" || last->scoped || last->arguments;
      result.well_formed = result.well_formed && result.has_return;
    }
    return result;
  }

 private:
  [[nodiscard]] std::string_view peek(std::size_t ahead = 0) const {
    return next_ + ahead < tokens_.size() ? std::string_view(tokens_[next_ + ahead]) : std::string_view();
  }
  [[nodiscard]] bool at_end() const { return next_ == tokens_.size(); }

  bool take(std::string_view token) {
    const bool there = !at_end() && peek() == token;
    if (there) ++next_;
    return there;
  }

  Types list(std::string_view closer) {
    Types all;
    if (++depth_ > deepest_brackets) next_ = tokens_.size();
    do {
      Type item = type(closer);
      simplify(item);
      if (!item.parts.empty()) all.push_back(std::move(item));
    } while (take(","));
    --depth_;
    closed_ = take(closer) && closed_;
    if (closer == ")" && all.size() == 1 && all[0].parts.size() == 1 && all[0].parts[0].word == "void")
      all.clear();
    return all;
  }

  // Inside round brackets, `>` is an operator.
  Type type(std::string_view closer) {
    Type result;
    while (!at_end() && peek() != "," && peek() != ")" && (peek() != ">" || closer != ">")) {
      if (take_qualifier(result)) continue;
      NamePart part;
      if (take("::"))
        (result.parts.empty() || !opens_scope(result.parts.back()) ? part.global : part.scoped) = true;
      if (peek() != "(") part.word = word();
      if (is_word(part) && take("<")) part.arguments = list(">");
      if (takes_parameters(part) && take("(")) part.parameters = list(")");
      if (depth_ > 0) resolve_alias(part, result);
      result.parts.push_back(std::move(part));
    }
    return result;
  }

  static bool opens_scope(const NamePart& part) { return part.word != "void" && part.word != "&"; }

  // The first brackets of `float (*)[4]` are no parameters.
  [[nodiscard]] bool takes_parameters(const NamePart& part) const {
    return part.word.empty() || (is_word(part) && peek(1) != "*" && peek(1) != "&");
  }

  /// `const T *` and `T const *` are one type. The `const` of `T * const` stays a part.
  bool take_qualifier(Type& type) {
    if (peek() != "const" && peek() != "volatile") return false;
    const bool of_member_function = peek(1) == "::" && !type.parts.empty();
    if (!of_member_function) {
      if (!type.parts.empty() && type.parts.back().word == "*") return false;
      (peek() == "const" ? type.is_const : type.is_volatile) = true;
    }
    ++next_;
    return true;
  }

  std::string word() {
    if (at_end()) return {};
    std::vector<std::string_view> keywords;
    for (; is_type_keyword(peek()); ++next_) keywords.push_back(peek());
    return keywords.empty() ? tokens_[next_++] : fundamental_type(keywords);
  }

  static void resolve_alias(NamePart& part, Type& type) {
    const std::string_view meant = aliased_type(part.word);
    if (meant.empty() || (part.scoped && type.parts.back().word != "std")) return;
    while (part.scoped) {
      part.scoped = type.parts.back().scoped;
      type.parts.pop_back();
    }
    part.word = meant;
  }

  std::vector<std::string> tokens_;
  std::size_t next_ = 0;
  std::size_t depth_ = 0;
  bool closed_ = true;
};

void list_words(const Type& type, std::vector<std::string_view>& words) {
  if (type.is_const) words.emplace_back("const");
  if (type.is_volatile) words.emplace_back("volatile");
  for (const NamePart& part : type.parts) {
    if (is_word(part) && !is_placeholder(part)) {
      for (const auto word : text::split(part.word, ' ')) words.push_back(word);
    }
    for (const auto* list : {&part.arguments, &part.parameters}) {
      if (!*list) continue;
      for (const Type& item : **list) list_words(item, words);
    }
  }
}

}  // namespace

Signature read_signature(std::string_view text) { return TypeReader(text).signature(); }

bool is_placeholder(const NamePart& part) {
  return part.word.size() > 1 && part.word[0] == 'T' && !part.scoped &&
         part.word.find_first_not_of("0123456789_", 1) == std::string::npos;
}

std::vector<std::string> words_of(const Type& type) {
  std::vector<std::string_view> all;
  list_words(type, all);
  std::set<std::string_view> seen;
  std::vector<std::string> distinct;
  for (const auto word : all) {
    if (seen.insert(word).second) distinct.emplace_back(word);
  }
  return distinct;
}

}  // namespace kprof::symbols
// NOLINTEND(misc-no-recursion)
