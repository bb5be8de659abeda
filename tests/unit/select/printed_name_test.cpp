#include <initializer_list>

#include "select/pattern.hpp"
#include "support/errors.hpp"
#include "support/sample_record.hpp"
#include "symbols/kernel_names.hpp"

namespace {

using Spellings = std::initializer_list<const char*>;

void check_spellings(const char* symbol, Spellings right, Spellings wrong) {
  using kprof::symbols::Demangler;
  kprof::select::Matcher matcher;
  for (const auto demangler : {Demangler::toolkit, Demangler::runtime}) {
    const kprof::Kernel kernel = kprof::symbols::name_kernel(symbol, demangler);
    CAPTURE(kernel.demangled);
    const auto matches = [&](const std::string& text, kprof::NameBase base) {
      return matcher.matches(kprof::select::Pattern(text), kernel, base);
    };
    for (const std::string text : right) CHECK_MESSAGE(matches(text, kprof::NameBase::function), text);
    for (const auto base : {kprof::NameBase::function, kprof::NameBase::demangled}) {
      for (const std::string text : wrong) CHECK_MESSAGE(!matches(text, base), text);
      for (const auto other : {Demangler::toolkit, Demangler::runtime})
        CHECK(matches(kprof::symbols::name_kernel(symbol, other).demangled, base));
    }
    for (const std::string text : right) CHECK_MESSAGE(!matches(text, kprof::NameBase::mangled), text);
  }
}

constexpr const char* reduce6_symbol = "_Z7reduce6IiLj256ELb1EEvPT_S1_j";

struct NamedRecord {
  kprof::Path path;
  kprof::Labels labels;
  const char* symbol = nullptr;
};

kprof::Report report_of_named(const std::vector<NamedRecord>& entries) {
  auto data = std::make_shared<kprof::Report::Data>();
  for (const auto& [path, labels, symbol] : entries) {
    kprof::model::Subject subject;
    subject.path = path;
    subject.labels = labels;
    if (symbol != nullptr)
      subject.kernel = std::make_shared<kprof::Kernel>(kprof::symbols::name_kernel(symbol));
    subject.name = symbol != nullptr ? subject.kernel->function : path.back();
    auto record = std::make_shared<kprof::Record::Data>(
        sample_record(symbol != nullptr ? kprof::Kind::kernel : kprof::Kind::range, {}, subject));
    record->id = data->records.size();
    data->records.emplace_back(record);
  }
  return kprof::Report(data);
}

}  // namespace

TEST_CASE("template arguments match as the source and either demangler spell them") {
  check_spellings(reduce6_symbol,
                  {"reduce6<int, 256, true>", "reduce6<int,256,1>", "reduce6< signed int , 0x100u , true >",
                   "reduce6<int, (unsigned int)256, (bool)1>", "void reduce6<int32_t, 256u, true>",
                   "reduce6<int, 256, true>(int *, int*, unsigned)", "::reduce6<int, 256>", "reduce6",
                   "reduce6<..., true>", "reduce6<int, ..., 256, ...>", "reduce6[256,unsigned]", "red...6"},
                  {"reduce6<int, 256, false>", "reduce6<int, 25, true>", "reduce6<unsigned, 256, true>",
                   "reduce6<int, 256, true, 1>", "reduce6<256>", "reduce6<..., 256>", "reduce6<int, 256",
                   "reduce6<int, 256, true>(int*, int*, int)", "reduce6<int, 256, true>()", "reduce6[128]",
                   "nn::reduce6<int>", "my reduce6", "reduce6#0000", "reduce6[]", "red...7", "<", "::"});
}

TEST_CASE("types match under their usual spellings") {
  // nn::(anonymous namespace)::f<const nn::Op<__half>*, unsigned long, -3, 'a', Layout(1)>(float (*)[4])
  check_spellings("_ZN2nn12_GLOBAL__N_11fIPKNS_2OpI6__halfEEmLin3ELc97EL6Layout1EEEvPA4_f",
                  {"f<const Op<half> *, size_t, -3, 'a', 1>", "nn::f<nn::Op<__half> const*, std::uint64_t>",
                   "nn::<unnamed>::f<const struct Op*, long unsigned int>", "(anonymous namespace)::f",
                   "f<..., (Layout)1>(float (*)[4])"},
                  {"f<Op<half> *>", "f<Op<half> * const>", "f<const Op<float> *>", "f<const mm::Op *>",
                   "f<..., unsigned long long, ...>", "f<..., 3, ...>", "::f", "f<...>(float (*)[5])"});
  // cub::CUB_300001_SM_800::scan<&add>, and variadic<int, float>(int, int, float)
  check_spellings("_ZN3cub17CUB_300001_SM_8004scanIXadL_Z3addffEEEEvv", {"cub::scan<add>", "scan<&add>"},
                  {"scan<mul>"});
  check_spellings("_Z8variadicIJifEEviDpT_", {"variadic<int, float>(int, int, float)"},
                  {"variadic<int, float>(char, int, float)"});
}

TEST_CASE("a whole signature does not match a namesake in another namespace, or with more arguments") {
  check_spellings("_ZN2nn4fillEPf", {"nn::fill(float*)", "void fill(float *)"},
                  {"fill(float *)", "nn::fill(int *)"});
  check_spellings("_ZN2nn1gIifEEvv", {"g<int>(void)"}, {"void nn::g<int>()", "void g<int, float>()"});
}

TEST_CASE("under the demangled base, a bare name still picks only a kernel with that whole name") {
  const kprof::Report report = report_of_named({{{}, {}, reduce6_symbol}, {{}, {}, "reduce6"}});
  const auto only_pick = [&](const char* pattern) {
    const auto picked = report.select(kprof::KernelFilter(pattern).name_base(kprof::NameBase::demangled));
    REQUIRE(picked.records().size() == 1);
    return picked.records()[0].id();
  };
  CHECK(only_pick("reduce6") == 1);
  CHECK(only_pick("reduce6<int, 256, true>") == 0);
}

TEST_CASE("a list of patterns is not split inside a signature that a table has shortened") {
  using List = std::vector<std::string_view>;
  CHECK(kprof::select::split_patterns("void f...T2, T3),g") == List{"void f...T2, T3)", "g"});
  CHECK(kprof::select::split_patterns("f<a...b>, c>(int),g") == List{"f<a...b>, c>(int)", "g"});
  CHECK(kprof::select::split_patterns("a...b,f(int),g") == List{"a...b", "f(int)", "g"});
}

TEST_CASE("no depth of brackets in a pattern overflows the stack") {
  std::string deep;
  for (int i = 0; i < 20'000; ++i) deep += "reduce6<(";
  check_spellings(reduce6_symbol, {}, {deep.c_str()});
}

TEST_CASE("a printed name that matches nothing gets advice of its own") {
  const kprof::Report report = report_of_named({{{}, {}, reduce6_symbol}, {{}, {}, "_Z5otherv"}});
  const auto heard = [&](const char* pattern) {
    return report.select(kprof::KernelFilter(pattern)).diagnostics().at(0);
  };
  CHECK_CONTAINS(heard("reduce6<int, kBlock>").message, "nearest: \"void reduce6<int, ");
  CHECK_CONTAINS(heard("reduce6<int, kBlock>").fix, "the value of each constant");
  CHECK_CONTAINS(heard("reduce6#0000").fix, "when the program is rebuilt");
  CHECK_CONTAINS(heard("reduce6{n=1}").fix, "Report::at");
}

TEST_CASE("a record is found by its name and labels as tables print them") {
  const kprof::Report report =
      report_of_named({{{"sgemm"}, {{"tile", 64}}},
                       {{"sgemm"}, {{"tile", 128}}},
                       {{"sgemm"}, {{"stages", 2}, {"tile", 64}}},
                       {{"step", "attn"}, {{"causal", true}, {"shape", "{1,2}/x=3"}}},
                       {{"odd{n=1}"}, {}},
                       {{"odd"}, {{"n", 1}}},
                       {{"step"}, {{"n", 4}}, reduce6_symbol},
                       {{"step"}, {{"n", 4}}, "_Z7reduce6IiLj128ELb1EEvPT_S1_j"}});
  const std::vector<std::pair<const char*, std::uint64_t>> expected{
      {"sgemm{tile=64}", 0},
      {"sgemm [tile=128]", 1},
      {"sgemm{stages=2,tile=64}", 2},
      {"sgemm{tile = 64.0, stages=2}", 2},
      {"sgemm{stages=2}", 2},
      {"step/attn{causal=1,shape={1,2}/x=3}", 3},
      {"attn [causal=1, shape={1,2}/x=3]", 3},
      {"attn{causal=True}", 3},
      {"step/at...x=3}", 3},
      {"odd{n=1}", 4},
      {"reduce6<int, 256, true>", 6},
      {"step/reduce6<int, (unsigned int)128, (bool)1>{n=4}", 7}};
  for (const auto& entry : expected) CHECK_MESSAGE(report.at(entry.first).id() == entry.second, entry.first);
  CHECK(report.find_all("sgemm").size() == 3);
  for (const char* name :
       {"sgemm{}", "sgemm{tile}", "gemm{tile=64}", "other/reduce6<int>", "reduce6<int>{n=5}", ""})
    CHECK_MESSAGE(report.find_all(name).empty(), name);
  CHECK_ERROR(report.at("sgemm{tile=32}"), "\"sgemm{tile=64}\"");
}
