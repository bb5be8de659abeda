#include "collect/core/collector.hpp"

namespace kprof::collect {

Record::Data BoundRange::start_record(model::Detail detail) const {
  Record::Data record;
  record.subject = subject;
  if (context != nullptr) record.device = static_cast<std::int16_t>(context->device.index);
  if (shared) record.mark(Mark::shared);
  if (!cut_short.empty()) record.status = Status::incomplete;
  detail.reason = cut_short;
  detail.launches = std::max(detail.launches, launches);
  record.detail = std::make_shared<model::Detail>(std::move(detail));
  return record;
}

}  // namespace kprof::collect
