#include "base/mutex.hpp"

#include <array>
#include <cstdio>
#include <cstdlib>

namespace kprof::base {
namespace {

thread_local std::array<int, static_cast<std::size_t>(Rank::leaf) + 1> held_of_rank{};

}  // namespace

void check_lock_order(Rank rank) {
  for (auto later = static_cast<std::size_t>(rank); later < held_of_rank.size(); ++later) {
    if (held_of_rank[later] == 0) continue;
    static_cast<void>(std::fprintf(
        stderr, "kprof: a mutex of rank %d was taken under one of rank %zu; see base/mutex.hpp\n",
        static_cast<int>(rank), later));
    std::abort();
  }
}

void note_held(Rank rank, bool held) { held_of_rank[static_cast<std::size_t>(rank)] += held ? 1 : -1; }

}  // namespace kprof::base
