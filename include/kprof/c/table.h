#ifndef KPROF_C_TABLE_H
#define KPROF_C_TABLE_H

#include "kprof/c/format.h"

KPROF_C_BEGIN

typedef int32_t kprof_column_type;
enum { KPROF_COLUMN_TYPE_INTEGER = 0, KPROF_COLUMN_TYPE_NUMBER = 1, KPROF_COLUMN_TYPE_TEXT = 2 };

/* Named, typed columns of one length. */
typedef struct kprof_table kprof_table;

/* These fail, with the names that there are, if there is no table with this name. */
KPROF_API kprof_result kprof_record_table(const kprof_record* record, const char* name,
                                          const kprof_table** table);
KPROF_API kprof_result kprof_report_table(const kprof_report* report, const char* name,
                                          const kprof_table** table);
KPROF_API kprof_result kprof_record_tables(const kprof_record* record, const kprof_table* const** tables,
                                           size_t* count);
KPROF_API kprof_result kprof_report_tables(const kprof_report* report, const kprof_table* const** tables,
                                           size_t* count);

/* A table of your own, which may outlive its record or report. */
KPROF_API kprof_result kprof_table_copy(const kprof_table* table, kprof_table** copy);
KPROF_API void kprof_table_destroy(kprof_table* table);

KPROF_API kprof_result kprof_table_name(const kprof_table* table, const char** name);
KPROF_API kprof_result kprof_table_rows(const kprof_table* table, size_t* rows);
KPROF_API kprof_result kprof_table_columns(const kprof_table* table, const char* const** names,
                                           size_t* count);
KPROF_API kprof_result kprof_table_type(const kprof_table* table, const char* column,
                                        kprof_column_type* type);

/* Each gives a column's cells, and fails if the column has another type. */
KPROF_API kprof_result kprof_table_integers(const kprof_table* table, const char* column,
                                            const int64_t** cells, size_t* count);
KPROF_API kprof_result kprof_table_texts(const kprof_table* table, const char* column,
                                         const char* const** cells, size_t* count);
/* It reads a column of integers too. NaN stands for a value that was not measured. */
KPROF_API kprof_result kprof_table_numbers(const kprof_table* table, const char* column, const double** cells,
                                           size_t* count);

/* As text, table, Markdown, CSV or JSON. The text goes to kprof_free. */
KPROF_API kprof_result kprof_table_write(const kprof_table* table, kprof_format format, FILE* file);
KPROF_API kprof_result kprof_table_to_string(const kprof_table* table, kprof_format format, char** text);

/* A report with two more things in its tables: the text of the source lines that they name, and SASS. Each
 * root is a folder to look in, or "OLD=NEW". `source_roots` may be null if `count` is 0. */
KPROF_API kprof_result kprof_report_with_source(const kprof_report* report, const char* const* source_roots,
                                                size_t count, kprof_report** with_source);

KPROF_C_END

#endif
