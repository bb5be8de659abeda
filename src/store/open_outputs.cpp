#include "store/open_outputs.hpp"

#include <pthread.h>

#include <algorithm>

namespace kprof::store {
namespace {

// A child shares its parent's locks, and would keep them alive after the parent has died.
void start_child_places() {
  for (auto& [path, place] : Places::current()->by_target) {
    if (place.open) place.open->close_inherited();
    place.hold.close_inherited();
  }
  Places::current() = new Places{{}, {}, Places::current()};
  Places::mutex().unlock();
}

}  // namespace

std::mutex& Places::mutex() {
  static auto* const one = [] {
    pthread_atfork([] { mutex().lock(); }, [] { mutex().unlock(); }, start_child_places);
    return new std::mutex();
  }();
  return *one;
}

Places*& Places::current() {
  static auto* places = new Places();
  return places;
}

void Places::hold(Place& place, const std::string& file) {
  constexpr std::size_t most_held = 16;
  place.hold = hold_file(file);
  held.erase(std::remove(held.begin(), held.end(), &place), held.end());
  held.push_back(&place);
  if (held.size() <= most_held) return;
  held.front()->hold.close();
  held.front()->tables.reset();
  held.pop_front();
}

}  // namespace kprof::store
