#include "call.hpp"
#include "views.hpp"

using namespace kprof::capi;

namespace {

template <class Number>
Items<Number> keep_cells(std::vector<Number> cells, Arena& arena) {
  const std::vector<Number>& kept = arena.keep(std::move(cells));
  return {kept.data(), kept.size()};
}

}  // namespace

kprof_result kprof_record_table(const kprof_record* record, const char* name, const kprof_table** table) {
  return KPROF_NEEDS(record, name, table).run([&] { *table = lend_table(record, name); });
}

kprof_result kprof_report_table(const kprof_report* report, const char* name, const kprof_table** table) {
  return KPROF_NEEDS(report, name, table).run([&] { *table = lend_table(report, name); });
}

kprof_result kprof_record_tables(const kprof_record* record, const kprof_table* const** tables,
                                 size_t* count) {
  return KPROF_NEEDS(record, tables, count).run([&] { lend_tables(record).store(tables, count); });
}

kprof_result kprof_report_tables(const kprof_report* report, const kprof_table* const** tables,
                                 size_t* count) {
  return KPROF_NEEDS(report, tables, count).run([&] { lend_tables(report).store(tables, count); });
}

kprof_result kprof_table_copy(const kprof_table* table, kprof_table** copy) {
  return KPROF_NEEDS(table, copy).run([&] { *copy = new kprof_table{table->value}; });
}

void kprof_table_destroy(kprof_table* table) { delete table; }

kprof_result kprof_table_name(const kprof_table* table, const char** name) {
  return KPROF_NEEDS(table, name).run([&] {
    const auto make = [&](Arena& arena) { return arena.one(table->value.name()); };
    *name = table->loans.once("name", make).data->c_str();
  });
}

kprof_result kprof_table_rows(const kprof_table* table, size_t* rows) {
  return KPROF_NEEDS(table, rows).run([&] { *rows = table->value.rows(); });
}

kprof_result kprof_table_columns(const kprof_table* table, const char* const** names, size_t* count) {
  return KPROF_NEEDS(table, names, count).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.array(arena.keep(table->value.columns()), view_text);
    };
    table->loans.once("columns", make).store(names, count);
  });
}

kprof_result kprof_table_type(const kprof_table* table, const char* column, kprof_column_type* type) {
  return KPROF_NEEDS(table, column, type).run([&] { *type = to_c(table->value.type(column)); });
}

kprof_result kprof_table_integers(const kprof_table* table, const char* column, const int64_t** cells,
                                  size_t* count) {
  return KPROF_NEEDS(table, column, cells, count).run([&] {
    const auto make = [&](Arena& arena) { return keep_cells(table->value.integers(column), arena); };
    table->loans.once(std::string("integers ") + column, make).store(cells, count);
  });
}

kprof_result kprof_table_numbers(const kprof_table* table, const char* column, const double** cells,
                                 size_t* count) {
  return KPROF_NEEDS(table, column, cells, count).run([&] {
    const auto make = [&](Arena& arena) { return keep_cells(table->value.numbers(column), arena); };
    table->loans.once(std::string("numbers ") + column, make).store(cells, count);
  });
}

kprof_result kprof_table_texts(const kprof_table* table, const char* column, const char* const** cells,
                               size_t* count) {
  return KPROF_NEEDS(table, column, cells, count).run([&] {
    const auto make = [&](Arena& arena) {
      return arena.array(arena.keep(table->value.texts(column)), view_text);
    };
    table->loans.once(std::string("texts ") + column, make).store(cells, count);
  });
}

kprof_result kprof_table_write(const kprof_table* table, kprof_format format, FILE* file) {
  return KPROF_NEEDS(table, file).run([&] {
    write_to(file, [&](std::ostream& out) { kprof::write(out, table->value, to_format(format)); });
  });
}

kprof_result kprof_table_to_string(const kprof_table* table, kprof_format format, char** text) {
  return KPROF_NEEDS(table, text).run([&] {
    *text = give_text(kprof::to_string(table->value, to_format(format)));
  });
}

kprof_result kprof_report_with_source(const kprof_report* report, const char* const* source_roots,
                                      size_t count, kprof_report** with_source) {
  return KPROF_NEEDS(report, with_source).run([&] {
    *with_source = new kprof_report{report->value.with_source(texts_of(source_roots, count, "source_roots"))};
  });
}
