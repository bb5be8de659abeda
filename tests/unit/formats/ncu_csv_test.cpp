#include "kprof/report.hpp"
#include "support/errors.hpp"

using namespace kprof;

namespace {

// A details page of one launch, with these "name,unit,value" rows.
std::string ncu_details(const std::vector<std::string>& rows, char separator = ',') {
  const auto line = [&](std::initializer_list<std::string> cells) {
    std::string text;
    for (const auto& cell : cells) text += (text.empty() ? "" : std::string(1, separator)) + cell;
    return text + "\n";
  };
  std::string text =
      line({"ID", "Kernel Name", "Grid Size", "CC", "Metric Name", "Metric Unit", "Metric Value"});
  for (const auto& row : rows)
    text += line({"0", "\"void ns::gemm<4>(int, float *)\"", "\"(8, 2, 1)\"", "9", row});
  return text;
}

double ncu_value(const std::string& unit, const std::string& cell) {
  return Report::parse(ncu_details({"a__b.avg;" + unit + ";" + cell}, ';')).at("gemm")["a__b.avg"];
}

constexpr const char* ncu_raw_header = R"("ID","Process ID","Kernel Name","gpu__time_duration.sum")"
                                       "\n"
                                       R"("","","","us")"
                                       "\n";

}  // namespace

TEST_CASE("an exported launch gets kprof's names, shape, device and findings") {
  const Report report = Report::parse(
      ncu_details({"Duration,ms,9.62", "Memory Throughput,%,91.5", "Memory Throughput,Gbyte/s,2",
                   "Compute (SM) Throughput,%,12", "SM Busy,%,3"}));
  const Record gemm = report.at("gemm");
  CHECK(gemm["gpu__time_duration.sum"] == 9'620'000);
  CHECK(gemm["kernel_time"] == 9'620'000);
  CHECK(gemm["memory_throughput"] == 91.5);
  CHECK(gemm["dram_bandwidth"] == 2e9);
  CHECK(gemm["grid_size"] == 16);
  CHECK(gemm.launch()->grid == Dim3{8, 2, 1});
  CHECK(gemm.findings().at(0).id == "near_peak");
  CHECK(report.devices().at(0).compute_major == 9);
  CHECK(report.producer().kprof.empty());
  CHECK(report.diagnostics().at(0).code == "rounded_values");
  CHECK_CONTAINS(report.diagnostics().at(1).message, "SM Busy");
}

TEST_CASE("the device's attributes describe the device, and are not values") {
  const Report report = Report::parse(ncu_details(
      {"device__attribute_display_name,,Some GPU", "device__attribute_multiprocessor_count,,80"}));
  CHECK(report.devices().at(0).name == "Some GPU");
  CHECK(report.devices().at(0).sm_count == 80);
  CHECK_FALSE(report.at("gemm").get("device__attribute_multiprocessor_count"));
}

TEST_CASE("units become base units") {
  CHECK(ncu_value("usecond", "41.22") == 41220);
  CHECK(ncu_value("second", "2") == 2e9);
  CHECK(ncu_value("Kbyte/block", "32.77") == 32770);
  CHECK(ncu_value("Ghz", "1.32") == 1.32e9);
  CHECK(ncu_value("cycle/nsecond", "1.32") == 1.32e9);
  CHECK(ncu_value("sector/us", "3") == 3e6);
  CHECK(ncu_value("%/Kbyte", "7") == 0.007);
  CHECK(ncu_value("Things", "7") == 7);
  CHECK_ERROR(Report::parse(ncu_details({"SM Frequency,rpm,2"})), R"(no multiple of "Hz")");
  CHECK_ERROR(Report::parse(ncu_details({"Duration,minute,2"})),
              R"(line 2: "gpu__time_duration.sum" has the unit "minute")");
}

TEST_CASE("numbers are read in any locale's spelling") {
  for (const auto* cell : {"1234567.5", "1,234,567.50", "1.234.567,50", "1 234 567,5",
                           "1\u202f234\u202f567,5", "1'234'567.5", "1\u00a0234\u00a0567,5", "12,34,567.5",
                           "1.2345675E+06", "1,2345675e6", "1234567.5 {3}", "1234567.5 (1; 2)"}) {
    CAPTURE(cell);
    CHECK(ncu_value("", '"' + std::string(cell) + '"') == 1234567.5);
  }
  CHECK(ncu_value("%", "58.94%") == 58.94);
  CHECK(ncu_value("", "0.125") == 0.125);
}

TEST_CASE("a separator that could be either is settled by the file's other numbers, and never guessed") {
  const auto read = [](const std::string& other) {
    return Report::parse(ncu_details({"a__b.avg;;1.024", "c__d.avg;;" + other}, ';')).at("gemm")["a__b.avg"];
  };
  CHECK(read("2.5") == 1.024);
  CHECK(read("2,5") == 1024);
  CHECK(read("1.000.000") == 1024);
  CHECK_ERROR(read("7"), R"(line 2: "1.024" is ambiguous)");
  CHECK_ERROR(Report::parse(ncu_details({"a__b.avg;;2.5", "c__d.avg;;2,5"}, ';')),
              R"(line 3: "2,5" and "2.5" on line 2 disagree)");
  // A count cannot have decimals, but a time in microseconds can.
  CHECK(Report::parse(ncu_details({R"(Duration,ns,"41,216")"})).at("gemm")["duration"] == 41216);
  CHECK_ERROR(Report::parse(ncu_details({R"(Duration,us,"41,216")"})), "is ambiguous");
}

TEST_CASE("a cell without a value is absent, and one that was damaged is refused") {
  const Record gemm =
      Report::parse(ncu_details({"a__b.sum,byte,n/a", "c__d.sum,,-nan",
                                 "launch__func_cache_config,,CachePreferNone", "e__f.sum,,0"}))
          .at("gemm");
  CHECK_FALSE(gemm.get("a__b.sum"));
  CHECK_FALSE(gemm.get("c__d.sum"));
  CHECK(gemm["e__f.sum"] == 0);
  CHECK_ERROR(ncu_value("%", "06. Feb"), R"(line 2: "a__b.avg" is "06. Feb", which is not a number)");
  CHECK_ERROR(ncu_value("", "12,34,5"), "not a number");
  CHECK_ERROR(Report::parse(ncu_details({"a__b.sum,,1", "a__b.sum,,2"})),
              "line 3: \"a__b.sum\" has two different values");
}

TEST_CASE("the program's output, Nsight Compute's remarks and a second table are no obstacle") {
  const std::string table = std::string(ncu_raw_header) + R"("0","1","k","2")"
                                                          "\r\n";
  const Report report = Report::parse("{\"loss\": 1}\n==PROF== Connected\nit's \"odd\nID,3\nno line feed" +
                                      table + "==WARNING== \"x\n\nGPU ID\n" + table);
  REQUIRE(report.records().size() == 2);
  CHECK(report.records()[1]["duration"] == 2000);
  CHECK(report.records()[1].launch()->occurrence == 2);
}

TEST_CASE("a raw page whose metrics have no units is read") {
  CHECK(Report::parse("ID,Kernel Name,a__b.sum\n,,\n0,k,5\n").at("k")["a__b.sum"] == 5);
}

TEST_CASE("the transposed form has a launch in each column") {
  const Report report = Report::parse(
      "\xef\xbb\xbfID,4,5\nFunction Name,a,b\nGrid Size,\"  2,  1,  1\",\"3,1,1\"\n"
      "Estimated Speedup [%],1,2\ngpu__time_duration.sum [us],1.5,2.5\n");
  CHECK(report.at("a")["duration"] == 1500);
  CHECK(report.at("b")["duration"] == 2500);
  CHECK(report.at("b").launch()->id == 5);
  CHECK(report.at("b").launch()->grid == Dim3{3, 1, 1});
}

TEST_CASE("a broken export gets the line and the cause") {
  const std::string header = ncu_raw_header;
  CHECK_ERROR(Report::parse(header + R"("0","1","k","2)"), "line 3: a quote is never closed");
  CHECK_ERROR(Report::parse(header + "0,1,k"), "line 3: it has 3 cells where the header on line 1 has 4");
  CHECK_ERROR(Report::parse(header + "0,1,k,1,024"), "line 3: it has 5 cells");
  CHECK_ERROR(Report::parse(header + "x,1,k,2"), R"(line 3: the id is "x")");
  CHECK_ERROR(Report::parse(header + "0,1,,2"), "line 3: the kernel name");
  CHECK_ERROR(Report::parse(ncu_details({"a__b.sum,,1"}) + "0,other,,9,c__d.sum,,2"),
              "line 3: it has the ID of line 2");
  CHECK_ERROR(Report::parse(header), "line 1: there are no launches");
  CHECK_ERROR(Report::parse("ID,Kernel Name,a__b.sum\n0,k,5\n"), "line 2: the row of units");
  CHECK_ERROR(Report::parse("hello\n==ERROR== ERR_NVGPUCTRPERM\n"),
              "on line 2 Nsight Compute says \"==ERROR== ERR_NVGPUCTRPERM\"");
  CHECK_ERROR(Report::parse("a,b\n1,2\n"), "neither a kprof report nor a table of Nsight Compute's");
  CHECK_ERROR(Report::parse(std::string("NVR\0\0\0", 6)), "ncu --import");
}
