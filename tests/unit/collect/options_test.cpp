#include "metrics/recipe.hpp"
#include "session/read_settings.hpp"
#include "support/errors.hpp"

using namespace kprof;

TEST_CASE("options can be set from text, and a copy is not affected") {
  const Options original = Options().set("mode", "Timeline").set("sample_interval", "50us");
  const Options changed = Options(original).set("labels", "n=4, type=fp16").mode(Mode::kernels);
  CHECK(original.data().mode == Mode::timeline);
  CHECK(original.data().labels.empty());
  CHECK(changed.data().sample_interval == 50'000);
  CHECK(changed.data().labels == Labels{{"n", 4}, {"type", "fp16"}});
}

TEST_CASE("a bad option names itself and what it takes") {
  CHECK_ERROR(Options().set("mode", "kernel"), "one of: ranges, kernels, timeline");
  CHECK_ERROR(Options().set("ouput", "x"), "did you mean \"output\"");
  CHECK_ERROR(Options().set("labels", "n"), "key=value");
  CHECK_ERROR(Options().device(-1), "device cannot be -1");
  CHECK_ERROR(Options().replay(Replay::kernel), "Mode::kernels");
  CHECK_ERROR(MeasureOptions().repeats(0), "the least is 1");
  CHECK_ERROR(MeasureOptions().set("bytes", "many"), "a number");
}

TEST_CASE("a duration may be spelt with either mu, and a set's name with capitals") {
  for (const char* interval : {"200\u00b5s", "200 \u03bcs", "200US"}) {
    CHECK(Options().set("sample_interval", interval).data().sample_interval == 200'000);
  }
  const auto key = [](const MetricSet& set) { return metrics::recipe_key(set.data()); };
  CHECK(key(MetricSet("Full").remove("BASIC")) == key(MetricSet("full").remove("basic")));
  CHECK(MetricSet("Memory=2*dram_bytes").remove("Memory").data().steps.back().term == "Memory");
}
