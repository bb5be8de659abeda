#pragma once

#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <iostream>
#include <string>
#include <utility>
#include <vector>

#include "base/text/strings.hpp"

namespace figures {

/// Nanoseconds a call of each of two actions: the medians of rounds that take turns, so both meet the same
/// noise.
template <class First, class Second>
std::pair<double, double> side_by_side(int calls, First first, Second second) {
  constexpr int rounds = 21;
  const auto time = [&](auto& action) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) action();
    return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  std::vector<double> firsts;
  std::vector<double> seconds;
  for (int round = 0; round < rounds; ++round) {
    firsts.push_back(time(first));
    seconds.push_back(time(second));
  }
  std::sort(firsts.begin(), firsts.end());
  std::sort(seconds.begin(), seconds.end());
  return {firsts[rounds / 2], seconds[rounds / 2]};
}

inline double resident_megabytes() {
  double pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

inline void print_ratio(const std::string& what, std::pair<double, double> ours_and_theirs,
                        const std::string& unit, double most) {
  using kprof::text::fixed;
  const auto [ours, theirs] = ours_and_theirs;
  std::cout << what << " | " << fixed(ours, 2) << ' ' << unit << " | " << fixed(theirs, 2) << ' ' << unit
            << " | " << fixed(ours / theirs, 2) << "x | at most " << kprof::text::number(most) << "x | "
            << (ours <= most * theirs ? "met" : "missed") << '\n';
}

inline void print_none(const std::string& what, std::uint64_t count) {
  std::cout << what << " | " << count << " | - | - | none | " << (count == 0 ? "met" : "missed") << '\n';
}

}  // namespace figures
