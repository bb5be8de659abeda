#include "analyze/annotate/launch_pairing.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>
#include <unordered_map>
#include "model/launch_key.hpp"

namespace kprof::analyze {
namespace {

bool is_kernel_or_graph(const Record::Data& record) {
  return record.kind == Kind::kernel || record.kind == Kind::graph;
}

// A launch key in numbers, from the coarsest part on. Each number stands for the parts before it too.
struct KeyNumbers {
  std::size_t kernel = 0;
  std::size_t config = 0;
  std::size_t path = 0;
};

// Numbers the keys of both reports alike. Like launches share a subject, so each name is read only once.
class KeyNumbering {
 public:
  KeyNumbers of(const Record::Data& launch) {
    const auto [at, added] = known_.try_emplace({launch.subject.get(), launch.kind, launch.rank});
    if (!added) return at->second;
    const model::LaunchKey key(launch);
    KeyNumbers& numbers = at->second;
    numbers.kernel =
        number(kernels_, {launch.kind, launch.kind == Kind::graph ? std::string_view() : key.symbol});
    numbers.config = number(configs_, {numbers.kernel, config_of(launch, key.shape)});
    numbers.path = number(paths_, {numbers.config, launch.rank, key.path});
    return numbers;
  }

 private:
  using Config = std::vector<double>;

  // Registers and static shared memory follow from the symbol.
  static Config config_of(const Record::Data& launch, const model::LaunchKey::Shape& shape) {
    if (launch.kind == Kind::graph) return {};
    Config config{std::max(1.0, launch.find("launch__cluster_size").value_or(1)),
                  launch.find("launch__shared_mem_per_block_dynamic").value_or(0)};
    config.insert(config.end(), shape.begin(), shape.end());
    return config;
  }

  template <class Key>
  static std::size_t number(std::map<Key, std::size_t>& numbers, Key key) {
    return numbers.emplace(std::move(key), numbers.size()).first->second;
  }

  std::map<std::tuple<const model::Subject*, Kind, int>, KeyNumbers> known_;
  std::map<std::pair<Kind, std::string_view>, std::size_t> kernels_;
  std::map<std::pair<std::size_t, Config>, std::size_t> configs_;
  std::map<std::tuple<std::size_t, int, Path>, std::size_t> paths_;
};

// `kernels` mode says so when it meets a graph.
bool launched_graphs(const Report::Data& report) {
  const auto tells_of_graphs = [](const Diagnostic& diagnostic) {
    return diagnostic.code == "graphs_skipped";
  };
  const auto is_graph = [](const Record& record) { return record.kind() == Kind::graph; };
  return std::any_of(report.diagnostics.begin(), report.diagnostics.end(), tells_of_graphs) ||
         std::any_of(report.records.begin(), report.records.end(), is_graph);
}

using Occurrences = std::unordered_map<const Record::Data*, std::uint32_t>;

// The occurrences that a report's kernels would have, had the program launched its graphs' nodes one by one.
// Nodes and plain launches are counted apart, so each gets the other kind's count so far added to its own.
Occurrences occurrences_without_graphs(const Report::Data& report, KeyNumbering& numbering) {
  std::vector<const Record::Data*> kernels;
  for (const Record& record : report.records) {
    if (record.kind() == Kind::kernel) kernels.push_back(&record.data());
  }
  std::stable_sort(kernels.begin(), kernels.end(),
                   [](auto* a, auto* b) { return a->launch_id < b->launch_id; });

  struct Counts {
    std::uint32_t plain = 0;
    std::uint32_t nodes = 0;
  };
  std::map<std::size_t, Counts> by_path;
  Occurrences changed;
  for (const Record::Data* kernel : kernels) {
    const model::LaunchKey key(*kernel);
    Counts& so_far = by_path[numbering.of(*kernel).path];
    (key.graph_launch ? so_far.nodes : so_far.plain) = key.occurrence;
    if (so_far.nodes != 0) changed.emplace(kernel, so_far.plain + so_far.nodes);
  }
  return changed;
}

// One report's launches, by key.
class PairingSide {
 public:
  /// A launch in `changed` is taken to have that occurrence. Any other node of a graph has no key.
  PairingSide(const Report::Data& report, KeyNumbering& numbering, const Occurrences& changed)
      : numbering_(numbering), changed_(changed) {
    for (const Record& record : report.records) {
      const Record::Data& launch = record.data();
      if (!is_kernel_or_graph(launch)) continue;
      const KeyNumbers numbers = numbering.of(launch);
      kernels_.insert(numbers.kernel);
      configs_.insert(numbers.config);
      if (model::LaunchKey(launch).graph_launch && changed.count(&launch) == 0) continue;
      paths_.insert(numbers.path);
      const auto [at, added] = by_key_.emplace(key(launch), &launch);
      if (!added) at->second = nullptr;
    }
  }

  /// The only launch here with the key of `launch`.
  [[nodiscard]] const Record::Data* only(const Record::Data& launch) const {
    const auto found = by_key_.find(key(launch));
    return found != by_key_.end() && launch.occurrence != 0 ? found->second : nullptr;
  }

  /// Why `only` finds none.
  [[nodiscard]] Mismatch lacks(const Record::Data& launch) const {
    const KeyNumbers numbers = numbering_.of(launch);
    if (kernels_.count(numbers.kernel) == 0) return Mismatch::kernel;
    if (configs_.count(numbers.config) == 0) return Mismatch::config;
    if (paths_.count(numbers.path) == 0) return Mismatch::path;
    return by_key_.count(key(launch)) == 0 || launch.occurrence == 0 ? Mismatch::occurrence
                                                                     : Mismatch::ambiguous;
  }

 private:
  [[nodiscard]] std::uint64_t key(const Record::Data& launch) const {
    const auto changed = changed_.find(&launch);
    return std::uint64_t{numbering_.of(launch).path} << 32 |
           (changed != changed_.end() ? changed->second : launch.occurrence);
  }

  KeyNumbering& numbering_;
  const Occurrences& changed_;
  std::set<std::size_t> kernels_;
  std::set<std::size_t> configs_;
  std::set<std::size_t> paths_;
  std::unordered_map<std::uint64_t, const Record::Data*> by_key_;  // null where several share the key
};

// A report that does not name its GPU cannot be shown to differ.
bool same_model(const Device* a, const Device* b) {
  return a == nullptr || b == nullptr || a->name.empty() || b->name.empty() || a->name == b->name;
}

class Matchmaker {
 public:
  Matchmaker(const Report::Data& timeline, const Report::Data& kernels)
      : timeline_(timeline),
        kernels_(kernels),
        ungraphed_(launched_graphs(kernels) ? Occurrences()
                                            : occurrences_without_graphs(timeline, numbering_)),
        traced_(timeline, numbering_, ungraphed_),
        profiled_(kernels, numbering_, ungraphed_) {
    for (const Record& record : kernels.records) {
      const Record::Data& launch = record.data();
      // One graph's key says nothing of what another graph holds.
      if (launch.kind != Kind::kernel || !is_profiled_launch(launch)) continue;
      auto& lenders = lenders_[numbering_.of(launch).config];
      const auto same_gpu = [&](const Record::Data* other) {
        return kernels.device_of(*other) == kernels.device_of(launch);
      };
      if (std::none_of(lenders.begin(), lenders.end(), same_gpu)) lenders.push_back(&launch);
    }
  }

  /// Nothing if the launch has a partner by key.
  [[nodiscard]] std::optional<Mismatch> mismatch(const Record& record, bool from_timeline) const {
    const Record::Data& launch = record.data();
    const PairingSide& own = from_timeline ? traced_ : profiled_;
    const PairingSide& other = from_timeline ? profiled_ : traced_;
    if (model::LaunchKey(launch).graph_launch &&
        (ungraphed_.count(&launch) == 0 || other.only(launch) == nullptr))
      return Mismatch::graph_node;
    if (!(from_timeline ? is_traced_launch(launch) : is_profiled_launch(launch)))
      return Mismatch::not_measured;
    const Record::Data* partner = other.only(launch);
    if (partner == nullptr) return other.lacks(launch);
    if (own.only(launch) == nullptr) return Mismatch::ambiguous;
    const Record::Data& traced = from_timeline ? launch : *partner;
    const Record::Data& profiled = from_timeline ? *partner : launch;
    if (!is_traced_launch(traced) || !is_profiled_launch(profiled)) return Mismatch::not_measured;
    if (!same_model(timeline_.device_of(traced), kernels_.device_of(profiled))) return Mismatch::gpu;
    return std::nullopt;
  }

  [[nodiscard]] const Record::Data* partner(const Record::Data& traced) const {
    return profiled_.only(traced);
  }

  const Record::Data* lender(const Record::Data& traced) {
    const auto found = lenders_.find(numbering_.of(traced).config);
    if (found == lenders_.end() || !is_traced_launch(traced)) return nullptr;
    for (const Record::Data* profiled : found->second) {
      if (same_model(timeline_.device_of(traced), kernels_.device_of(*profiled))) return profiled;
    }
    return nullptr;
  }

 private:
  const Report::Data& timeline_;
  const Report::Data& kernels_;
  KeyNumbering numbering_;
  Occurrences ungraphed_;
  PairingSide traced_;
  PairingSide profiled_;
  std::map<std::size_t, std::vector<const Record::Data*>> lenders_;  // by config: the first of each GPU
};

}  // namespace

bool is_traced_launch(const Record::Data& record) {
  return is_kernel_or_graph(record) && record.usable() && record.span.start != model::no_time;
}

// Without counter permission `kernels` mode traces, in no pass. An import may not say how many it took.
bool is_profiled_launch(const Record::Data& record) {
  return is_kernel_or_graph(record) && record.usable() &&
         (record.passes > 0 || record.span.start == model::no_time);
}

LaunchPairing pair_launches(const Report::Data& timeline, const Report::Data& kernels, PairBy by) {
  Matchmaker matchmaker(timeline, kernels);
  LaunchPairing pairing;
  pairing.sources.reserve(timeline.records.size());
  std::set<const Record::Data*> lent;
  std::set<std::pair<int, std::uint64_t>> graphs_with_partners;  // by rank and launch id
  for (const Record& record : timeline.records) {
    LaunchPairing::Source& source = pairing.sources.emplace_back();
    if (!is_kernel_or_graph(record.data())) continue;
    // A graph follows its nodes. If they have partners, the other run had no graph to pair it with.
    const std::pair launch(record.data().rank, record.data().launch_id);
    if (record.kind() == Kind::graph && graphs_with_partners.count(launch) != 0) continue;
    const auto mismatch = matchmaker.mismatch(record, true);
    if (!mismatch) {
      if (record.has(Mark::graph_node)) graphs_with_partners.insert(launch);
      source.profiled = matchmaker.partner(record.data());
    } else if (const auto* lender = by == PairBy::config ? matchmaker.lender(record.data()) : nullptr) {
      source = {lender, true};
      lent.insert(lender);
    } else {
      pairing.unpaired_timeline.push_back({record, *mismatch});
    }
  }
  for (const Record& record : kernels.records) {
    if (!is_kernel_or_graph(record.data()) || lent.count(&record.data()) != 0) continue;
    if (const auto mismatch = matchmaker.mismatch(record, false)) {
      pairing.unpaired_kernels.push_back({record, *mismatch});
    }
  }
  return pairing;
}

}  // namespace kprof::analyze
