#include "collect/source/sample_weights.hpp"

#include <algorithm>
#include <cmath>

namespace kprof::collect {
namespace {

using ByPeriod = std::map<int, double>;

ByPeriod count_samples(const FiguresByPeriod& kernel) {
  ByPeriod samples;
  for (const auto& [period, profile] : kernel) {
    double& sum = samples[period];
    for (const auto& [place, figures] : profile) sum += static_cast<double>(figures.samples());
  }
  return samples;
}

// The cycles that one sample stands for. A few samples at a long period would drown thousands at a short one
// in noise. So they weigh no more than those of the kernel's usual period, and the rest is spread over all.
ByPeriod cycles_per_sample(const ByPeriod& samples) {
  const auto usual =
      std::max_element(samples.begin(), samples.end(), [](auto& a, auto& b) { return a.second < b.second; });
  ByPeriod weights;
  double cycles = 0;
  double weighted = 0;
  for (const auto& [period, count] : samples) {
    const bool is_noisy = count < analyze::samples_for_a_verdict;
    weights[period] = std::ldexp(1.0, is_noisy ? std::min(period, usual->first) : period);
    cycles += std::ldexp(count, period);
    weighted += count * weights[period];
  }
  for (auto& [period, weight] : weights) weight *= cycles / std::max(weighted, 1.0);
  return weights;
}

}  // namespace

std::vector<analyze::SourceProfile> weigh_samples(const std::vector<const FiguresByPeriod*>& kernels) {
  std::vector<ByPeriod> weights;
  double all_samples = 0;
  double all_cycles = 0;
  for (const FiguresByPeriod* kernel : kernels) {
    const ByPeriod samples = count_samples(*kernel);
    weights.push_back(cycles_per_sample(samples));
    for (const auto& [period, count] : samples) {
      all_samples += count;
      all_cycles += std::ldexp(count, period);
    }
  }

  std::vector<analyze::SourceProfile> profiles(kernels.size());
  double carried = 0;  // what rounding has left over, so that the sum stays exact
  for (std::size_t i = 0; i < kernels.size(); ++i) {
    for (const auto& [period, profile] : *kernels[i]) {
      const double scale = weights[i].at(period) * all_samples / std::max(all_cycles, 1.0);
      for (const auto& [place, taken] : profile) {
        analyze::InstructionFigures figures = taken;
        for (auto& [reason, samples] : figures.stalls) {
          const double exact = static_cast<double>(samples) * scale + carried;
          samples = std::max(0LL, std::llround(exact));
          carried = exact - static_cast<double>(samples);
        }
        profiles[i][place].add(figures);
      }
    }
  }
  return profiles;
}

}  // namespace kprof::collect
