// The line of every instruction of a 5 MB cubin, against CUPTI's look-up. kprof also walks each chain of
// inlined calls, which CUPTI does not give. An argument names a cubin to use instead.
#include "commands.hpp"
#include "figures.hpp"
#include "support/cupti_lines.hpp"
#include "symbols/cubin/cubin.hpp"

using namespace kprof;

namespace {

std::string read_all(const std::string& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

// Kernels of about 1,000 instructions each, nearly all of them inlined two calls deep.
std::string compile_large_cubin() {
  constexpr int kernels = 100;
  const commands::ScratchFile source("large.cu");
  const commands::ScratchFile cubin("large.cubin");
  const commands::ScratchFile log("nvcc.txt");
  std::ofstream text(source.path);
  text << "#include \"inlined.cuh\"\n";
  for (int kernel = 0; kernel < kernels; ++kernel) {
    text << "__global__ void kernel" << kernel << "(float* values, int i) {\n  float sum = 0;\n";
    for (int step = 0; step < 40; ++step)
      text << "  sum += polynomial<8>(middle(values, i = (i ^ " << step << ") + threadIdx.x));\n";
    text << "  values[threadIdx.x] = sum;\n}\n";
  }
  text.close();
  commands::run({KPROF_NVCC, "-cubin", "-lineinfo", "-arch=sm_90", "-I", KPROF_CUBIN_SOURCES, source.path,
                 "-o", cubin.path},
                log);
  return read_all(cubin.path);
}

// CUPTI keeps what it has parsed until the process ends, so each round of either side is a child process.
template <class Action>
void in_a_child(const Action& gives_the_right_sum) {
  const pid_t child = fork();
  if (child == 0) _exit(gives_the_right_sum() ? 0 : 1);
  int status = 0;
  if (waitpid(child, &status, 0) != child || status != 0)
    throw std::runtime_error("the two give different lines");
}

struct Sums {
  std::uint64_t instructions = 0;
  std::uint64_t lines = 0;
  std::uint64_t frames = 0;
};

Sums read_with_kprof(const std::shared_ptr<const std::string>& bytes) {
  const symbols::Cubin cubin(bytes);
  Sums sums;
  for (const symbols::Cubin::Function& function : cubin.functions()) {
    if (function.start.offset != 0) continue;
    for (std::uint64_t offset = 0; offset < function.code.size(); offset += symbols::instruction_bytes) {
      const symbols::Frame* frame = cubin.frame_at(function, offset);
      ++sums.instructions;
      sums.lines += frame != nullptr ? frame->line : 0;
      for (; frame != nullptr; frame = frame->caller) ++sums.frames;
    }
  }
  return sums;
}

std::uint64_t sum_of_cuptis_lines(const CuptiLines& cupti, const std::string& bytes,
                                  const symbols::Cubin& cubin) {
  std::uint64_t lines = 0;
  for (const symbols::Cubin::Function& function : cubin.functions()) {
    if (function.start.offset != 0) continue;
    const std::string symbol(function.symbol);
    for (std::uint64_t offset = 0; offset < function.code.size(); offset += symbols::instruction_bytes)
      lines += cupti.line_at(bytes, symbol, offset);
  }
  return lines;
}

}  // namespace

int main(int argc, char** argv) try {
  const auto bytes =
      std::make_shared<const std::string>(argc > 1 ? read_all(argv[1]) : compile_large_cubin());
  const symbols::Cubin cubin(bytes);
  const CuptiLines cupti;
  const Sums expected = read_with_kprof(bytes);
  const auto [ours, theirs] = figures::side_by_side(
      1, [&] { in_a_child([&] { return read_with_kprof(bytes).frames == expected.frames; }); },
      [&] { in_a_child([&] { return sum_of_cuptis_lines(cupti, *bytes, cubin) == expected.lines; }); });
  figures::print_ratio("Lines for all " + std::to_string(expected.instructions) + " instructions of a " +
                           text::fixed(static_cast<double>(bytes->size()) / 1e6, 1) +
                           " MB cubin, against CUPTI",
                       {ours / 1e6, theirs / 1e6}, "ms", 1);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
