#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

struct kprof_format_options {
  kprof::FormatOptions value;
};

kprof_result kprof_format_options_create(kprof_format_options** options) {
  return KPROF_NEEDS(options).run([&] { *options = new kprof_format_options; });
}

void kprof_format_options_destroy(kprof_format_options* options) { delete options; }

kprof_result kprof_format_options_columns(kprof_format_options* options, const char* names) {
  return KPROF_NEEDS(options, names).run([&] { options->value.set("columns", names); });
}

kprof_result kprof_format_options_sort(kprof_format_options* options, const char* name) {
  return KPROF_NEEDS(options, name).run([&] { options->value.sort(name); });
}

kprof_result kprof_format_options_set(kprof_format_options* options, const char* option, const char* value) {
  return KPROF_NEEDS(options, option, value).run([&] { options->value.set(option, value); });
}

kprof_result kprof_report_write_with(const kprof_report* report, kprof_format format,
                                     const kprof_format_options* options, FILE* file) {
  return KPROF_NEEDS(report, options, file).run([&] {
    write_to(file,
             [&](std::ostream& out) { kprof::write(out, report->value, to_format(format), options->value); });
  });
}

kprof_result kprof_report_to_string_with(const kprof_report* report, kprof_format format,
                                         const kprof_format_options* options, char** text) {
  return KPROF_NEEDS(report, options, text).run([&] {
    *text = give_text(kprof::to_string(report->value, to_format(format), options->value));
  });
}

kprof_result kprof_table_write_with(const kprof_table* table, kprof_format format,
                                    const kprof_format_options* options, FILE* file) {
  return KPROF_NEEDS(table, options, file).run([&] {
    write_to(file,
             [&](std::ostream& out) { kprof::write(out, table->value, to_format(format), options->value); });
  });
}

kprof_result kprof_table_to_string_with(const kprof_table* table, kprof_format format,
                                        const kprof_format_options* options, char** text) {
  return KPROF_NEEDS(table, options, text).run([&] {
    *text = give_text(kprof::to_string(table->value, to_format(format), options->value));
  });
}
