#include "collect/launch_book.hpp"

#include "nvidia/launch_arguments.hpp"
#include "select/kernel_names.hpp"
#include "text/strings.hpp"

namespace kprof::collect {

[[gnu::noinline]] void LaunchBook::clear() {
  stale_ = false;
  by_handle_.clear();
  recent_ = {};
  streams_.clear();
}

[[gnu::noinline]] const LaunchBook::KnownKernel& LaunchBook::look_up(const nvidia::WorkCall& call) {
  const auto found = by_handle_.find(call.function);
  if (found == by_handle_.end()) return learn(call);
  recent_[slot_of(call.function)] = {call.function, found->second};
  return *found->second;
}

const LaunchBook::KnownKernel& LaunchBook::learn(const nvidia::WorkCall& call) {
  const std::string symbol = nvidia::copy_symbol(call.symbol);
  KnownKernel& kernel = by_symbol_[symbol];
  if (kernel.state == nullptr) {
    kernel.names = std::make_shared<Kernel>(select::name_kernel(symbol));
    kernel.hash = text::stable_hash(symbol);
    kernel.state = &selector_.introduce(kernel.names);
  }
  // A handle without a name may be a bad one, which the driver could yet give to a kernel.
  if (!symbol.empty() && call.function != nullptr) by_handle_[call.function] = &kernel;
  return kernel;
}

std::optional<std::uint32_t> LaunchBook::stream(const nvidia::WorkCall& call) {
  refresh();
  const auto found = streams_.find(stream_key(call));
  if (found == streams_.end()) return std::nullopt;
  return found->second;
}

}  // namespace kprof::collect
