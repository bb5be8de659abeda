#include "metrics/catalogue.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "base/mutex.hpp"
#include "base/text/strings.hpp"
#include "metrics/chips.hpp"
#include "nvidia/trouble.hpp"

namespace kprof::metrics {
namespace {

using nvidia::MetricType;

// For counters, ratios and throughputs.
constexpr std::array<std::array<const char*, 4>, 3> roll_up_suffixes{{
    {".sum", ".avg", ".min", ".max"},
    {".ratio", ".pct", ".max_rate"},
    {".avg.pct_of_peak_sustained_elapsed", ".min.pct_of_peak_sustained_elapsed",
     ".max.pct_of_peak_sustained_elapsed", ".sum.pct_of_peak_sustained_elapsed"},
}};

// CUPTI writes a product with nothing between its factors: `gpc_cyclewarp`.
std::string plain_factor(std::string_view factor) {
  constexpr std::string_view cycle = "_cycle";
  if (const auto at = factor.find(cycle); at != std::string_view::npos && factor.find('_') == at) {
    const auto rest = factor.substr(at + cycle.size());
    return rest.empty() ? "cycle" : "cycle*" + std::string(rest);
  }
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> words{
      {{"nanosecond", "ns"}, {"second", "s"}, {"percent", "%"}, {"instruction", "inst"}}};
  for (const auto& [word, plain] : words) {
    if (factor == word) return std::string(plain);
  }
  // The rest name their hardware unit first: `l2_sector`, `l1tex_request`.
  for (const std::string_view word : {"_sector", "_request", "_wavefront", "_conflict"}) {
    if (text::ends_with(factor, word)) return std::string(word.substr(1));
  }
  return std::string(factor);
}

}  // namespace

std::string_view base_of(std::string_view metric) {
  const auto unit_end = metric.find("__");
  return metric.substr(0, metric.find('.', unit_end == std::string_view::npos ? 0 : unit_end));
}

std::string unit_with_suffix(std::string_view base_unit, std::string_view suffix) {
  if (text::contains(suffix, ".pct")) return "%";
  std::vector<std::string> factors;
  for (const auto factor : text::split(base_unit, '/')) factors.push_back(plain_factor(factor));
  std::string unit = text::join(factors, "/");
  const auto per = [&](const char* divisor) { return (unit.empty() ? "1/" : unit + "/") + divisor; };
  if (text::ends_with(suffix, ".per_second")) return per("s");
  if (!text::contains(suffix, ".per_cycle") && !text::ends_with(suffix, ".peak_sustained")) return unit;
  if (unit == "cycle") return {};
  constexpr std::string_view times_cycles = "cycle*";
  return text::starts_with(unit, times_cycles) ? unit.substr(times_cycles.size()) : per("cycle");
}

Catalogue::Catalogue(const std::string& chip, nvidia::CounterApi api, const nvidia::Bytes& availability)
    : chip_(chip), host_(chip, api, availability) {
  for (const auto type : {MetricType::counter, MetricType::ratio, MetricType::throughput}) {
    auto names = host_.base_metrics(type);
    // Every metric of a type takes the same suffixes.
    if (!names.empty())
      suffixes_.at(static_cast<std::size_t>(type)) =
          host_.suffixes(type, main_roll_up({names.front(), type}));
    for (auto& name : names) bases_.push_back({std::move(name), type});
  }
  std::sort(bases_.begin(), bases_.end(), [](const Base& a, const Base& b) { return a.name < b.name; });
}

const Catalogue& Catalogue::of(const std::string& chip, nvidia::CounterApi api,
                               const nvidia::Bytes& availability) {
  struct Built {
    base::Mutex mutex{base::Rank::catalogues};
    std::map<std::pair<std::string, nvidia::CounterApi>, std::unique_ptr<const Catalogue>> catalogues
        KPROF_GUARDED_BY(mutex);
  };
  static auto* const built = new Built;
  const base::Lock lock(built->mutex);
  if (const auto found = built->catalogues.find({chip, api}); found != built->catalogues.end())
    return *found->second;

  const bool known = std::count(known_chips().begin(), known_chips().end(), chip) != 0;
  if (!has_metrics(chip) || (!known && availability.empty())) {
    throw nvidia::Trouble(
        {"unsupported_gpu", "this CUPTI has no metrics for the chip " + text::quote(chip),
         "Use a GPU of compute capability 7.5 or later, with a CUPTI at least as new as the GPU."});
  }
  // An availability image hides the device-level metrics.
  std::unique_ptr<const Catalogue> catalogue(
      new Catalogue(chip, api, known ? nvidia::Bytes() : availability));
  return *(built->catalogues[{chip, api}] = std::move(catalogue));
}

const Catalogue::Base* Catalogue::find_base(std::string_view name) const {
  const auto found =
      std::lower_bound(bases_.begin(), bases_.end(), name,
                       [](const Base& base, std::string_view wanted) { return base.name < wanted; });
  return found != bases_.end() && found->name == name ? &*found : nullptr;
}

bool Catalogue::has(std::string_view metric) const {
  const Base* base = find_base(base_of(metric));
  if (base == nullptr) return false;
  const auto& taken = suffixes(*base);
  return std::find(taken.begin(), taken.end(), metric.substr(base->name.size())) != taken.end();
}

const std::vector<std::string>& Catalogue::suffixes(const Base& base) const {
  return suffixes_.at(static_cast<std::size_t>(base.type));
}

std::vector<std::string> Catalogue::roll_ups(const Base& base) {
  std::vector<std::string> names;
  for (const char* suffix : roll_up_suffixes.at(static_cast<std::size_t>(base.type))) {
    if (suffix != nullptr) names.push_back(base.name + suffix);
  }
  return names;
}

std::string Catalogue::main_roll_up(const Base& base) {
  return base.name + roll_up_suffixes.at(static_cast<std::size_t>(base.type)).front();
}

// CUPTI 13.2 gives the base's unit whatever the suffix, so the suffix is applied here for every version.
MetricInfo Catalogue::describe(const std::string& metric) const {
  const Base& base = *find_base(base_of(metric));
  const base::Lock lock(host_mutex_);
  auto properties = host_.properties(main_roll_up(base));
  return {metric, unit_with_suffix(properties.unit, std::string_view(metric).substr(base.name.size())),
          std::move(properties.description)};
}

}  // namespace kprof::metrics
