#pragma once

#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

#include "kprof/launch.hpp"

namespace kprof::store {

using Kernels = std::vector<std::shared_ptr<const Kernel>>;

/// A file's `kernels` list, which records refer to by index.
class KernelTable {
 public:
  KernelTable() = default;
  /// Goes on from the list of an existing file.
  explicit KernelTable(Kernels kernels) : kernels_(std::move(kernels)), last_used_(kernels_.size()) {
    for (std::size_t i = 0; i < kernels_.size(); ++i) indices_.emplace(kernels_[i].get(), i);
  }

  /// Adds the kernel unless one with the same names is there.
  std::size_t index_of(const std::shared_ptr<const Kernel>& kernel) {
    const auto [found, added] = indices_.try_emplace(kernel.get(), kernels_.size());
    if (added) {
      kernels_.push_back(kernel);
      last_used_.push_back(0);
    }
    if (std::exchange(last_used_[found->second], round_) != round_) newly_used_.push_back(found->second);
    return found->second;
  }
  [[nodiscard]] const Kernels& kernels() const { return kernels_; }

  /// The indices that `index_of` has given for the first time since `forget_uses`. Each is returned once.
  std::vector<std::size_t> take_newly_used() { return std::exchange(newly_used_, {}); }
  void forget_uses() {
    ++round_;
    newly_used_.clear();
  }

 private:
  struct ByNames {
    std::size_t operator()(const Kernel* kernel) const {
      return std::hash<std::string>()(kernel->mangled.empty() ? kernel->demangled : kernel->mangled);
    }
    bool operator()(const Kernel* a, const Kernel* b) const {
      return a == b ||
             (a->mangled == b->mangled && a->demangled == b->demangled && a->function == b->function);
    }
  };

  Kernels kernels_;
  std::unordered_map<const Kernel*, std::size_t, ByNames, ByNames> indices_;
  std::uint64_t round_ = 1;
  std::vector<std::uint64_t> last_used_;  ///< For each kernel, the last round in which it was used.
  std::vector<std::size_t> newly_used_;
};

}  // namespace kprof::store
