// The flags of the three tables of options, for the `kprof` command and `python -m kprof`.

#include "io/json_text.hpp"
#include "kprof/export.h"
#include "select/filter_settings.hpp"
#include "session/option_table.hpp"

namespace kprof::session {
namespace {

void write_flag(io::JsonText& json, const char* target, const char* option, const std::string& variable,
                const text::Flag& flag, const char* default_mode) {
  if (flag.names == nullptr) return;
  const auto field = [&](const char* key, const char* value) {
    json.key(key).string(value != nullptr ? value : "");
  };
  json.open('{');
  field("names", flag.names);
  field("value", flag.value);
  field("help", flag.help);
  field("target", target);
  field("option", option);
  field("variable", variable.c_str());
  field("separator", flag.separator);
  field("mode", flag.mode != nullptr ? flag.mode : default_mode);
  json.close('}');
}

std::string flags_as_json() {
  std::string list;
  io::JsonText json(list);
  json.open('[');
  for (const OptionRow& row : option_table())
    write_flag(json, row.parse != nullptr ? "options" : "implicit_session", row.name, row.variable(),
               row.flag, nullptr);
  for (const auto& [option, variable, flag] : select::kernel_filter_flags())
    write_flag(json, "kernel_filter", option, variable, flag, "kernels");
  for (const auto& [option, variable, flag] : select::range_filter_flags())
    write_flag(json, "range_filter", option, variable, flag, "ranges");
  json.close(']');
  return list;
}

}  // namespace
}  // namespace kprof::session

extern "C" KPROF_API const char* kprof_flags_json() {
  try {
    static const auto* const list = new std::string(kprof::session::flags_as_json());
    return list->c_str();
  } catch (const std::bad_alloc&) {
    return nullptr;
  }
}
