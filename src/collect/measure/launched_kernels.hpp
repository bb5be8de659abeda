#pragma once

#include <map>
#include <tuple>

#include "analyze/occupancy/launch_facts.hpp"
#include "model/launch_key.hpp"

namespace kprof::collect {

/// The kernels that one run of a measurement launched, and what the compiler gave them. Not thread-safe.
class LaunchedKernels {
 public:
  void add(const std::shared_ptr<const Kernel>& kernel, const analyze::LaunchConfig& launch);
  /// The run launched kernels that kprof could not see, so the worst of each fact is not known.
  void add_unseen() { has_unseen_ = true; }

  /// Gives the measurement's record the table `kernels`, and the worst of each fact as its own values. A fact
  /// that some kernel lacks is left out, since it could pass a budget wrongly.
  void describe(Record::Data& record, const Device& device) const;

 private:
  struct Row {
    std::shared_ptr<const Kernel> kernel;
    analyze::LaunchConfig launch;
    std::int64_t launches = 0;
  };
  // Kernels of two modules may have one name, so the key holds the resources too.
  using Key = std::tuple<const Kernel*, model::LaunchKey::Shape, int, std::optional<int>, std::optional<int>,
                         std::optional<int>>;

  std::vector<Row> rows_;  // in the order of their first launches
  std::map<Key, std::size_t> positions_;
  bool has_unseen_ = false;
};

/// If `record` has no compiler facts, it takes those of `traced`. Only a trace shows a graph's kernels.
void borrow_compiler_facts(Record::Data& record, const Record::Data& traced);

}  // namespace kprof::collect
