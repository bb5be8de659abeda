#include "import/ncu/numbers.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "base/text/strings.hpp"
#include "io/csv_rows.hpp"

namespace kprof::importers {
namespace {

constexpr std::array<std::pair<std::string_view, int>, 11> powers_of_a_nanosecond{{
    {"ns", 0},
    {"nsecond", 0},
    {"us", 3},
    {"usecond", 3},
    {"\xc2\xb5s", 3},
    {"\xce\xbcs", 3},
    {"\xb5s", 3},
    {"ms", 6},
    {"msecond", 6},
    {"s", 9},
    {"second", 9},
}};

// One side of a fraction. Nsight Compute's kilobyte is 1,000 bytes.
NcuUnit base_of_term(std::string_view term) {
  for (const auto& [name, exponent] : powers_of_a_nanosecond) {
    if (term == name) return {"ns", exponent};
  }
  if (text::lower(term) == "hz") return {"Hz", 0};
  constexpr std::string_view prefixes = "KMGTP";
  const auto prefix = term.empty() ? std::string_view::npos : prefixes.find(term[0] == 'k' ? 'K' : term[0]);
  if (prefix != std::string_view::npos) {
    const std::string rest = text::lower(term.substr(1));
    const int exponent = 3 * static_cast<int>(prefix + 1);
    if (rest == "hz") return {"Hz", exponent};
    for (const auto* scaled : {"byte", "cycle", "sector", "inst", "request", "thread", "warp", "block"}) {
      if (rest == scaled) return {rest, exponent};
    }
  }
  return {std::string(term), 0};
}

bool all_digits(std::string_view part) { return std::all_of(part.begin(), part.end(), text::is_digit); }

// The digits of a whole part, if its separators stand where thousands (or India's lakhs) put them.
std::optional<std::string> ungrouped(std::string_view whole, std::string_view separator) {
  if (all_digits(whole)) return std::string(whole);
  for (const auto other : {" ", "'", "\xe2\x80\xaf", "\xe2\x80\x99", "\xa0"}) {
    if (!text::contains(whole, other)) continue;
    separator = other;
    break;
  }
  std::string digits;
  while (true) {
    const auto group = whole.substr(0, whole.find(separator));
    const bool last = group.size() == whole.size();
    const std::size_t least = last ? 3 : 2 - static_cast<std::size_t>(digits.empty());
    if (!all_digits(group) || group.size() < least || group.size() > 3) return std::nullopt;
    if (digits.empty() && group[0] == '0') return std::nullopt;
    digits += group;
    if (last) return digits;
    whole.remove_prefix(group.size() + separator.size());
  }
}

// Scaling by the exponent as text keeps 9.62 ms exactly 9,620,000 ns.
std::optional<double> read_one_way(std::string_view number, char mark, std::string_view separator,
                                   int exponent) {
  std::string plain;
  for (const std::string_view sign : {"-", "\xe2\x88\x92", "+"}) {
    if (!text::starts_with(number, sign)) continue;
    number.remove_prefix(sign.size());
    if (sign != "+") plain = "-";
    break;
  }
  if (const auto e = number.find_first_of("eE"); e != std::string_view::npos) {
    auto power = number.substr(e + 1);
    const bool negative = text::starts_with(power, "-");
    if (negative || text::starts_with(power, "+")) power.remove_prefix(1);
    const auto size = text::to_unsigned(power);
    if (!size || *size > 400) return std::nullopt;
    exponent += static_cast<int>(*size) * (negative ? -1 : 1);
    number = number.substr(0, e);
  }
  const auto at = number.find(mark);
  const auto fraction = at == std::string_view::npos ? std::string_view() : number.substr(at + 1);
  const auto digits = ungrouped(number.substr(0, at), separator);
  if (!digits || !all_digits(fraction)) return std::nullopt;
  return text::to_double(plain + *digits + "." + std::string(fraction) + "e" + std::to_string(exponent));
}

}  // namespace

NcuUnit base_unit(std::string_view unit) {
  const auto slash = unit.find('/');
  NcuUnit above = base_of_term(unit.substr(0, slash));
  if (slash == std::string_view::npos) return above;
  NcuUnit below = base_of_term(unit.substr(slash + 1));
  if (below.base == "ns") below = {"s", below.exponent - 9};  // rates are per second
  const std::string base = above.base + "/" + below.base;
  if (base == "byte/block") return {"byte", above.exponent - below.exponent};
  return {base == "cycle/s" ? "Hz" : base, above.exponent - below.exponent};
}

Interpretations read_both_ways(std::string_view text, int exponent) {
  const auto point = read_one_way(text, '.', ",", exponent);
  if (text.find_first_of(".,") == std::string_view::npos) return {point, point};
  return {point, read_one_way(text, ',', ".", exponent)};
}

std::optional<std::uint64_t> read_whole_number(std::string_view text, std::uint64_t most) {
  const auto [point, comma] = read_both_ways(text);
  // Of 1.024 and 1,024, the larger is the whole one.
  const double value = std::max(point.value_or(-1), comma.value_or(-1));
  if (value < 0 || value > 0x1p53 || value != std::trunc(value)) return std::nullopt;
  const auto whole = static_cast<std::uint64_t>(value);
  return whole <= most ? std::optional(whole) : std::nullopt;
}

void DecimalMark::observe(const Interpretations& meanings, std::string_view text, std::size_t line,
                          bool grouped) {
  if (meanings.point == meanings.comma) return;
  if (meanings.point && meanings.comma) {
    if (!ambiguous_ && !(grouped && text::contains(text, ","))) ambiguous_ = {std::string(text), line};
    return;
  }
  auto& own = meanings.point ? point_ : comma_;
  if (!own) own = {std::string(text), line};
  if (const auto& other = meanings.point ? comma_ : point_) {
    io::refuse_line(
        line, text::quote(text) + " and " + text::quote(other->text) + " on line " +
                  std::to_string(other->line) +
                  " disagree on whether the decimal mark is a point or a comma; use Nsight Compute's own "
                  "export, which a spreadsheet may have misread");
  }
}

bool DecimalMark::is_comma() const {
  if (ambiguous_ && !point_ && !comma_) {
    io::refuse_line(ambiguous_->line,
                    text::quote(ambiguous_->text) +
                        " is ambiguous: no other number shows whether its separator marks decimals or "
                        "thousands; export again with LC_ALL=C, or with --print-fp");
  }
  return comma_.has_value();
}

}  // namespace kprof::importers
