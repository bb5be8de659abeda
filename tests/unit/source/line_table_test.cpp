// The reader of cubins against NVIDIA's two readers, CUPTI and nvdisasm.

#include <elf.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <set>

#include "analyze/source/hot_spots.hpp"
#include "base/text/settings.hpp"
#include "io/tool.hpp"
#include "support/cupti_lines.hpp"
#include "support/errors.hpp"
#include "symbols/cubin/disassembler.hpp"
#include "test_cubins.hpp"

namespace {

using namespace kprof;
using symbols::Cubin;
using symbols::Frame;
using symbols::instruction_bytes;

// CUPTI resolves the links and dots in a path, and nvdisasm does not.
std::string place_text(std::string_view path, std::uint64_t line) {
  static std::map<std::string, std::string> real_paths;
  if (line == 0) return "";
  const auto [at, is_new] = real_paths.try_emplace(std::string(path));
  if (is_new) at->second = std::filesystem::weakly_canonical(path);
  return at->second + ":" + std::to_string(line);
}

std::string place_of(const Frame* frame) {
  return frame != nullptr ? place_text(frame->file->path, frame->line) : "";
}

const Frame* outermost(const Frame* frame) {
  while (frame != nullptr && frame->caller != nullptr) frame = frame->caller;
  return frame;
}

// Returns how many instructions have a line. CUPTI finds a callee that lies inside a kernel by the kernel.
std::size_t check_against_cupti(const std::string& bytes) {
  const Cubin cubin = test_cubins::parse(bytes);
  const CuptiLines cupti;
  std::size_t with_lines = 0;
  for (const Cubin::Function& function : cubin.functions()) {
    const std::string symbol(function.symbol);
    if (function.start.offset != 0) continue;
    for (std::uint64_t offset = 0; offset < function.code.size(); offset += instruction_bytes) {
      std::string path;
      const std::uint32_t line = cupti.line_at(bytes, symbol, offset, &path);
      CAPTURE(symbol);
      CAPTURE(offset);
      REQUIRE(place_of(cubin.frame_at(function, offset)) == place_text(path, line));
      with_lines += line != 0 ? 1 : 0;
    }
  }
  return with_lines;
}

struct Disassembled {
  std::string symbol;
  std::uint64_t offset = 0;
  std::string outermost_place;
  std::string sass;
};

std::string_view between(std::string_view line, std::string_view start, std::string_view end) {
  line.remove_prefix(line.find(start) + start.size());
  return line.substr(0, line.find(end));
}

// Above a run of instructions, nvdisasm prints a comment for each frame, with the outermost last.
std::vector<Disassembled> run_nvdisasm(const std::string& bytes) {
  const auto program = io::find_cuda_tool("nvdisasm");
  REQUIRE_MESSAGE(program, "nvdisasm is not installed");
  const std::string listing = io::run_tool(*program, {"-gi", "-c", "/dev/stdin"}, bytes);
  std::vector<Disassembled> all;
  Disassembled next;
  for (const std::string_view line : text::split(listing, '\n')) {
    if (text::starts_with(line, ".text.")) {
      next = {std::string(between(line, ".text.", ":")), 0, "", ""};
    } else if (text::starts_with(line, "//## File")) {
      next.outermost_place =
          place_text(between(line, "\"", "\""), std::stoul(std::string(between(line, "\", line ", " "))));
    } else if (text::starts_with(line, "/*") && !text::starts_with(line, "/* ")) {
      next.offset = std::stoul(std::string(between(line, "/*", "*/")), nullptr, 16);
      next.sass = text::trim(between(line, "*/", ";"));
      all.push_back(next);
    }
  }
  return all;
}

// With the whole cubin before it, nvdisasm names the targets of branches, where kprof gives their offsets.
std::string comparable(const std::string& sass) {
  return std::string(text::trim(std::string_view(sass).substr(0, sass.find_first_of("`("))));
}

void check_against_nvdisasm(const std::string& bytes) {
  const Cubin cubin = test_cubins::parse(bytes);
  const std::vector<Disassembled> theirs = run_nvdisasm(bytes);
  REQUIRE(theirs.size() > 10);
  std::vector<symbols::EncodedInstruction> encoded;
  for (const Disassembled& instruction : theirs) {
    CAPTURE(instruction.symbol);
    CAPTURE(instruction.offset);
    const Cubin::Function* function = cubin.find(instruction.symbol);
    REQUIRE(function != nullptr);
    REQUIRE(place_of(outermost(cubin.frame_at(*function, instruction.offset))) ==
            instruction.outermost_place);
    encoded.push_back(
        {instruction.offset, std::string(function->code.substr(instruction.offset, instruction_bytes))});
  }

  const std::vector<std::string> ours = symbols::disassemble(cubin.architecture(), encoded);
  for (std::size_t i = 0; i < theirs.size(); ++i) {
    CAPTURE(ours[i]);
    CAPTURE(theirs[i].sass);
    REQUIRE(text::starts_with(ours[i], comparable(theirs[i].sass)));
    const std::string_view callee =
        text::contains(theirs[i].sass, "CALL.REL") ? between(theirs[i].sass, "`(", ")") : "";
    if (const Cubin::Function* routine = cubin.find(callee);
        routine != nullptr && routine->start.offset != 0) {
      CHECK(text::ends_with(ours[i], " " + symbols::offset_text(routine->start.offset)));
      const auto calls = cubin.calls_to(*routine, *cubin.find(theirs[i].symbol));
      CHECK(std::count(calls.begin(), calls.end(), theirs[i].offset) == 1);
    }
  }
}

bool lacks_nvdisasm() { return !io::find_cuda_tool("nvdisasm") && !text::variable("CI"); }

// Each chain of a kernel's instructions, as `inlined.cuh:5 < lines.cu:11`.
std::set<std::string> chains_of(const Cubin& cubin, const std::string& symbol) {
  const Cubin::Function* function = cubin.find(symbol);
  REQUIRE(function != nullptr);
  std::set<std::string> chains;
  for (std::uint64_t offset = 0; offset < function->code.size(); offset += instruction_bytes) {
    std::vector<std::string> places;
    for (const Frame* frame = cubin.frame_at(*function, offset); frame != nullptr; frame = frame->caller)
      places.push_back(analyze::file_name(place_of(frame)));
    chains.insert(text::join(places, " < "));
  }
  return chains;
}

std::string chain(const std::vector<std::string>& words) {
  std::vector<std::string> places;
  places.reserve(words.size());
  for (const std::string& word : words) places.push_back(test_cubins::marked(word));
  return text::join(places, " < ");
}

std::size_t start_of_line_table(const std::string& bytes) {
  const symbols::ElfFile elf(bytes);
  return elf.contents(elf.find_section(".debug_line").value()).data() - bytes.data();
}

void read_every_line(const std::string& bytes) {
  const Cubin cubin = test_cubins::parse(bytes);
  for (const Cubin::Function& function : cubin.functions()) static_cast<void>(cubin.frame_at(function, 0));
}

}  // namespace

TEST_CASE("a cubin tells kernels from device functions, and which kernel calls which") {
  using Symbols = std::set<std::string_view>;
  const Cubin linked = test_cubins::load("linked");
  CHECK(linked.find("calling")->is_kernel);
  CHECK_FALSE(linked.find("_Z5apartfPKf")->is_kernel);
  CHECK(linked.callees_of(*linked.find("calling")) == Symbols{"_Z5apartfPKf"});
  CHECK(linked.callees_of(*linked.find("nested")).empty());

  // With -G, atomicAdd is a function that calls this one.
  const Cubin debug = test_cubins::load("debug");
  CHECK(debug.callees_of(*debug.find("intrinsics")).count("__iAtomicAdd") == 1);
}

TEST_CASE("every instruction has the line that CUPTI gives it") {
  for (const std::string name : {"sm_75", "sm_90", "sm_120", "linked", "debug"}) {
    CAPTURE(name);
    CHECK(check_against_cupti(test_cubins::bytes_of(name)) > 100);
  }
  CHECK(check_against_cupti(test_cubins::bytes_of("no_lines")) == 0);
}

TEST_CASE("every instruction has nvdisasm's outermost frame and its SASS" * doctest::skip(lacks_nvdisasm())) {
  for (const std::string name : {"sm_75", "sm_90", "sm_120"}) {
    CAPTURE(name);
    check_against_nvdisasm(test_cubins::bytes_of(name));
  }
}

// For cubins that take too long to build, or need another compiler. The variable is a list like the PATH.
TEST_CASE("the cubins in KPROF_MORE_CUBINS agree with CUPTI and nvdisasm too" *
          doctest::skip(!text::variable("KPROF_MORE_CUBINS"))) {
  const std::string paths = text::variable("KPROF_MORE_CUBINS").value_or("");
  for (const std::string_view path : text::split(paths, ':')) {
    CAPTURE(path);
    const std::string bytes = test_cubins::read_file(std::string(path));
    const std::size_t with_lines = check_against_cupti(bytes);
    CHECK(with_lines > 0);
    check_against_nvdisasm(bytes);
    MESSAGE(with_lines, " instructions have lines");
  }
}

TEST_CASE("a chain leads through every call that was inlined, across files") {
  for (const auto& [name, architecture] :
       std::map<std::string, int>{{"sm_75", 75}, {"sm_90", 90}, {"sm_120", 120}, {"linked", 90}}) {
    const Cubin cubin = test_cubins::load(name);
    CAPTURE(cubin.architecture());
    CHECK(cubin.architecture() == architecture);
    CHECK(chains_of(cubin, "nested").count(chain({"innermost", "middle", "nested"})) == 1);
    for (const char* symbol : {"_Z9templatedILi2EEvPf", "_Z9templatedILi9EEvPf"})
      CHECK(chains_of(cubin, symbol).count(chain({"polynomial", "templated"})) == 1);
  }
}

TEST_CASE("a callee that is not inlined has its own lines, inside its kernel or linked beside it") {
  const std::string in_the_callee = chain({"apart"});
  const Cubin whole = test_cubins::load("sm_90");
  CHECK(chains_of(whole, "calling").count(in_the_callee) == 1);
  CHECK(chains_of(whole, "$calling$_Z5apartfPKf").count(in_the_callee) == 1);
  CHECK(chains_of(whole, "$calling$_Z5apartfPKf").count(chain({"calling"})) == 0);

  const Cubin linked = test_cubins::load("linked");
  CHECK(chains_of(linked, "_Z5apartfPKf").count(in_the_callee) == 1);
  CHECK(chains_of(linked, "calling").count(in_the_callee) == 0);
}

TEST_CASE("two builds of equal size keep their own lines") {
  const std::string first = test_cubins::bytes_of("sm_90");
  std::string second = first;
  second.replace(second.find("lines.cu", start_of_line_table(second)), 8, "other.cu");
  const Cubin one = test_cubins::parse(first);
  const Cubin other = test_cubins::parse(second);
  CHECK_CONTAINS(place_of(one.frame_at(*one.find("nested"), 0)), "/lines.cu:");
  CHECK_CONTAINS(place_of(other.frame_at(*other.find("nested"), 0)), "/other.cu:");
}

TEST_CASE("an offset past a function's end has no line") {
  const Cubin cubin = test_cubins::load("sm_90");
  const Cubin::Function& function = *cubin.find("nested");
  CHECK(cubin.frame_at(function, function.code.size()) == nullptr);
  CHECK(cubin.frame_at(function, UINT64_MAX) == nullptr);
  CHECK(cubin.find("no_such_kernel") == nullptr);
}

TEST_CASE("what is no cubin is refused with the reason") {
  const std::string sound = test_cubins::bytes_of("sm_90");
  CHECK_ERROR(test_cubins::parse(""), "it is not an ELF file");
  CHECK_ERROR(test_cubins::parse("\x50\xed\x55\xba a fatbin"), "it is not an ELF file");
  CHECK_ERROR(test_cubins::parse(test_cubins::read_file("/bin/sh")), "not one for a 64-bit CUDA GPU");
  CHECK_ERROR(test_cubins::parse(sound.substr(0, sizeof(Elf64_Ehdr) - 1)), "its header is cut short");
  CHECK_ERROR(test_cubins::parse(sound.substr(0, sound.size() / 2)), "its list of sections is cut short");
}

TEST_CASE("a damaged line table is refused only when a line is asked for, and each time") {
  std::string bytes = test_cubins::bytes_of("sm_90");
  bytes[start_of_line_table(bytes) + sizeof(std::uint32_t)] = 5;
  const Cubin cubin = test_cubins::parse(bytes);
  REQUIRE(cubin.has_function("nested"));
  for (int attempt = 0; attempt < 2; ++attempt)
    CHECK_ERROR(cubin.frame_at(*cubin.find("nested"), 0), "its line table is in DWARF 5");
}

TEST_CASE("damage to any one byte of a line table gives lines or an Error, and nothing worse") {
  const std::string sound = test_cubins::bytes_of("sm_120");
  const symbols::ElfFile elf(sound);
  const std::size_t size = elf.contents(elf.find_section(".debug_line").value()).size();
  const std::size_t start = start_of_line_table(sound);
  std::set<std::string> outcomes;
  for (std::size_t at = start; at < start + size; ++at) {
    for (const char damage : {'\0', '\xff'}) {
      std::string bytes = sound;
      bytes[at] = damage;
      outcomes.insert(error_of([&] { read_every_line(bytes); }));
    }
  }
  const std::string all = text::join({outcomes.begin(), outcomes.end()}, "\n");
  for (const char* outcome : {"nothing was thrown", "is cut short", "has an impossible header",
                              "names a file that it does not list", "into a row that it lacks"})
    CHECK_CONTAINS(all, outcome);
}
