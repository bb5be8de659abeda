#include <doctest/doctest.h>

#include "base/text/terminal.hpp"
#include "base/text/units.hpp"
#include "io/text_table.hpp"

TEST_CASE("quantities are scaled in steps of a thousand") {
  using kprof::text::quantity;
  CHECK(quantity(999, "ns") == "999 ns");
  CHECK(quantity(41216, "ns") == "41.22 us");
  CHECK(quantity(999999, "ns") == "1.00 ms");
  CHECK(quantity(7.2e12, "ns") == "7,200 s");
  CHECK(quantity(-2.5e9, "byte/s") == "-2.50 GB/s");
  CHECK(quantity(1.41e9, "Hz") == "1.41 GHz");
  CHECK(quantity(62.5, "%") == "62.5%");
  CHECK(quantity(-123456, "warp") == "-123,456 warp");
  CHECK(quantity(0.00123) == "0.0012");
}

TEST_CASE("printable text keeps every language and escapes what is not text") {
  using kprof::text::printable;
  CHECK(printable("größe 行列") == "größe 行列");
  CHECK(printable("a\x1b[0m\n") == "a\\x1b[0m\\x0a");
  CHECK(printable("\xc2\x9b") == "\\xc2\\x9b");
  CHECK(printable("\xc0\xaf \xe2\x82") == "\\xc0\\xaf \\xe2\\x82");
}

TEST_CASE("shortening and wrapping count columns, not bytes") {
  CHECK(kprof::text::shortened("abcdefghijklmnop", 9) == "abcd...op");
  CHECK(kprof::text::shortened("行列行列行列行列", 12) == "行列行...列");
  CHECK(kprof::text::wrapped("> ", "één twee drie", 10) == "> één twee\n  drie\n");
}

TEST_CASE("a table aligns its cells and drops its empty columns") {
  kprof::io::TextTable table({{"name"}, {"unused"}, {"n", kprof::io::TextTable::right}});
  table.add({"行列", "", "5"});
  table.add({"a|b", "", "100"});
  CHECK(table.plain() == "name    n\n行列    5\na|b   100\n");
  CHECK(table.markdown() == "| name | n |\n| --- | --: |\n| 行列 | 5 |\n| a\\|b | 100 |\n");
}

TEST_CASE("Markdown cannot make a list, a link or a mention of text") {
  CHECK(kprof::io::markdown_text("1. a") == "1\\. a");
  CHECK(kprof::io::markdown_text("-1.5 ms") == "-1.5 ms");
  CHECK(kprof::io::markdown_text("@a b://c") == "\\@a b\\://c");
}
