#include "render/view/format_options.hpp"

#include "base/text/settings.hpp"
#include "base/text/strings.hpp"

namespace kprof {

FormatOptions::FormatOptions() : data_(std::make_shared<Data>()) {}

FormatOptions& FormatOptions::columns(const std::vector<std::string>& names) {
  if (names.empty() || std::count(names.begin(), names.end(), "") != 0)
    throw Error("columns needs one or more names, as in kernel_time,dram_bytes");
  std::vector<std::string>& all = text::edit(data_).columns;
  for (const std::string& name : names) {
    if (std::find(all.begin(), all.end(), name) == all.end()) all.push_back(name);
  }
  return *this;
}

FormatOptions& FormatOptions::sort(std::string_view name) {
  std::optional<bool> descending;
  if (const std::size_t colon = name.rfind(':'); colon != std::string_view::npos) {
    descending = text::read_choice("the direction of sort", name.substr(colon + 1), {"asc", "desc"}) == 1;
    name = name.substr(0, colon);
  }
  if (name.empty()) throw Error("sort needs a name, as in kernel_time or kernel_time:asc");
  Data& data = text::edit(data_);
  data.sort = name;
  data.descending = descending;
  return *this;
}

FormatOptions& FormatOptions::set(std::string_view option, std::string_view value) {
  if (text::read_choice("a format's option", option, {"columns", "sort"}) == 1)
    return sort(text::trim(value));
  const auto names = text::split(value, ',');
  return columns(std::vector<std::string>(names.begin(), names.end()));
}

}  // namespace kprof
