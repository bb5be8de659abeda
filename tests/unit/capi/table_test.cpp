#include <cmath>
#include <string>

#include "support/c_api.hpp"

namespace {

void parse_tables(kprof_report** parsed) {
  const std::string json = R"({"format":"kprof","version":1,
    "records":[{"name":"k","tables":{"lines":{"file":{"texts":["a.cu","b.cu"]},"line":{"integers":[7,9]}}}}],
    "tables":[{"name":"gaps","columns":{"share":{"numbers":[0.5,null]}}}]})";
  KPROF_OK(kprof_report_parse(json.data(), json.size(), parsed));
}

}  // namespace

TEST_CASE("a record's table reads in C by column, and a copy outlives the report") {
  Owned<kprof_table, kprof_table_destroy> table;
  {
    OwnedReport report;
    parse_tables(report.out());
    const kprof_table* lent = nullptr;
    CHECK_FAILS(kprof_record_table(record_at(report, "k"), "line", &lent), KPROF_ERROR, "lines");
    KPROF_OK(kprof_record_table(record_at(report, "k"), "lines", &lent));
    KPROF_OK(kprof_table_copy(lent, table.out()));
  }
  CHECK(std::string(ask(kprof_table_name, table)) == "lines");
  CHECK(ask(kprof_table_rows, table) == 2);
  CHECK(std::string(ask(kprof_table_columns, table).at(1)) == "line");

  kprof_column_type type = -1;
  KPROF_OK(kprof_table_type(table, "file", &type));
  CHECK(type == KPROF_COLUMN_TYPE_TEXT);
  std::size_t count = 0;
  const char* const* files = nullptr;
  KPROF_OK(kprof_table_texts(table, "file", &files, &count));
  CHECK(std::vector<std::string>(files, files + count) == std::vector<std::string>{"a.cu", "b.cu"});
  const std::int64_t* lines = nullptr;
  KPROF_OK(kprof_table_integers(table, "line", &lines, &count));
  CHECK(std::vector(lines, lines + count) == std::vector<std::int64_t>{7, 9});
  CHECK_FAILS(kprof_table_integers(table, "file", &lines, &count), KPROF_ERROR, "file");

  Owned<char> csv;
  KPROF_OK(kprof_table_to_string(table, KPROF_FORMAT_CSV, csv.out()));
  CHECK(std::string(csv) == "file,line\na.cu,7\nb.cu,9\n");
}

TEST_CASE("a report's table gives NaN in C for what was not measured") {
  OwnedReport report;
  parse_tables(report.out());
  const double* shares = nullptr;
  std::size_t count = 0;
  KPROF_OK(kprof_table_numbers(ask(kprof_report_tables, report).at(0), "share", &shares, &count));
  REQUIRE(count == 2);
  CHECK(shares[0] == 0.5);
  CHECK(std::isnan(shares[1]));
}
