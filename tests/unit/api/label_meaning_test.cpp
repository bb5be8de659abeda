#include "../compare/made_reports.hpp"
#include "kprof/kprof.hpp"
#include "support/errors.hpp"

using namespace kprof;

namespace {

made::Draft labelled(const Label& label, double instructions = 1000) {
  return made::range("gemm", made::count(instructions)).label(label);
}

// The second range is there so that something can always be compared.
bool labels_pair(const Label& base, const Label& current) {
  const made::Draft other = made::range("other", made::count(1));
  return compare(made::report({labelled(base), other}), made::report({labelled(current), other})).passed();
}

Report run_labelled(const Label& label) {
  auto data = std::make_shared<Report::Data>(made::report({made::range("gemm", made::count(1000))}).data());
  data->run.labels = {label};
  return Report(data);
}

}  // namespace

TEST_CASE("a label pairs with the text that Python or C writes for the same value") {
  const std::vector<std::pair<Label, const char*>> alike{
      {{"x", true}, "True"},     {{"x", false}, "False"}, {{"x", true}, "true"},
      {{"x", "false"}, "False"}, {{"x", 1.0}, "1.0"},     {{"x", -4096}, "-4096.0"},
      {{"x", 0.0}, "0.0"},       {{"x", 1e-4}, "0.0001"}, {{"x", 1e15}, "1000000000000000.0"},
      {{"x", 1e-5}, "1e-05"},    {{"x", 1e16}, "1e+16"},  {{"x", 0.1}, "0.1"}};
  for (const auto& labels : alike) {
    CAPTURE(std::string(labels.second));
    CHECK(labels_pair(labels.first, {"x", labels.second}));
    CHECK(labels_pair({"x", labels.second}, labels.first));
  }
}

TEST_CASE("labels that only look like the same number do not pair") {
  const std::vector<std::pair<const char*, const char*>> unlike{
      {"1", "False"}, {"2", "True"},     {"1.1", "1.10"},
      {"7", "007"},   {"1e5", "100000"}, {"9007199254740992", "9007199254740993"}};
  for (const auto& texts : unlike)
    CHECK_MESSAGE(!labels_pair({"x", texts.first}, {"x", texts.second}), std::string(texts.second));
  CHECK(!labels_pair({"x", true}, {"y", "True"}));
}

TEST_CASE("paired labels keep their texts, and a regression between them is found") {
  const Report current = made::report({labelled({"x", "True"}, 2000)});
  const Comparison result = compare(made::report({labelled({"x", true})}), current);
  REQUIRE(result.records.size() == 1);
  CHECK(result.verdict == Verdict::regressed);
  CHECK(result.records[0].labels == Labels{{"x", "1"}});
  CHECK(current.at("gemm").labels() == Labels{{"x", "True"}});
}

TEST_CASE("two spellings in one report are not pooled") {
  const Comparison result = compare(made::report({labelled({"x", "1"}, 1000), labelled({"x", "1.0"}, 5000)}),
                                    made::report({labelled({"x", "1.0"}, 5000), labelled({"x", "1"}, 1000)}));
  CHECK(result.records.size() == 2);
  CHECK(result.verdict == Verdict::unchanged);
}

TEST_CASE("a label that a C++ and a Python process both give stays the merged run's") {
  const Report mixed = Report::merge({run_labelled({"x", true}), run_labelled({"x", "True"})});
  CHECK(mixed.run().labels == Labels{{"x", "1"}});
  CHECK(compare(Report::merge({run_labelled({"x", true}), run_labelled({"x", true})}), mixed).passed());
}
