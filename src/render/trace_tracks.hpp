#pragma once

#include <vector>

#include "model/model.hpp"

namespace kprof::render {

/// A slice of a trace, and the track that it is drawn on among those of its stream or of the ranges.
struct TraceSlice {
  const Record::Data* record = nullptr;
  std::size_t track = 0;
};

/// Perfetto discards a slice that straddles the end of another on its track, and draws one that lies within
/// another as its child. So only a range's own children share its time on a track; whatever else overlaps
/// moves to the next. Every record must have a span. The result is in order of time, parents first.
std::vector<TraceSlice> assign_tracks(std::vector<const Record::Data*> records);

}  // namespace kprof::render
