#include "session/nvtx_out.hpp"

#include "nvidia/nvtx/emitter.hpp"
#include "session/read_settings.hpp"

namespace kprof::session {

bool emits_nvtx_with_no_session() {
  static const bool is_on = variable_is_on("KPROF_EMIT_NVTX");
  return is_on;
}

EmittedRange EmittedRanges::begin(std::string_view name, bool is_in_task) {
  const std::string text(name);
  if (is_in_task) return {nullptr, nvidia::emit_nvtx_start(text)};
  pop_ended();
  pushed_.push_back(std::make_shared<std::atomic<bool>>(false));
  nvidia::emit_nvtx_push(text);
  return {pushed_.back(), std::nullopt};
}

void EmittedRanges::end(const EmittedRange& range) {
  if (range.id) nvidia::emit_nvtx_end(*range.id);
  if (range.has_ended) *range.has_ended = true;
  pop_ended();
}

void EmittedRanges::pop_ended() {
  for (; !pushed_.empty() && *pushed_.back(); pushed_.pop_back()) nvidia::emit_nvtx_pop();
}

}  // namespace kprof::session
