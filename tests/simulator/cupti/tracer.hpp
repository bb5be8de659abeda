// Activity records, from the operation to the client's buffer.
#pragma once

#include <cupti_activity.h>

#include <deque>
#include <map>
#include <mutex>
#include <set>

#include "cupti/entry.hpp"

namespace sim {

union ActivityRecord {
  CUpti_Activity any;
  CUpti_ActivityKernel10 kernel;
  CUpti_ActivityMemcpy6 copy;
  CUpti_ActivityMemset4 memset;
};

/// Zero for a kind that the simulator never writes.
size_t record_size(CUpti_ActivityKind kind);
ActivityRecord make_record(const Operation& operation, const Stream& stream, CUpti_ActivityKind kind);

class Tracer final : public Observer {
 public:
  Tracer() { machine().tracer = this; }
  bool is_tracing() const override { return !kinds.empty(); }

  void ran(const Operation& operation, Stream& stream) override;
  /// Hands over the finished records. When forced it hands over the rest too, with no times.
  void flush(bool forced);

  std::set<CUpti_ActivityKind> kinds;
  CUpti_BuffersCallbackRequestFunc request = nullptr;
  CUpti_BuffersCallbackCompleteFunc complete = nullptr;
  size_t dropped = 0;
  uint64_t sessions = 0;  ///< How often tracing has been turned on.

 private:
  struct Pending {
    ActivityRecord record;
    const Stream* stream;
    uint64_t position;
  };

  struct TracedGraph {
    uint64_t session;
    uint32_t correlation_id;
  };

  void apply_quirks(CUpti_ActivityKernel10& record);
  void start_worker();
  void deliver(std::vector<ActivityRecord> records);

  std::deque<Pending> pending_;
  std::map<uint32_t, TracedGraph> first_traced_;  ///< By graph id.
  uint64_t kernels_seen_ = 0;
  bool worker_running_ = false;
  std::mutex delivery_;  ///< Taken before the simulator's lock.
};

}  // namespace sim
