#include "collect/range_book.hpp"

#include <algorithm>

#include "text/strings.hpp"

namespace kprof::collect {

std::shared_ptr<const report::Subject> RangeBook::subject_for(std::string_view name, Labels labels,
                                                              ThreadId thread) const {
  auto subject = std::make_shared<report::Subject>();
  subject->name = name;
  subject->labels = report::normalised(std::move(labels));
  for (const RangePointer& outer : open_) {
    if (thread != 0 && outer->thread == thread) subject->path.push_back(outer->subject->name);
  }
  subject->path.push_back(subject->name);
  return subject;
}

RangePointer RangeBook::add(std::string_view name, Labels labels, ThreadId thread) {
  auto range = std::make_shared<OpenRange>();
  range->subject = subject_for(name, std::move(labels), thread);
  for (const std::string& step : range->subject->path)
    range->path_hash = text::mix_hash(range->path_hash, text::stable_hash(step));
  range->thread = thread;
  range->serial = opened_++;
  open_.push_back(range);
  return range;
}

void RangeBook::remove(const OpenRange& range) {
  const auto found =
      std::find_if(open_.rbegin(), open_.rend(), [&](const auto& open) { return open.get() == &range; });
  if (found != open_.rend()) open_.erase(std::next(found).base());
}

}  // namespace kprof::collect
