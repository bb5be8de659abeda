#include "collect/range_collector.hpp"

namespace kprof::collect {

void RangeCollector::flush() {
  for (RangeLane* each : lanes_.all()) each->flush();
}

std::vector<Record::Data> RangeCollector::unfinished() {
  std::vector<Record::Data> records;
  for (RangeLane* each : lanes_.all()) {
    for (Record::Data& record : each->unfinished()) records.push_back(std::move(record));
  }
  return records;
}

Turns::Turn RangeCollector::make_way_for_tracing() {
  Turns::Turn turn = turns_.to_trace(std::chrono::seconds(5));
  if (!turn) return nullptr;
  for (RangeLane* each : lanes_.all()) each->release(nullptr);
  return turn;
}

}  // namespace kprof::collect
