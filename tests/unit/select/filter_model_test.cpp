// Random filters over random programs, held against a model that remembers nothing and recounts each time.

#include <doctest/doctest.h>

#include <algorithm>
#include <random>

#include "select/selector.hpp"

using namespace kprof;
using namespace kprof::select;

namespace {

class Dice {
 public:
  explicit Dice(unsigned seed) : engine_(seed) {}
  std::uint32_t below(std::size_t sides) { return static_cast<std::uint32_t>(engine_() % sides); }
  bool one_in(std::size_t sides) { return below(sides) == 0; }
  template <class Items>
  auto pick(const Items& items) {
    return items[below(items.size())];
  }

 private:
  std::mt19937 engine_;
};

/// A whole name, or a part of one, which the filter gets as a regex.
struct ModelPattern {
  std::string word;
  bool anywhere = false;

  [[nodiscard]] std::string text() const { return anywhere ? "regex:" + word : word; }
};

bool any_fits(const std::vector<ModelPattern>& patterns, const std::string& name) {
  return std::any_of(patterns.begin(), patterns.end(), [&](const ModelPattern& pattern) {
    return pattern.anywhere ? name.find(pattern.word) != std::string::npos : name == pattern.word;
  });
}

std::vector<ModelPattern> some_patterns(Dice& dice, const std::vector<std::string>& words, std::size_t most) {
  std::vector<ModelPattern> patterns(dice.below(most + 1));
  for (auto& pattern : patterns) pattern = {dice.pick(words), dice.one_in(2)};
  return patterns;
}

struct ModelLaunch {
  std::size_t kernel;
  Path path;
  int device;
  std::uint32_t stream;
  std::uint32_t grid;
  std::uint32_t shared_memory;
};

const std::vector<Kernel>& model_kernels() {
  static const std::vector<Kernel> kernels{{"_Z_add_f", "add<float>()", "add"},
                                           {"_Z_add_i", "add<int>()", "add"},
                                           {"_Z_madd", "madd(int)", "madd"},
                                           {"scan", "scan", "scan"}};
  return kernels;
}

struct ModelFilter {
  explicit ModelFilter(Dice& dice)
      : names(some_patterns(dice, {"add", "madd", "scan", "int", "_Z_add_i"}, 2)),
        excludes(some_patterns(dice, {"madd", "float", "_i", "none"}, 1)),
        inside(dice.one_in(3) ? some_patterns(dice, {"step", "attn", "tt"}, 2) : std::vector<ModelPattern>()),
        base(static_cast<NameBase>(dice.below(3))),
        per(static_cast<CountPer>(dice.below(3))),
        device(dice.one_in(4) ? static_cast<int>(dice.below(2)) : -1),
        stream(dice.one_in(4) ? 1 + dice.below(2) : 0),
        min_grid(dice.one_in(4) ? dice.below(4) : 0),
        even_ids(dice.one_in(4)),
        first(dice.one_in(3) ? 1 + dice.below(3) : 0),
        last(first + dice.below(4)),
        before(dice.one_in(3) ? dice.below(10) : 0),
        skip(dice.one_in(2) ? dice.below(3) : 0),
        count(dice.one_in(2) ? dice.below(5) : UINT32_MAX) {}

  [[nodiscard]] KernelFilter real() const {
    KernelFilter filter;
    for (const auto& pattern : names) filter.name(pattern.text());
    for (const auto& pattern : excludes) filter.exclude(pattern.text());
    for (const auto& pattern : inside) filter.inside(pattern.text());
    if (device >= 0) filter.device(device);
    if (stream > 0) filter.stream(stream);
    if (even_ids) filter.where([](const Launch& launch) { return launch.id % 2 == 0; });
    if (first > 0) filter.invocations(std::to_string(first) + "-" + std::to_string(last) + ",9-");
    if (skip > 0) filter.skip(skip);
    if (count != UINT32_MAX) filter.count(count);
    return filter.name_base(base).count_per(per).min_grid_size(min_grid).skip_before_match(before);
  }

  [[nodiscard]] bool meets_conditions(const ModelLaunch& launch, std::size_t id) const {
    const Kernel& kernel = model_kernels()[launch.kernel];
    const auto& name = base == NameBase::function  ? kernel.function
                       : base == NameBase::mangled ? kernel.mangled
                                                   : kernel.demangled;
    const bool is_inside = std::any_of(launch.path.begin(), launch.path.end(),
                                       [&](const std::string& range) { return any_fits(inside, range); });
    return id >= before && (names.empty() || any_fits(names, name)) && !any_fits(excludes, name) &&
           (inside.empty() || is_inside) && (device < 0 || launch.device == device) &&
           (stream == 0 || launch.stream == stream) && launch.grid >= min_grid && (!even_ids || id % 2 == 0);
  }

  [[nodiscard]] bool counted_together(const ModelLaunch& a, const ModelLaunch& b) const {
    if (per == CountPer::config)
      return a.kernel == b.kernel && a.grid == b.grid && a.shared_memory == b.shared_memory;
    return per == CountPer::session || a.device == b.device;
  }

  /// One sweep over the whole program for each stage.
  [[nodiscard]] std::vector<std::size_t> picks(const std::vector<ModelLaunch>& program) const {
    std::vector<std::size_t> met;
    for (std::size_t id = 0; id < program.size(); ++id) {
      if (meets_conditions(program[id], id)) met.push_back(id);
    }
    std::vector<std::size_t> matched;
    for (const auto id : met) {
      const auto nth = std::count_if(met.begin(), met.end(), [&](auto other) {
        return other <= id && program[other].kernel == program[id].kernel;
      });
      if (first == 0 || (nth >= first && nth <= last) || nth >= 9) matched.push_back(id);
    }
    std::vector<std::size_t> picked;
    for (const auto id : matched) {
      const auto earlier = std::count_if(matched.begin(), matched.end(), [&](auto other) {
        return other < id && counted_together(program[other], program[id]);
      });
      if (earlier >= skip && earlier - skip < count) picked.push_back(id);
    }
    return picked;
  }

  std::vector<ModelPattern> names, excludes, inside;
  NameBase base;
  CountPer per;
  int device;
  std::uint32_t stream, min_grid;
  bool even_ids;
  std::uint32_t first, last, before, skip, count;
};

}  // namespace

TEST_CASE("a kernel filter picks what a naive model picks, and speaks up exactly when that is nothing") {
  const std::vector<Path> paths{{}, {"step"}, {"step", "attn"}, {"init", "attn", "softmax"}};
  int with_picks = 0;
  for (unsigned seed = 0; seed < 2000; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const ModelFilter model(dice);
    std::vector<ModelLaunch> program(60);
    for (auto& launch : program) {
      launch = {dice.below(4),     dice.pick(paths),  static_cast<int>(dice.below(2)),
                1 + dice.below(2), 1 + dice.below(3), 16 * dice.below(2)};
    }

    LaunchSelector selector(model.real(), true);
    std::vector<LaunchSelector::KernelState*> states;
    for (const auto& kernel : model_kernels())
      states.push_back(&selector.introduce(std::make_shared<Kernel>(kernel)));
    std::vector<std::size_t> picked;
    for (std::size_t id = 0; id < program.size(); ++id) {
      const auto& [kernel, path, device, stream, grid, shared_memory] = program[id];
      if (dice.one_in(2) && selector.rules_out(*states[kernel])) continue;
      const Launch launch{model_kernels()[kernel],
                          path,
                          id,
                          device,
                          selector.reads_stream() ? stream : 0,
                          {grid, 1, 1},
                          {},
                          shared_memory};
      if (selector.select(*states[kernel], launch, selector.admits(path))) picked.push_back(id);
    }
    REQUIRE(picked == model.picks(program));
    REQUIRE(selector.diagnostics().size() == (picked.empty() ? 1 : 0));
    with_picks += picked.empty() ? 0 : 1;
  }
  CHECK(with_picks > 800);
}

TEST_CASE("a range filter picks what a naive model picks") {
  const std::vector<std::string> words{"step", "attn", "mlp"};
  for (unsigned seed = 0; seed < 500; ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    const std::string wanted = dice.one_in(3) ? "" : dice.pick(words);
    const std::string unwanted = dice.one_in(2) ? "none" : dice.pick(words);
    const std::uint32_t skip = dice.below(3);
    const std::uint32_t count = 1 + dice.below(3);
    RangeSelector selector(
        (wanted.empty() ? RangeFilter() : RangeFilter(wanted)).exclude(unwanted).skip(skip).count(count));
    const auto fits = [&](const std::string& name) {
      return (wanted.empty() || name == wanted) && name != unwanted;
    };

    Path path;
    std::vector<RangeChoice> open{{}};
    std::vector<std::string> outermost_entries;
    for (int step = 0; step < 60; ++step) {
      if (!path.empty() && dice.one_in(2)) {
        path.pop_back();
        open.pop_back();
        continue;
      }
      path.push_back(dice.pick(words));
      open.push_back(selector.choose(path.back(), selector.matches(path), open.back()));
      const auto outermost = std::find_if(path.begin(), path.end(), fits);
      if (outermost == path.end() - 1) outermost_entries.push_back(path.back());
      const auto nth =
          fits(path.back()) ? std::count(outermost_entries.begin(), outermost_entries.end(), *outermost) : 0;
      REQUIRE(open.back().selected == (nth > skip && nth <= skip + count));
    }
  }
}
