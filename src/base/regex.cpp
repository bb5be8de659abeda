#include "base/regex.hpp"

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

#include <array>
#include <new>

#include "base/text/strings.hpp"
#include "kprof/error.hpp"

namespace kprof::base {
namespace {

// A runaway expression costs some tens of milliseconds a name before it is stopped.
constexpr std::uint32_t match_limit = 2'000'000;
constexpr std::uint32_t heap_limit_kib = 16 * 1024;

template <class Object>
using Pcre2Owner = std::unique_ptr<Object, void (*)(Object*)>;

// Older versions of PCRE2 refuse a null pointer even with a length of zero.
PCRE2_SPTR code_units(std::string_view text) {
  return reinterpret_cast<PCRE2_SPTR>(text.empty() ? "" : text.data());
}

std::string pcre2_message(int code) {
  std::array<PCRE2_UCHAR, 256> message{};
  pcre2_get_error_message(code, message.data(), message.size());
  return reinterpret_cast<const char*>(message.data());
}

}  // namespace

struct Regex::Compiled {
  std::string expression;
  Pcre2Owner<pcre2_code> code{nullptr, pcre2_code_free};
  Pcre2Owner<pcre2_match_context> limits{pcre2_match_context_create(nullptr), pcre2_match_context_free};
};

Regex::Regex(std::string_view expression) {
  auto compiled = std::make_shared<Compiled>();
  if (!compiled->limits) throw std::bad_alloc();
  pcre2_set_match_limit(compiled->limits.get(), match_limit);
  pcre2_set_heap_limit(compiled->limits.get(), heap_limit_kib);

  int mistake = 0;
  PCRE2_SIZE position = 0;
  compiled->expression = expression;
  compiled->code.reset(
      pcre2_compile(code_units(expression), expression.size(), 0, &mistake, &position, nullptr));
  if (!compiled->code) {
    throw Error(
        "bad regex " + text::quote(expression) + " at position " + std::to_string(position) + ": " +
        pcre2_message(mistake) +
        (text::starts_with(expression, "*") ? "; a regex matches anywhere, so it needs no leading *" : ""));
  }
  compiled_ = std::move(compiled);
}

Regex::Match Regex::search(std::string_view text) const {
  const Pcre2Owner<pcre2_match_data> match(pcre2_match_data_create(1, nullptr), pcre2_match_data_free);
  if (!match) throw std::bad_alloc();
  const int result = pcre2_match(compiled_->code.get(), code_units(text), text.size(), 0, 0, match.get(),
                                 compiled_->limits.get());
  if (result >= 0) return Match::yes;
  return result == PCRE2_ERROR_NOMATCH ? Match::no : Match::gave_up;
}

const std::string& Regex::expression() const { return compiled_->expression; }

}  // namespace kprof::base
