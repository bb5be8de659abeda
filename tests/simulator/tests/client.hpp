// A bare CUPTI client, written after NVIDIA's samples, with which the tests use and misuse the simulator.
#pragma once

#include <cupti.h>
#include <cupti_pmsampling.h>
#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <doctest/doctest.h>

#include <array>
#include <functional>
#include <simulator/control.hpp>
#include <string>
#include <vector>

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define PARAMS(Type) client::sized<Type>(Type##_STRUCT_SIZE)
#define OK(call) REQUIRE(static_cast<int>(call) == 0)

namespace client {

/// Newer releases of CUPTI write past some structs.
template <class Params>
struct Padded : Params {
  std::array<uint8_t, 8> room;
};

template <class Params>
Padded<Params> sized(size_t size) {
  Padded<Params> params{};
  params.structSize = size;
  return params;
}

struct Outcome {
  int status;  ///< Minus the signal, if one ended it.
  std::string errors;
};

/// Runs in a child, whose simulator is untouched. A failed REQUIRE there gives status 1.
Outcome outcome_of(const std::function<void()>& body);
void in_fresh_process(const std::function<void()>& body);
/// `program(true)` must end in a violation that mentions `rule`, and `program(false)` must end well.
void check_rule(const std::string& rule, const std::function<void(bool misuse)>& program);

constexpr const char* kWarps = "sm__warps_launched.sum";
constexpr const char* kDuration = "gpu__time_duration.sum";
constexpr const char* kBytesRead = "dram__bytes_read.sum";
constexpr const char* kReadRate = "dram__bytes_read.sum.per_second";
constexpr const char* kBusy = "sm__cycles_active.avg.pct_of_peak_sustained_elapsed";
constexpr const char* kThroughput = "sm__throughput.avg.pct_of_peak_sustained_elapsed";

struct Config {
  Config(std::vector<const char*> names, const char* chip = "GH100",
         CUpti_ProfilerType type = CUPTI_PROFILER_TYPE_RANGE_PROFILER);
  double evaluate(const std::vector<uint8_t>& image, size_t row, const char* metric) const;

  std::vector<const char*> metrics;
  CUpti_Profiler_Host_Object* host = nullptr;
  std::vector<uint8_t> bytes;
  size_t passes = 0;
};

/// Building a config is slow, so the parent builds these once and its children inherit them.
struct Configs {
  Config one_pass{{kWarps, kDuration, kBytesRead, kReadRate, kBusy}};
  Config many_passes{{kWarps, kThroughput}};
  Config sampled{{kBytesRead}, "GH100", CUPTI_PROFILER_TYPE_PM_SAMPLING};
};
const Configs& configs();

/// Device 0's primary context, made current, with a module and two streams.
struct Gpu {
  explicit Gpu(bool initialise_profiler = true);
  CUfunction function(const char* name) const;
  /// Launches blocks of two warps.
  void launch(unsigned blocks, CUstream stream = nullptr, const char* name = "kernel") const;

  CUcontext context = nullptr;
  CUmodule module = nullptr;
  CUstream a = nullptr, b = nullptr;
};

/// An enabled Range Profiler object with an image. Its calls give CUPTI's result.
struct Profiler {
  Profiler(const Gpu& gpu, const Config& used, CUpti_ProfilerRange range = CUPTI_UserRange,
           CUpti_ProfilerReplayMode replay = CUPTI_UserReplay, size_t rows = 8);
  CUptiResult size_image(const Config& config, size_t rows);
  CUptiResult reset_image();
  CUptiResult configure();
  CUptiResult start() const;
  CUptiResult stop();
  CUptiResult push(const char* name) const;
  CUptiResult pop() const;
  CUptiResult decode();
  CUptiResult disable() const;

  /// Start, Push, the work, a wait, Pop, Stop.
  void pass(const char* name, const std::function<void()>& work);
  size_t rows() const;
  double value(size_t row, const char* metric) const { return config.evaluate(image, row, metric); }

  Config config;
  CUpti_RangeProfiler_Object* object = nullptr;
  std::vector<uint8_t> image;
  Padded<CUpti_RangeProfiler_SetConfig_Params> settings{};
  CUpti_RangeProfiler_Stop_Params stopped{};
  size_t dropped = 0;
};

using Callback = std::function<void(CUpti_CallbackDomain, uint32_t id, const void* data)>;
/// Subscribes to every callback.
void subscribe(Callback callback);
/// Calls `action` at the entry of each cuLaunchKernel.
void on_launch(const std::function<void(const CUpti_CallbackData&)>& action);

}  // namespace client
