#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "analyze/source/hot_spots.hpp"
#include "analyze/source/user_code.hpp"
#include "support/errors.hpp"
#include "test_cubins.hpp"

namespace {

using namespace kprof;
using analyze::Author;
using test_cubins::marked;

Table table_named(const std::vector<model::Table>& tables, const std::string& name) {
  const model::Table* found = model::find_table(tables, name);
  REQUIRE(found != nullptr);
  return Table(std::make_shared<model::Table>(*found));
}

// Each row as `lines.cu:11`.
std::vector<std::string> places_in(const Table& table) {
  std::vector<std::string> places = table.texts("file");
  const auto lines = table.integers("line");
  for (std::size_t row = 0; row < places.size(); ++row)
    places[row] = analyze::file_name(places[row]) + ":" + std::to_string(lines[row]);
  return places;
}

Table instructions_of(const std::string& cubin_name, const std::string& symbol) {
  const symbols::Cubin cubin = test_cubins::load(cubin_name);
  const auto made = analyze::source_tables(test_cubins::sample_everywhere(cubin, symbol), &cubin);
  CHECK(!made.diagnostic);
  return table_named(made.tables, "instructions");
}

// The lines of the instructions whose `column` holds `part`.
std::set<std::string> places_where(const Table& instructions, const std::string& column,
                                   const std::string& part) {
  const auto cells = instructions.texts(column);
  const auto places = places_in(instructions);
  std::set<std::string> found;
  for (std::size_t row = 0; row < cells.size(); ++row) {
    if (text::contains(cells[row], part)) found.insert(places[row]);
  }
  return found;
}

std::uint64_t offset_of(const Table& instructions, const std::string& word) {
  const auto places = places_in(instructions);
  const auto row = std::find(places.begin(), places.end(), marked(word)) - places.begin();
  return instructions.integers("offset").at(row);
}

std::string shown_for(const std::vector<std::string>& paths_from_outermost) {
  std::deque<symbols::SourceFile> files;
  std::deque<symbols::Frame> frames;
  for (const std::string& path : paths_from_outermost) {
    files.push_back({path, 0, 0});
    frames.push_back({&files.back(), frames.empty() ? nullptr : &frames.back(), 1, 0});
  }
  return analyze::UserCode().line_to_show(&frames.back())->file->path;
}

using Places = std::set<std::string>;
using Integers = std::vector<std::int64_t>;

}  // namespace

TEST_CASE("an instruction from one of CUDA's headers is on the user's line that called it") {
  for (const char* name : {"sm_75", "sm_90", "sm_120"}) {
    const Table instructions = instructions_of(name, "intrinsics");
    CHECK(places_where(instructions, "inlined", "sm_30_intrinsics.hpp:") == Places{marked("shuffle")});
    CHECK(places_where(instructions, "inlined", "device_atomic_functions.hpp:") == Places{marked("atomic")});
  }
}

TEST_CASE("an instruction from the user's own header stays there, and names the calls above it") {
  const std::string chain = marked("innermost") + " < " + marked("middle") + " < " + marked("nested");
  CHECK(places_where(instructions_of("sm_90", "nested"), "inlined", chain) == Places{marked("innermost")});
}

TEST_CASE("the slow path of a division is on the line that divides") {
  for (const char* name : {"sm_75", "sm_90", "sm_120"}) {
    CHECK(places_where(instructions_of(name, "intrinsics"), "routine", "__cuda_sm20_div_rn_f64_full") ==
          Places{marked("division")});
  }
}

TEST_CASE("the line shown is the user's, else a library's, else the toolkit's") {
  const std::string cuda = "/usr/local/cuda/bin/../targets/x86_64-linux/include/";
  const std::string intrinsic = cuda + "sm_30_intrinsics.hpp";
  const std::string warp = cuda + "cccl/cub/warp/specializations/warp_reduce_shfl.cuh";
  const std::string device = cuda + "cccl/cub/device/dispatch/kernels/reduce.cuh";
  CHECK(shown_for({"/src/a.cu", "/src/tile.cuh", warp, intrinsic}) == "/src/tile.cuh");
  CHECK(shown_for({device, "/src/functor.h", intrinsic}) == "/src/functor.h");
  CHECK(shown_for({device, warp, intrinsic}) == warp);
  CHECK(shown_for({cuda + "cooperative_groups.h", intrinsic}) == intrinsic);
  CHECK(shown_for({"/src/softmax.py", "/env/lib/python3.12/site-packages/triton/language/standard.py"}) ==
        "/src/softmax.py");
}

TEST_CASE("headers are known wherever they are installed, and a .cu file is the user's wherever it lies") {
  for (const char* path : {"/opt/conda/targets/sbsa-linux/include/cuda_fp16.hpp", "/usr/include/c++/12/cmath",
                           "/env/site-packages/nvidia/cu13/include/mma.hpp",
                           "/src/third_party/cccl/libcudacxx/include/cuda/atomic"})
    CHECK(analyze::author_of(path) == Author::toolkit);
  for (const char* path : {"/src/cutlass/include/cute/tensor.hpp", "/usr/include/thrust/functional.h",
                           "/env/site-packages/torch/include/c10/util/Half-inl.h"})
    CHECK(analyze::author_of(path) == Author::library);
  for (const char* path :
       {"/home/me/cuda/reduce.cuh", "/home/me/thrust/sort.cu", "/usr/local/cuda-samples/scan.cu",
        "/src/cooperative_groups_demo.cu", "/tmp/torchinductor_me/ab/cabc.py"})
    CHECK(analyze::author_of(path) == Author::user);
}

TEST_CASE("a line sums its instructions, and the hottest line is first") {
  const symbols::Cubin cubin = test_cubins::load("sm_90");
  const Table everywhere = instructions_of("sm_90", "intrinsics");
  const std::uint64_t division = offset_of(everywhere, "division");
  analyze::SourceProfile profile;
  profile[{"intrinsics", offset_of(everywhere, "shuffle")}] = {{{"wait", 3}}, {{"executions", 8}}};
  profile[{"intrinsics", division}] = {{{"wait", 2}, {"a_new_reason", 40}}, {{"executions", 1}}};
  profile[{"intrinsics", cubin.find("$__internal_0_$__cuda_sm20_div_rn_f64_full")->start.offset}] = {
      {{"wait", 5}}, {{"executions", 2}}};

  const Table lines = table_named(analyze::source_tables(profile, &cubin).tables, "lines");
  CHECK(places_in(lines) == std::vector{marked("division"), marked("shuffle")});
  CHECK(lines.integers("samples") == Integers{47, 3});
  CHECK(lines.integers("wait") == Integers{7, 3});
  CHECK(lines.integers("a_new_reason") == Integers{40, 0});
  CHECK(lines.integers("long_scoreboard") == Integers{0, 0});
  CHECK(lines.integers("executions") == Integers{3, 8});
  CHECK_ERROR(lines.integers("global_sectors"), "global_sectors");
}

TEST_CASE("counts alone give no column of samples") {
  const analyze::SourceProfile profile = {{{"nested", 0}, {{}, {{"executions", 8}}}}};
  CHECK(table_named(analyze::source_tables(profile, nullptr).tables, "lines").columns() ==
        std::vector<std::string>{"file", "line", "executions"});
  CHECK(analyze::source_tables({}, nullptr).tables.empty());
}

TEST_CASE("the tables record the size of each source file as it was compiled") {
  const symbols::Cubin cubin = test_cubins::load("sm_90");
  const Table files = table_named(
      analyze::source_tables(test_cubins::sample_everywhere(cubin, "nested"), &cubin).tables, "source_files");
  CHECK(files.numbers("size") ==
        std::vector{static_cast<double>(std::filesystem::file_size("tests/cubins/inlined.cuh")),
                    static_cast<double>(std::filesystem::file_size("tests/cubins/lines.cu"))});
}

TEST_CASE("without -lineinfo there are offsets, and the flag is named") {
  const symbols::Cubin cubin = test_cubins::load("no_lines");
  const analyze::SourceProfile profile = {{{"nested", 0x20}, {{{"wait", 9}}, {}}}};
  const auto made = analyze::source_tables(profile, &cubin);
  REQUIRE(made.diagnostic);
  CHECK(made.diagnostic->code == "no_line_info");
  CHECK_CONTAINS(made.diagnostic->message, "\"nested\"");
  CHECK_CONTAINS(made.diagnostic->fix, "-lineinfo");
  CHECK(analyze::HotSpots(analyze::read_listing(made.tables).value()).spots.at(0).name == "nested+0x20");
  CHECK(table_named(made.tables, "lines").integers("samples") == Integers{9});
}

TEST_CASE("a damaged line table, or a cubin that lacks the kernel, loses no sample") {
  std::string bytes = test_cubins::bytes_of("sm_90");
  const symbols::ElfFile elf(bytes);
  bytes[elf.contents(elf.find_section(".debug_line").value()).data() - bytes.data() + 4] = 9;
  const symbols::Cubin cubin = test_cubins::parse(bytes);
  for (const auto& [symbol, why] : {std::pair("nested", "DWARF 9"), std::pair("stranger", "no function")}) {
    const auto made = analyze::source_tables({{{symbol, 0x10}, {{{"wait", 9}}, {}}}}, &cubin);
    REQUIRE(made.diagnostic);
    CHECK(made.diagnostic->code == "unreadable_cubin");
    CHECK_CONTAINS(made.diagnostic->message, why);
    CHECK(table_named(made.tables, "instructions").integers("samples") == Integers{9});
  }
}

TEST_CASE("the tables of several cubins join into one row for each line") {
  const symbols::Cubin cubin = test_cubins::load("sm_90");
  std::vector<model::Table> tables;
  std::int64_t samples = 0;
  for (const char* symbol : {"_Z9templatedILi2EEvPf", "_Z9templatedILi9EEvPf", "_Z9templatedILi9EEvPf"}) {
    const auto profile = test_cubins::sample_everywhere(cubin, symbol);
    samples += static_cast<std::int64_t>(profile.size());
    analyze::add_source_tables(tables, analyze::source_tables(profile, &cubin).tables);
  }
  const Table lines = table_named(tables, "lines");
  const auto places = places_in(lines);
  CHECK(std::count(places.begin(), places.end(), marked("polynomial")) == 1);
  const auto by_line = lines.integers("samples");
  CHECK(std::accumulate(by_line.begin(), by_line.end(), std::int64_t{0}) == samples);
  CHECK(table_named(tables, "functions").texts("function") ==
        std::vector<std::string>{"templated", "templated#2"});
}
