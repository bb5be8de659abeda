#include "model/enum_names.hpp"

namespace kprof {
namespace {

template <class Enum>
const char* enumerator_name(Enum value) {
  constexpr auto names = model::names_of(Enum{});
  const auto index = static_cast<std::size_t>(value);
  return index < names.size() ? names[index] : "unknown";
}

}  // namespace

const char* to_string(Mode mode) noexcept { return enumerator_name(mode); }
const char* to_string(Replay replay) noexcept { return enumerator_name(replay); }
const char* to_string(Cache cache) noexcept { return enumerator_name(cache); }
const char* to_string(Kind kind) noexcept { return enumerator_name(kind); }
const char* to_string(Status status) noexcept { return enumerator_name(status); }
const char* to_string(StoppedBy rule) noexcept { return enumerator_name(rule); }

const char* to_string(Mark mark) noexcept {
  switch (mark) {
    case Mark::shared: return "shared";
    case Mark::summed: return "summed";
    case Mark::overlapped: return "overlapped";
    case Mark::undersampled: return "undersampled";
    case Mark::borrowed: return "borrowed";
    case Mark::graph_node: return "graph_node";
  }
  return "unknown";
}

}  // namespace kprof
