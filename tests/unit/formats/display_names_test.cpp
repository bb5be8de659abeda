#include "render/display_names.hpp"

#include <fstream>
#include <set>

#include "base/text/strings.hpp"
#include "support/corpus.hpp"
#include "support/sample_record.hpp"
#include "symbols/kernel_names.hpp"

namespace {

std::vector<std::string> display_names_of(const std::vector<kprof::Kernel>& kernels) {
  std::vector<kprof::Record> records;
  for (const auto& kernel : kernels) {
    kprof::model::Subject subject;
    subject.kernel = std::make_shared<kprof::Kernel>(kernel);
    records.emplace_back(
        std::make_shared<kprof::Record::Data>(sample_record(kprof::Kind::kernel, {}, subject)));
  }
  const kprof::render::DisplayNames names(records);
  std::vector<std::string> shown;
  shown.reserve(records.size());
  for (const auto& record : records) shown.push_back(names.of(record));
  return shown;
}

std::string displayed(const std::vector<kprof::Kernel>& kernels) {
  return kprof::text::join(display_names_of(kernels), " ");
}

}  // namespace

TEST_CASE("a display name grows only as far as it must to tell kernels apart") {
  const kprof::Kernel small{"_Z1", "void nn::gemm<(int)64>(float *)", "gemm"};
  const kprof::Kernel large{"_Z2", "void nn::gemm<(int)128>(float *)", "gemm"};
  CHECK(displayed({small, small}) == "gemm gemm");
  CHECK(displayed({small, large, small}) == "gemm<64> gemm<128> gemm<64>");
  CHECK(displayed({{"_Z1", "fill(float *)", "fill"}, {"_Z2", "fill(int *)", "fill"}}) ==
        "fill[float] fill[int]");
  CHECK(displayed({{"_Z1", "f()", "f"}, {"_Z2", "f()", "f"}, {"f#2", "f#2", "f#2"}}) == "f f#2 f#2#2");
}

CORPUS_TEST_CASE("the corpus's symbols all get short display names of their own") {
  std::ifstream file(corpus::path("kernel_names.tsv"));
  std::set<std::string> symbols;
  for (std::string line; std::getline(file, line);) symbols.insert(line.substr(0, line.find('\t')));
  std::vector<kprof::Kernel> kernels;
  kernels.reserve(symbols.size());
  for (const auto& symbol : symbols) kernels.push_back(kprof::symbols::name_kernel(symbol));
  REQUIRE(kernels.size() >= 720);

  const auto shown = display_names_of(kernels);
  CHECK(std::set<std::string>(shown.begin(), shown.end()).size() == kernels.size());
  for (const auto& name : shown) CHECK_MESSAGE(name.size() <= 90, name);
}
