#include "metrics/chips.hpp"

#include <algorithm>
#include <array>
#include <iterator>

#include "base/text/strings.hpp"
#include "base/text/suggest.hpp"
#include "kprof/error.hpp"
#include "kprof/metric_set.hpp"
#include "nvidia/counters/host_object.hpp"

namespace kprof::metrics {
namespace {

struct ChipProducts {
  std::string_view chip;
  std::string_view products;
};

constexpr std::array<ChipProducts, 21> chip_products{{
    {"GV100", "V100"},
    {"TU102", "RTX2080TI"},
    {"TU104", "T4 RTX2080"},
    {"TU116", "GTX1660 GTX1660TI"},
    {"GA100", "A100 A800 A30"},
    {"GA102", "A10 A10G A40 A4500 A5000 A6000 RTXA4500 RTXA5000 RTXA6000 RTX3080 RTX3090"},
    {"GA104", "A4000 RTXA4000 RTX3070"},
    {"GA106", "RTX3060"},
    {"GA10B", "ORIN"},
    {"AD102", "L40 L40S RTX4090 RTX6000ADA"},
    {"AD103", "RTX4080"},
    {"AD104", "L4 RTX4070"},
    {"AD107", "RTX4060"},
    {"GH100", "H100 H200 H800 H20 GH200"},
    {"GB100", "B100 B200 GB200"},
    {"GB110", "B300 GB300"},
    {"GB10B", "THOR"},
    {"GB202", "RTX5090 RTXPRO6000"},
    {"GB203", "RTX5080"},
    {"GB205", "RTX5070"},
    {"GB20B", "GB10"},
}};

}  // namespace

const std::vector<std::string>& known_chips() {
  static const auto* const chips = new std::vector<std::string>(nvidia::listed_chips());
  return *chips;
}

// Maxwell, Pascal and the Tegras up to Xavier:
// cuptiProfilerHostInitialize answers that they are not supported.
bool has_metrics(const std::string& chip) {
  constexpr std::array<std::string_view, 5> too_old{"GM", "GP", "GV11B", "T1", "T21"};
  return std::none_of(too_old.begin(), too_old.end(),
                      [&](auto start) { return text::starts_with(chip, start); });
}

std::string chip_named(std::string_view name) {
  std::string chip = text::upper(name);
  chip.erase(
      std::remove_if(chip.begin(), chip.end(), [](char c) { return c == ' ' || c == '-' || c == '_'; }),
      chip.end());
  const auto chips = list_chips();
  auto names = chips;
  for (const auto& row : chip_products) {
    const auto products = text::split(row.products, ' ');
    if (std::count(products.begin(), products.end(), chip) != 0) chip = row.chip;
    if (std::count(chips.begin(), chips.end(), row.chip) != 0)
      names.insert(names.end(), products.begin(), products.end());
  }
  if (std::count(chips.begin(), chips.end(), chip) != 0) return chip;
  const std::string slip = text::did_you_mean(name, names);
  throw Error("this CUPTI has no metrics for a chip " + text::quote(name) + (slip.empty() ? "." : slip) +
              " It has them for " + text::join(chips, ", "));
}

}  // namespace kprof::metrics

std::vector<std::string> kprof::list_chips() {
  std::vector<std::string> chips;
  const auto& known = metrics::known_chips();
  std::copy_if(known.begin(), known.end(), std::back_inserter(chips), metrics::has_metrics);
  return chips;
}
