#include "metrics/catalogue.hpp"

#include <algorithm>
#include <map>
#include <memory>

#include "metrics/chips.hpp"
#include "nvidia/trouble.hpp"
#include "text/strings.hpp"

namespace kprof::metrics {
namespace {

using nvidia::MetricType;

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

std::string plain_unit(std::string_view unit) {
  std::vector<std::string> factors;
  if (text::starts_with(unit, "/")) factors.emplace_back("1");
  for (const auto factor : text::split(unit, '/')) factors.push_back(plain_factor(factor));
  return text::join(factors, "/");
}

Catalogue::Catalogue(const std::string& chip, nvidia::CounterApi api, const nvidia::Bytes& availability)
    : chip_(chip), host_(chip, api, availability) {
  for (const auto type : {MetricType::counter, MetricType::ratio, MetricType::throughput}) {
    auto names = host_.base_metrics(type);
    // Every metric of a type takes the same suffixes.
    if (!names.empty()) suffixes_.at(static_cast<std::size_t>(type)) = host_.suffixes(type, names.front());
    for (auto& name : names) bases_.push_back({std::move(name), type});
  }
  std::sort(bases_.begin(), bases_.end(), [](const Base& a, const Base& b) { return a.name < b.name; });
}

const Catalogue& Catalogue::of(const std::string& chip, nvidia::CounterApi api,
                               const nvidia::Bytes& availability) {
  struct Built {
    std::mutex mutex;
    std::map<std::pair<std::string, nvidia::CounterApi>, std::unique_ptr<const Catalogue>> catalogues;
  };
  static auto* const built = new Built;
  const std::lock_guard lock(built->mutex);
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
  const std::string& name = base.name;
  switch (base.type) {
    case MetricType::counter: return {name + ".sum", name + ".avg", name + ".min", name + ".max"};
    case MetricType::ratio: return {name + ".ratio", name + ".pct", name + ".max_rate"};
    case MetricType::throughput: break;
  }
  const std::string share = ".pct_of_peak_sustained_elapsed";
  return {name + ".avg" + share, name + ".min" + share, name + ".max" + share, name + ".sum" + share};
}

MetricInfo Catalogue::describe(const std::string& metric) const {
  const std::lock_guard lock(host_mutex_);
  auto properties = host_.properties(metric);
  return {metric, plain_unit(properties.unit), std::move(properties.description)};
}

}  // namespace kprof::metrics
