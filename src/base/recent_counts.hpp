#pragma once

#include <cstdint>
#include <unordered_map>

namespace kprof::base {

/// Counts how often each key is seen, in bounded memory. A key's count is forgotten only after 65,536 other
/// keys have been seen without it, and never once the key is kept. Keys are hashes. Not thread-safe.
class RecentCounts {
 public:
  /// Counts the key, and returns how often it had been seen before.
  std::uint64_t count(std::uint64_t key, bool keep = false) {
    if (const auto kept = kept_.find(key); kept != kept_.end()) return kept->second++;
    auto recent = recent_.find(key);
    if (recent == recent_.end()) {
      const auto older = older_.find(key);
      const std::uint64_t earlier = older != older_.end() ? older->second : 0;
      if (recent_.size() == generation_size) {
        older_.swap(recent_);
        recent_.clear();
      }
      recent = recent_.emplace(key, earlier).first;
    }
    if (keep) return kept_.insert(recent_.extract(recent)).position->second++;
    return recent->second++;
  }

 private:
  static constexpr std::size_t generation_size = 65536;
  using Counts = std::unordered_map<std::uint64_t, std::uint64_t>;

  Counts kept_;
  Counts recent_;
  Counts older_;
};

}  // namespace kprof::base
