#include "nvidia/tracing/activity.hpp"

#include <cupti_activity.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "base/blocked_signals.hpp"
#include "base/mutex.hpp"
#include "nvidia/call.hpp"
#include "nvidia/tracing/activity_records.hpp"

namespace kprof::nvidia {
namespace {

constexpr std::array<CUpti_ActivityKind, 4> traced_kinds{
    CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMCPY2,
    CUPTI_ACTIVITY_KIND_MEMSET};

// Room for about 1,200 kernels. A kernel that is still running holds back its whole buffer,
// so buffers are small.
constexpr std::size_t activity_buffer_size = std::size_t{256} << 10;

// The buffer callbacks take no argument of ours and cannot be withdrawn. CUPTI's threads may call them at any
// time, even during exit, so all that they touch is here and is never destroyed.
class ActivityBuffers {
 public:
  std::uint8_t* lend() {
    auto* buffer = static_cast<std::uint8_t*>(std::malloc(activity_buffer_size));
    if (buffer == nullptr) return nullptr;
    try {
      const base::Lock lock(lending_);
      out_.push_back({buffer, lent_++});
      return buffer;
    } catch (const std::exception&) {
      std::free(buffer);
      return nullptr;
    }
  }

  // A buffer counts as returned only once the receiver has its records, hence the outer lock.
  void deliver(ActivityBatch& batch, std::uint8_t* buffer) {
    const base::Lock lock(delivering_);
    batch.loans = take_back(buffer);
    if (receiver_ != nullptr) receiver_->receive(batch);
  }

  BufferLoans loans() {
    const base::Lock lock(delivering_);
    return take_back(nullptr);
  }

  void set_receiver(ActivityReceiver* receiver) {
    const base::Lock lock(delivering_);
    receiver_ = receiver;
  }

 private:
  struct Loan {
    std::uint8_t* buffer;
    std::uint64_t number;
  };

  // One that is not on loan belongs to a tool that traced earlier, and is not ours to free.
  BufferLoans take_back(std::uint8_t* buffer) {
    const base::Lock lock(lending_);
    const auto loan = std::find_if(out_.begin(), out_.end(), [&](Loan out) { return out.buffer == buffer; });
    if (loan != out_.end()) {
      out_.erase(loan);
      std::free(buffer);
    }
    return {lent_, out_.empty() ? lent_ : out_.front().number};
  }

  base::Mutex delivering_{base::Rank::activity_delivery};
  ActivityReceiver* receiver_ KPROF_GUARDED_BY(delivering_) = nullptr;
  base::Mutex lending_;  // a launch takes this one, and must not wait for a delivery
  std::vector<Loan> out_ KPROF_GUARDED_BY(lending_);
  std::uint64_t lent_ KPROF_GUARDED_BY(lending_) = 0;
};

ActivityBuffers& activity_buffers() {
  static auto* const buffers = new ActivityBuffers;
  return *buffers;
}

void read_buffer(std::uint8_t* buffer, std::size_t valid, ActivityBatch& batch) {
  const auto& next_record = KPROF_CUPTI(cuptiActivityGetNextRecord);
  batch.activities.reserve(valid / sizeof(CUpti_ActivityKernel9));
  CUpti_Activity* record = nullptr;
  for (;;) {
    const CUptiResult result = next_record.raw(buffer, valid, &record);
    batch.cut_short = result == CUPTI_ERROR_INVALID_KIND;
    if (result == CUPTI_ERROR_MAX_LIMIT_REACHED || batch.cut_short) return;
    next_record.check(result);
    if (const auto activity = read_activity(record)) batch.activities.push_back(*activity);
  }
}

void deliver_buffer(std::uint8_t* buffer, std::size_t valid) {
  ActivityBatch batch;
  try {
    if (valid > 0) read_buffer(buffer, valid, batch);
    std::size_t dropped = 0;
    KPROF_CUPTI(cuptiActivityGetNumDroppedRecords)(CUcontext{}, 0U, &dropped);
    batch.dropped = dropped;
  } catch (const std::exception&) {
    batch.error = std::current_exception();
  }
  activity_buffers().deliver(batch, buffer);
}

// With no buffer CUPTI drops records, and counts them.
void CUPTIAPI buffer_requested(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) noexcept {
  *buffer = activity_buffers().lend();
  *size = *buffer != nullptr ? activity_buffer_size : 0;
  *most_records = 0;
}

void CUPTIAPI buffer_completed(CUcontext /*context*/, std::uint32_t /*stream*/, std::uint8_t* buffer,
                               std::size_t /*size*/, std::size_t valid) noexcept {
  deliver_buffer(buffer, valid);
}

}  // namespace

std::uint64_t cupti_timestamp() {
  std::uint64_t now = 0;
  KPROF_CUPTI(cuptiGetTimestamp)(&now);
  return now;
}

std::uint32_t graph_id(void* executable) {
  static const bool is_offered = find_symbol(Library::cupti, "cuptiGetGraphExecId") != nullptr;
  std::uint32_t id = 0;
  if (is_offered && executable != nullptr)
    KPROF_CUPTI(cuptiGetGraphExecId)(static_cast<CUgraphExec>(executable), &id);
  return id;
}

ActivityTrace::ActivityTrace(ActivityReceiver& receiver) {
  const base::BlockedSignals blocked;
  // Found now, so that letting go cannot throw.
  KPROF_CUPTI(cuptiActivityDisable);
  activity_buffers().set_receiver(&receiver);
  try {
    KPROF_CUPTI(cuptiActivityRegisterCallbacks)(buffer_requested, buffer_completed);
    enable();
  } catch (...) {
    let_go();
    throw;
  }
}

ActivityTrace::~ActivityTrace() { let_go(); }

void ActivityTrace::let_go() noexcept {
  activity_buffers().set_receiver(nullptr);
  if (!enabled_) return;
  const auto& disable_kind = KPROF_CUPTI(cuptiActivityDisable);
  for (const auto kind : traced_kinds) {
    disable_kind.raw(kind);
  }
}

void ActivityTrace::enable() {
  const base::BlockedSignals blocked;
  for (const auto kind : traced_kinds) {
    KPROF_CUPTI(cuptiActivityEnable)(kind);
    enabled_ = true;
  }
}

void ActivityTrace::disable() {
  for (const auto kind : traced_kinds) KPROF_CUPTI(cuptiActivityDisable)(kind);
  enabled_ = false;
}

// NOLINTBEGIN(readability-convert-member-functions-to-static): only the owner may call these
void ActivityTrace::flush(bool forced) {
  KPROF_CUPTI(cuptiActivityFlushAll)(forced ? std::uint32_t{CUPTI_ACTIVITY_FLAG_FLUSH_FORCED} : 0U);
  deliver_buffer(nullptr, 0);  // records can be dropped with no buffer to show for it
}

BufferLoans ActivityTrace::loans() const { return activity_buffers().loans(); }
// NOLINTEND(readability-convert-member-functions-to-static)

}  // namespace kprof::nvidia
