#pragma once

#include <atomic>
#include <new>

namespace kprof::base {

/// Gives up an object that CUPTI, or a thread lost to fork(), may still be using. It stays reachable, so leak
/// checkers in the host program have nothing to report.
inline void keep_forever(const void* object) noexcept {
  struct Link {
    const void* object;
    const Link* next;
  };
  static std::atomic<const Link*> last{nullptr};
  if (auto* link = new (std::nothrow) Link{object, nullptr}) link->next = last.exchange(link);
}

}  // namespace kprof::base
