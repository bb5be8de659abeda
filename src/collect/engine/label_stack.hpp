#pragma once

#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "base/mutex.hpp"
#include "collect/engine/scope.hpp"

namespace kprof::collect {

/// The NVTX ranges that a thread has pushed since it last opened or ended any other range, and that are only
/// labels. Libraries push thousands of those, so they are not listed as OpenRanges: the stack is just a
/// pointer to the innermost one's scope. Pushing a label that was pushed before takes no lock and allocates
/// nothing.
///
/// The innermost scope is always held by a slot of the cache, itself or as an ancestor, and a slot changes
/// only under the mutex. `innermost` and `is_empty` are for any thread, and the rest only for the owner.
class LabelStack {
 public:
  /// Pushes the label if it is in the cache. `version` is the thread's ThreadRanges::version.
  bool push_known(const char* name, const char* domain, std::uint64_t version) {
    if (count_ == 0 && version != base_version_) return false;
    const Scope* parent = count_ == 0 ? base_.get() : top_.load(std::memory_order_relaxed);
    const Scope* known = slots_[slot_of(parent, name)].get();
    if (known == nullptr || known->parent.get() != parent || known->domain != domain ||
        std::strcmp(known->name.c_str(), name) != 0)
      return false;
    ++count_;
    top_.store(known, std::memory_order_release);
    return true;
  }

  /// `name` is the program's own pointer, by which the cache will find the scope again.
  void push(ScopePointer scope, const char* name, std::uint64_t version) {
    if (count_++ == 0) {
      base_ = scope->parent;
      base_version_ = version;
    }
    const base::Lock lock(mutex_);
    top_ = scope.get();
    slots_[slot_of(scope->parent.get(), name)].swap(scope);
  }

  void pop() {
    const Scope* outer = --count_ == 0 ? nullptr : top_.load(std::memory_order_relaxed)->parent.get();
    top_.store(outer, std::memory_order_release);
  }

  /// Empties the stack, and returns its scopes, the outermost first.
  std::vector<ScopePointer> take_all() {
    std::vector<ScopePointer> scopes(count_);
    for (; count_ != 0; pop()) scopes[count_ - 1] = innermost();
    return scopes;
  }

  [[nodiscard]] bool is_empty() const { return top_.load(std::memory_order_relaxed) == nullptr; }
  /// Null if the stack is empty.
  [[nodiscard]] ScopePointer innermost() const {
    if (is_empty()) return nullptr;
    const base::Lock lock(mutex_);
    const Scope* top = top_.load(std::memory_order_acquire);
    return top != nullptr ? top->shared_from_this() : nullptr;
  }

 private:
  static constexpr int slot_bits = 9;

  static std::size_t slot_of(const Scope* parent, const char* name) {
    const std::uint64_t key =
        reinterpret_cast<std::uintptr_t>(parent) * 31 + reinterpret_cast<std::uintptr_t>(name);
    return key * 0x9e3779b97f4a7c15 >> (64 - slot_bits);
  }

  std::atomic<const Scope*> top_{nullptr};
  std::size_t count_ = 0;
  ScopePointer base_;  // the scope that the outermost label is in, as of `base_version_`
  std::uint64_t base_version_ = UINT64_MAX;
  mutable base::Mutex mutex_;
  std::array<ScopePointer, std::size_t{1} << slot_bits> slots_;
};

}  // namespace kprof::collect
