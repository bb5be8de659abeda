#include "collect/measure/stage.hpp"

#include "base/scope_exit.hpp"

// Each step holds the context's `staging` mutex, which the end of the context or session takes too. So no
// step is under way once that end is over.
namespace kprof::collect {

// The flusher's allocation comes first, because a checkpoint does not survive one.
void Stage::allocate_and_save() {
  const base::Lock lock(context_.staging);
  if (context_.ended) return;
  const Boundary boundary(services_, context_, name_);
  if (options_.cache == Cache::cold) context_.flusher.prepare(context_.device);
  if (options_.restore_memory) checkpoint_.emplace(context_.handle);
}

bool Stage::restore_memory() {
  const base::Lock lock(context_.staging);
  if (!checkpoint_ || context_.ended) return false;
  const Boundary boundary(services_, context_, name_);
  checkpoint_->restore();
  return true;
}

void Stage::ready_cache() {
  const base::Lock lock(context_.staging);
  if (context_.ended) return;
  const Boundary boundary(services_, context_, name_);
  if (options_.cache == Cache::cold) context_.flusher.flush();
}

void Stage::drop_saved_memory() {
  if (!checkpoint_) return;
  const base::Lock lock(context_.staging);
  const base::ScopeExit forget([this] { checkpoint_.reset(); });
  const Captures::Permit permit(services_.captures);
  if (context_.ended || !permit) {
    checkpoint_->abandon();
    return;
  }
  services_.recorder.attempt([&] {
    const nvidia::ScopedContext current(context_.handle);
    checkpoint_->free();
  });
}

}  // namespace kprof::collect
