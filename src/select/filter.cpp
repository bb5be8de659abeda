#include "kprof/filter.hpp"

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"
#include "select/filter_data.hpp"

namespace kprof {
namespace {

std::vector<std::pair<std::uint64_t, std::uint64_t>> read_invocations(std::string_view list) {
  const auto refuse = [&] {
    return Error("invocations cannot be " + text::quote(list) +
                 "; it takes numbers from 1 and spans of them, such as 3, 2-5 or 1,10-");
  };
  std::vector<std::pair<std::uint64_t, std::uint64_t>> spans;
  for (const auto item : text::split(list, ',')) {
    const auto dash = item.find('-');
    const auto first = text::to_unsigned(text::trim(item.substr(0, dash)));
    auto last = first;
    if (dash != std::string_view::npos) {
      last = dash + 1 == item.size() ? UINT64_MAX : text::to_unsigned(text::trim(item.substr(dash + 1)));
    }
    if (!first || !last || *first == 0 || *last < *first) throw refuse();
    spans.emplace_back(*first, *last);
  }
  if (spans.empty()) throw refuse();
  return spans;
}

}  // namespace

KernelFilter::KernelFilter() : data_(std::make_shared<Data>()) {}

KernelFilter::KernelFilter(std::string_view pattern) { name(pattern); }

KernelFilter& KernelFilter::name(std::string_view pattern) {
  text::edit(data_).names.emplace_back(pattern);
  return *this;
}

KernelFilter& KernelFilter::regex(std::string_view expression) {
  return name("regex:" + std::string(expression));
}

KernelFilter& KernelFilter::exclude(std::string_view pattern) {
  text::edit(data_).excludes.emplace_back(pattern);
  return *this;
}

KernelFilter& KernelFilter::name_base(NameBase base) {
  text::edit(data_).name_base = base;
  return *this;
}

KernelFilter& KernelFilter::invocations(std::string_view list) {
  const auto spans = read_invocations(list);
  auto& all = text::edit(data_).invocations;
  all.insert(all.end(), spans.begin(), spans.end());
  return *this;
}

KernelFilter& KernelFilter::device(int index) {
  if (index < 0) throw Error("device cannot be " + std::to_string(index) + "; GPUs are numbered from 0");
  text::edit(data_).devices.push_back(index);
  return *this;
}

KernelFilter& KernelFilter::stream(std::uint32_t id) {
  text::edit(data_).streams.push_back(id);
  return *this;
}

KernelFilter& KernelFilter::inside(std::string_view pattern) {
  text::edit(data_).inside.emplace_back(pattern);
  return *this;
}

KernelFilter& KernelFilter::nvtx_include(std::string_view expression) {
  select::NvtxExpression parsed(expression);
  text::edit(data_).nvtx_includes.push_back(std::move(parsed));
  return *this;
}

KernelFilter& KernelFilter::nvtx_exclude(std::string_view expression) {
  select::NvtxExpression parsed(expression);
  text::edit(data_).nvtx_excludes.push_back(std::move(parsed));
  return *this;
}

KernelFilter& KernelFilter::min_grid_size(std::uint64_t blocks) {
  text::edit(data_).min_grid_size = blocks;
  return *this;
}

KernelFilter& KernelFilter::where(std::function<bool(const Launch&)> predicate) {
  if (!predicate) throw Error("KernelFilter::where was given an empty function");
  text::edit(data_).predicates.push_back(std::move(predicate));
  return *this;
}

KernelFilter& KernelFilter::graphs(bool include) {
  text::edit(data_).graphs = include;
  return *this;
}

KernelFilter& KernelFilter::skip_before_match(std::uint64_t launches) {
  text::edit(data_).skip_before_match = launches;
  return *this;
}

KernelFilter& KernelFilter::skip(std::uint64_t launches) {
  text::edit(data_).skip = launches;
  return *this;
}

KernelFilter& KernelFilter::count(std::uint64_t launches) {
  text::edit(data_).count = launches;
  return *this;
}

KernelFilter& KernelFilter::count_per(CountPer scope) {
  text::edit(data_).count_per = scope;
  return *this;
}

RangeFilter::RangeFilter() : data_(std::make_shared<Data>()) {}

RangeFilter::RangeFilter(std::string_view pattern) { name(pattern); }

RangeFilter& RangeFilter::name(std::string_view pattern) {
  text::edit(data_).names.emplace_back(pattern);
  return *this;
}

RangeFilter& RangeFilter::exclude(std::string_view pattern) {
  text::edit(data_).excludes.emplace_back(pattern);
  return *this;
}

RangeFilter& RangeFilter::skip(std::uint64_t entries) {
  text::edit(data_).skip = entries;
  return *this;
}

RangeFilter& RangeFilter::count(std::uint64_t entries) {
  text::edit(data_).count = entries;
  return *this;
}

}  // namespace kprof
