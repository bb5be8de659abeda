#include "analyze/diff/contrast.hpp"

#include <algorithm>

#include "analyze/diff/figure_text.hpp"

namespace kprof::analyze {

Contrast::Contrast(const TimeChange& change)
    : got_faster_(change.after.time < change.before.time),
      includes_gaps_(change.includes_gaps),
      slow_(got_faster_ ? change.before.record : change.after.record),
      fast_(got_faster_ ? change.after.record : change.before.record),
      time_{std::max(change.before.time, change.after.time),
            std::min(change.before.time, change.after.time)} {}

std::optional<Figures> Contrast::both(const Input& input) const {
  // The fallback may measure something a little different, so the records must agree on which they use.
  for (const std::string_view name : {input.name, input.fallback}) {
    const auto slow = slow_->data().find(name);
    const auto fast = slow ? fast_->data().find(name) : std::nullopt;
    if (slow && fast) return Figures{*slow, *fast};
  }
  return std::nullopt;
}

std::optional<Figures> Contrast::sum(const Input& first, const Input& second) const {
  const auto one = both(first);
  const auto other = both(second);
  if (!one || !other) return one ? one : other;
  return Figures{one->slow + other->slow, one->fast + other->fast};
}

std::optional<Figures> Contrast::both_if_well_sampled(const Input& input) const {
  const auto is_blurred = [](const Record& record) {
    return record.passes() == 0 && (record.has(Mark::overlapped) || record.has(Mark::undersampled));
  };
  return is_blurred(*slow_) || is_blurred(*fast_) ? std::nullopt : both(input);
}

std::string Contrast::text(std::string_view label, Figures figures, std::string_view unit) const {
  return got_faster_ ? change_text(label, figures.slow, figures.fast, unit)
                     : change_text(label, figures.fast, figures.slow, unit);
}

Figures Contrast::running_time() const {
  if (!includes_gaps_) return time_;
  if (const auto kernels = both("kernel_time"))
    return {std::min(kernels->slow, time_.slow), std::min(kernels->fast, time_.fast)};
  const Figures busy = both("gpu_activity").value_or(Figures{100, 100});
  return {time_.slow * std::min(busy.slow / 100, 1.0), time_.fast * std::min(busy.fast / 100, 1.0)};
}

std::optional<Figures> Contrast::sm_active_time() const {
  const Figures whole = counted_time();
  if (const auto share = both_if_well_sampled("sm_activity"))
    return Figures{whole.slow * share->slow / 100, whole.fast * share->fast / 100};
  const auto active = both("active_cycles");
  const auto all = both("elapsed_cycles");
  if (!active || !all || all->slow <= 0 || all->fast <= 0) return std::nullopt;
  return Figures{whole.slow * active->slow / all->slow, whole.fast * active->fast / all->fast};
}

}  // namespace kprof::analyze
