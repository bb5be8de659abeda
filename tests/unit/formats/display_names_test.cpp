#include "render/display_names.hpp"

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

#include "base/text/strings.hpp"
#include "base/text/terminal.hpp"
#include "kprof/format.hpp"
#include "select/filter_data.hpp"
#include "support/corpus.hpp"
#include "support/sample_record.hpp"
#include "symbols/kernel_names.hpp"

namespace {

using kprof::symbols::Demangler;
using KernelList = std::vector<kprof::Kernel>;

kprof::Report report_of_kernels(const KernelList& kernels, const kprof::Path& path = {}) {
  auto data = std::make_shared<kprof::Report::Data>();
  for (const auto& kernel : kernels) {
    kprof::model::Subject subject;
    subject.name = kernel.function;
    subject.path = path;
    subject.kernel = std::make_shared<kprof::Kernel>(kernel);
    auto record = std::make_shared<kprof::Record::Data>(sample_record(kprof::Kind::kernel, {}, subject));
    record->id = data->records.size();
    data->records.emplace_back(record);
  }
  return kprof::Report(data);
}

std::vector<std::string> display_names_of(const KernelList& kernels) {
  const kprof::Report report = report_of_kernels(kernels);
  const kprof::render::DisplayNames names(report);
  std::vector<std::string> shown;
  shown.reserve(kernels.size());
  for (const auto& record : report.records()) shown.push_back(names.of(record));
  return shown;
}

KernelList corpus_kernels(Demangler demangler) {
  std::ifstream file(corpus::path("kernel_names.tsv"));
  KernelList kernels;
  std::string line;
  std::getline(file, line);
  while (std::getline(file, line))
    kernels.push_back(kprof::symbols::name_kernel(line.substr(0, line.find('\t')), demangler));
  REQUIRE(kernels.size() == 720);
  return kernels;
}

bool is_demangled(const kprof::Kernel& kernel) { return !kprof::text::starts_with(kernel.demangled, "_Z"); }

/// Checks that each of `names`, given as `-k` gives it, picks its own kernel and none with another name. To
/// save time, only kernels with its function or the start of its name are tried, and each is parsed once.
void check_as_filters(const std::vector<std::string>& names, const KernelList& kernels) {
  const std::vector<kprof::symbols::ParsedKernel> parsed(kernels.begin(), kernels.end());
  kprof::select::Matcher matcher;
  for (std::size_t own = 0; own < names.size(); ++own) {
    CAPTURE(names[own]);
    const auto filter = kprof::KernelFilter().set("name", names[own]);
    REQUIRE(filter.data().names.size() == 1);
    const kprof::select::Pattern& pattern = filter.data().names[0];
    CHECK(matcher.matches(pattern, kernels[own], kprof::NameBase::function));
    for (std::size_t other = 0; other < names.size(); ++other) {
      const bool alike = kernels[other].function == kernels[own].function ||
                         std::strncmp(names[other].c_str(), names[own].c_str(), 8) == 0;
      if (alike && names[other] != names[own] && pattern.printed->matches(parsed[other]))
        FAIL_CHECK("it also picks " << names[other]);
    }
  }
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
  CHECK(displayed({{"_Z1", "fill(float *)", "fill"}, {"_Z2", "fill(unsigned int *)", "fill"}}) ==
        "fill[float] fill[unsigned]");
}

TEST_CASE("kernels that nothing else tells apart get a hash, whatever their order") {
  const kprof::Kernel one{"_Z1", "f()", "f"};
  const kprof::Kernel two{"_Z2", "f()", "f"};
  const auto shown = display_names_of({one, two});
  CHECK(shown[0].size() == std::string("f#3fa2").size());
  CHECK(shown[0] != shown[1]);
  CHECK(display_names_of({two, one}) == std::vector{shown[1], shown[0]});
}

TEST_CASE("CUTLASS's wrappers are shown by their template argument") {
  using kprof::symbols::name_demangled_kernel;
  using kprof::symbols::name_kernel;
  const std::string padding = "1100" + std::string(1100, 'x');  // Too long for the runtime's demangler.
  const KernelList kernels{
      name_kernel("_ZN7cutlass6KernelI21cutlass_80_simt_sgemmEEvNT_6ParamsE"),
      name_kernel("_ZN7cutlass7Kernel2INS_4gemm4GemmI" + padding + "EEEEvNT_6ParamsE", Demangler::runtime),
      name_kernel("_ZN7cutlass13device_kernelIN5flash7AttnFwdILi64EEEEEvNT_6ParamsE"),
      name_demangled_kernel("void Kernel<cutlass_75_tensorop>(Params)"), name_kernel("_Z7Kernel2I4MineEvv")};
  const auto shown = display_names_of(kernels);
  CHECK(std::vector(shown.begin(), shown.end() - 1) ==
        std::vector<std::string>{"cutlass_80_simt_sgemm", "Gemm", "AttnFwd", "cutlass_75_tensorop"});
  CHECK(kprof::text::starts_with(shown.back(), "Kernel2#"));
  check_as_filters(shown, kernels);

  const kprof::Report report = report_of_kernels(kernels);
  CHECK(report.at("AttnFwd").name() == "device_kernel");
  CHECK(report.at("flash::AttnFwd<64>").id() == 2);
  CHECK(report.select(kprof::KernelFilter("Kernel")).records().size() == 2);
}

TEST_CASE("odd and long names are valid filters too") {
  const std::string head(36, 'h');
  const std::string tail(17, 't');
  KernelList kernels{{"_Z1", "f(int)", "f"},
                     {"_Z2", "f(float)", "f"},
                     {"_Z3", "void nn::g<int>()", "g"},
                     {"_Z4", "void nn::g<int, int>()", "g"},
                     {"_Z5", "void h<(bool)1>()", "h"},
                     {"_Z6", "void h<(int)1>()", "h"},
                     {"_Z7", "void cut<a, b<c...", "cut"},
                     {"_Z8", "void cut<a, b<d...", "cut"}};
  for (const std::string& name :
       std::vector<std::string>{"my f", "step/f", "f#2", "tab\t", "", "\xff", head + tail,
                                head + "_tile64_" + tail, head + "_tile128_" + tail})
    kernels.push_back(kprof::symbols::name_kernel(name));
  const auto shown = display_names_of(kernels);
  CHECK(shown.back() == head + "..." + tail + "[tile128]");
  CHECK(std::set(shown.begin(), shown.end()).size() == kernels.size());
  check_as_filters(shown, kernels);
}

TEST_CASE("a table shortens a kernel's path, and never its name") {
  const std::string name = "kernel_with_a_name_that_is_longer_than_a_third_of_a_row";
  const kprof::Report report = report_of_kernels({kprof::symbols::name_kernel(name)}, {std::string(90, 'p')});
  const std::string table = kprof::to_string(report, kprof::Format::table);
  const auto start = table.find("ppp");
  const std::string cell = table.substr(start, table.find(' ', start) - start);
  CHECK(cell.size() == 100);
  CHECK(kprof::text::ends_with(cell, "p/" + name));
  CHECK(report.find_all(cell).size() == 1);
}

CORPUS_TEST_CASE("every name that a table prints picks its own kernel and no other, with either demangler") {
  for (const Demangler printer : {Demangler::toolkit, Demangler::runtime}) {
    CAPTURE(static_cast<int>(printer));
    KernelList kernels = corpus_kernels(printer);
    auto shown = display_names_of(kernels);
    CHECK(std::set(shown.begin(), shown.end()).size() == kernels.size());
    for (const auto& name : shown) CHECK_MESSAGE(name.size() <= 90, name);
    check_as_filters(shown, kernels);

    const kprof::Report report = report_of_kernels(kernels);
    for (std::size_t i = 0; i < shown.size(); i += 120) CHECK(report.at(shown[i]).id() == i);

    // The report may come from a build with the other demangler, which gives up on ten of the symbols.
    const KernelList others =
        corpus_kernels(printer == Demangler::toolkit ? Demangler::runtime : Demangler::toolkit);
    KernelList readable;
    std::vector<std::string> names;
    for (std::size_t i = 0; i < others.size(); ++i) {
      if (is_demangled(kernels[i]) != is_demangled(others[i])) continue;
      readable.push_back(others[i]);
      names.push_back(shown[i]);
    }
    CHECK(readable.size() >= 710);
    check_as_filters(names, readable);
  }
}

CORPUS_TEST_CASE("every signature that CSV, captions and annotate print picks its own kernel and no other") {
  KernelList toolkit = corpus_kernels(Demangler::toolkit);
  KernelList runtime = corpus_kernels(Demangler::runtime);
  for (std::size_t i = runtime.size(); i-- > 0;) {
    if (is_demangled(runtime[i])) continue;
    toolkit.erase(toolkit.begin() + static_cast<std::ptrdiff_t>(i));
    runtime.erase(runtime.begin() + static_cast<std::ptrdiff_t>(i));
  }
  const auto signatures = [](const KernelList& kernels, std::size_t columns) {
    std::vector<std::string> all;
    all.reserve(kernels.size());
    for (const auto& kernel : kernels) all.push_back(kprof::text::shortened(kernel.demangled, columns));
    return all;
  };
  check_as_filters(signatures(toolkit, SIZE_MAX), runtime);
  check_as_filters(signatures(runtime, SIZE_MAX), toolkit);
  check_as_filters(signatures(toolkit, 60), toolkit);
}
