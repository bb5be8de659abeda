#include "call.hpp"
#include "views.hpp"

namespace kprof::capi {

// The modes end where their names do.
Mode to_mode(kprof_mode mode) {
  int count = 0;
  while (std::string_view(to_string(static_cast<Mode>(count))) != "unknown") ++count;
  return enumerator(mode, static_cast<Mode>(count - 1), "kprof_mode");
}

Replay to_replay(kprof_replay replay) { return enumerator(replay, Replay::kernel, "kprof_replay"); }
Cache to_cache(kprof_cache cache) { return enumerator(cache, Cache::warm, "kprof_cache"); }
Format to_format(kprof_format format) { return enumerator(format, Format::junit, "kprof_format"); }

Mark to_mark(kprof_mark mark) {
  if (mark <= 0 || (mark & (mark - 1)) != 0) throw BadArgument(std::to_string(mark) + " is not a kprof_mark");
  return enumerator(mark, Mark::graph_node, "kprof_mark");
}

}  // namespace kprof::capi

using namespace kprof::capi;

const char* kprof_mode_to_string(kprof_mode mode) {
  return text_or_null(__func__, [&] { return to_string(to_mode(mode)); });
}

const char* kprof_replay_to_string(kprof_replay replay) {
  return text_or_null(__func__, [&] { return to_string(to_replay(replay)); });
}

const char* kprof_cache_to_string(kprof_cache cache) {
  return text_or_null(__func__, [&] { return to_string(to_cache(cache)); });
}

const char* kprof_kind_to_string(kprof_kind kind) {
  return text_or_null(__func__,
                      [&] { return to_string(enumerator(kind, kprof::Kind::memset, "kprof_kind")); });
}

const char* kprof_status_to_string(kprof_status status) {
  return text_or_null(__func__,
                      [&] { return to_string(enumerator(status, kprof::Status::rejected, "kprof_status")); });
}

const char* kprof_stopped_by_to_string(kprof_stopped_by rule) {
  return text_or_null(
      __func__, [&] { return to_string(enumerator(rule, kprof::StoppedBy::slower, "kprof_stopped_by")); });
}

const char* kprof_mark_to_string(kprof_mark mark) {
  return text_or_null(__func__, [&] { return to_string(to_mark(mark)); });
}
