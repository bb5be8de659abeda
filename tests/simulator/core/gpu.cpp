#include "core/gpu.hpp"

#include <algorithm>
#include <array>

#include "core/call.hpp"
#include "core/playback.hpp"

namespace sim {
namespace {

constexpr int kKiB = 1024;
constexpr int kMiB = kKiB * kKiB;
constexpr uint64_t kGiB = uint64_t{1} << 30U;

struct Preset {
  const char* key;
  Gpu gpu;
};

// clang-format off
constexpr std::array<Preset, 7> kPresets = {{
  // key       name                    chip     cc     SMs  threads blocks shared/SM  opt-in      reserved L2     kHz      memory kHz bus
  {"h100",    {"Simulated H100",      "GH100", 9,  0, 132, 2048, 32, 228 * kKiB, 227 * kKiB, kKiB, 50 * kMiB, 1980000,  2619000, 5120, 80 * kGiB}},
  {"a100",    {"Simulated A100",      "GA100", 8,  0, 108, 2048, 32, 164 * kKiB, 163 * kKiB, kKiB, 40 * kMiB, 1410000,  1593000, 5120, 80 * kGiB}},
  {"t4",      {"Simulated T4",        "TU104", 7,  5,  40, 1024, 16,  64 * kKiB,  64 * kKiB, 0,     4 * kMiB, 1590000,  5001000,  256, 16 * kGiB}},
  {"rtx5090", {"Simulated RTX 5090",  "GB202", 12, 0, 170, 1536, 24, 100 * kKiB,  99 * kKiB, kKiB, 96 * kMiB, 2407000, 14001000,  512, 32 * kGiB}},
  {"rtx4090", {"Simulated RTX 4090",  "AD102", 8,  9, 128, 1536, 24, 100 * kKiB,  99 * kKiB, kKiB, 72 * kMiB, 2520000, 10501000,  384, 24 * kGiB}},
  {"a4500",   {"Simulated RTX A4500", "GA102", 8,  6,  56, 1536, 16, 100 * kKiB,  99 * kKiB, kKiB,  5 * kMiB, 1650000,  8001000,  320, 20 * kGiB}},
  {"v100",    {"Simulated V100",      "GV100", 7,  0,  80, 2048, 32,  96 * kKiB,  96 * kKiB, 0,     6 * kMiB, 1530000,   877000, 4096, 32 * kGiB}},
}};
// clang-format on

Gpu preset(const std::string& key) {
  std::string known;
  for (const Preset& candidate : kPresets) {
    if (key == candidate.key) return candidate.gpu;
    known.append(" ").append(candidate.key);
  }
  bad_setup("unknown device \"" + key + "\"; the devices are" + known);
}

}  // namespace

int Gpu::resident_blocks(unsigned threads, unsigned registers, uint64_t shared_bytes) const {
  const uint64_t padded_threads = (uint64_t{threads} + 31) / 32 * 32;
  const uint64_t shared = shared_bytes + static_cast<uint64_t>(reserved_shared_per_block);
  const auto fit = [](int room, uint64_t each) {
    return static_cast<int>(static_cast<uint64_t>(room) / std::max<uint64_t>(each, 1));
  };
  return std::min({blocks_per_sm, fit(threads_per_sm, padded_threads),
                   fit(64 * kKiB, padded_threads * registers), fit(shared_per_sm, shared)});
}

std::vector<Gpu> configured_gpus() {
  std::vector<Gpu> gpus;
  for (const std::string& key : split_variable("KPROF_SIM_DEVICE", ',')) gpus.push_back(preset(key));
  if (!gpus.empty()) return gpus;
  if (playback().gpu) return {*playback().gpu};
  return {preset(playback().timeline.empty() ? "h100" : "a100")};
}

}  // namespace sim
