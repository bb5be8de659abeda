#pragma once

#include <memory>
#include <string>
#include <unordered_map>

namespace kprof::base {

/// Lets like things share one copy. It forgets all that it holds once its keys grow large, so that a file in
/// which nothing repeats does not pay for it.
template <class Type>
class Pool {
 public:
  /// `make()` gives the value where the key is new.
  template <class Make>
  std::shared_ptr<const Type> get(const std::string& key, const Make& make) {
    if (const auto found = known_.find(key); found != known_.end()) return found->second;
    constexpr std::size_t most_key_bytes = std::size_t{4} << 20;
    if (key_bytes_ > most_key_bytes) {
      known_.clear();
      key_bytes_ = 0;
    }
    key_bytes_ += key.size();
    return known_.emplace(key, std::make_shared<const Type>(make())).first->second;
  }

 private:
  std::unordered_map<std::string, std::shared_ptr<const Type>> known_;
  std::size_t key_bytes_ = 0;
};

}  // namespace kprof::base
