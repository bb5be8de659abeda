#include "store/open_outputs.hpp"

#include <pthread.h>

#include <algorithm>

namespace kprof::store {
namespace {

void before_fork() KPROF_ACROSS_FORK { OpenOutputs::mutex().lock(); }
void after_fork_in_parent() KPROF_ACROSS_FORK { OpenOutputs::mutex().unlock(); }

// A child shares its parent's locks, and would keep them alive after the parent has died.
void after_fork_in_child() KPROF_ACROSS_FORK {
  for (auto& [path, output] : OpenOutputs::current()->by_target) {
    if (output.open) output.open->close_inherited();
    output.hold.close_inherited();
  }
  OpenOutputs::current() = new OpenOutputs{{}, {}, OpenOutputs::current()};
  OpenOutputs::mutex().unlock();
}

}  // namespace

base::Mutex& OpenOutputs::mutex() {
  static auto* const one = [] {
    pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
    return new base::Mutex(base::Rank::output_files);
  }();
  return *one;
}

OpenOutputs*& OpenOutputs::current() {
  static auto* outputs = new OpenOutputs();
  return outputs;
}

void OpenOutputs::hold(OpenOutput& output, const std::string& file) {
  constexpr std::size_t most_held = 16;
  output.hold = hold_file(file);
  held.erase(std::remove(held.begin(), held.end(), &output), held.end());
  held.push_back(&output);
  if (held.size() <= most_held) return;
  held.front()->hold.close();
  held.front()->descriptions.reset();
  held.pop_front();
}

}  // namespace kprof::store
