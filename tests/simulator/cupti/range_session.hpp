// One enabled Range Profiler object: its passes, its open ranges and what waits to be decoded.
#pragma once

#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/model.hpp"
#include "cupti/entry.hpp"

namespace sim {

/// A user range's own clock. It leaves the host's time out, so that values repeat exactly.
class RangeClock {
 public:
  void run(const Operation& operation, const Stream& stream);
  void wait(double idle_ns) { floor_ns_ = end_ns_ += idle_ns; }
  double elapsed_ns() const;
  double busy_ns() const { return busy_ns_; }

 private:
  std::map<uint32_t, double> ready_ns_;
  double floor_ns_ = 0, end_ns_ = 0, busy_ns_ = 0;
};

size_t real_row_bytes(const Gpu& gpu, const char** metrics, size_t count);

class RangeSession final : public Observer {
 public:
  explicit RangeSession(Context& context) : context_(context), context_uid_(context.uid) {}

  Context& context() const { return context_; }
  bool outlived_its_context() const { return !context_.alive || context_.uid != context_uid_; }
  bool started() const { return started_; }
  ImageFactory& images() { return images_; }

  CUptiResult configure(const CUpti_RangeProfiler_SetConfig_Params& params);
  CUptiResult initialise_image(uint8_t* bytes, size_t size);
  CUptiResult start();
  CUptiResult stop(CUpti_RangeProfiler_Stop_Params& params);
  CUptiResult push(const std::string& name);
  CUptiResult pop();
  CUptiResult decode(size_t& dropped);

  bool loses(const Operation& operation) override;
  void ran(const Operation& operation, Stream& stream) override;
  void waited() override { idled(0); }
  void idled(uint64_t ns) override;

 private:
  struct OpenRange {
    Tally tally;
    RangeClock clock;
    bool lost_a_kernel = false;
  };

  /// What one pass saw of one range.
  struct Sighting {
    std::string name;
    size_t pass;
    std::vector<Fraction> values;
  };

  bool automatic() const { return settings_.range == CUPTI_AutoRange; }
  bool replays_kernels() const { return settings_.replayMode == CUPTI_KernelReplay; }
  bool records_kernels() const;
  Image& image() const;
  void require_config() const;
  void record_kernel(const Operation& operation);
  void keep(std::string name, std::vector<Fraction> values);
  bool write(const Sighting& sighting, Image& image) const;

  Context& context_;
  uint32_t context_uid_;
  ImageFactory images_;

  CUpti_RangeProfiler_SetConfig_Params settings_{};
  std::optional<HeldConfig> config_;
  uint64_t layout_ = 0;
  std::vector<Formula> formulas_;
  std::vector<bool> collected_;

  bool started_ = false, has_had_its_pass_ = false, has_wrapped_ = false, replay_failed_ = false;
  size_t passes_ = 1, pass_ = 0, level_ = 0;
  size_t ranges_in_pass_ = 0, dropped_ = 0;
  size_t next_number_ = 0, first_number_ = 0;
  std::vector<std::string> names_;
  std::optional<OpenRange> open_;
  std::vector<Sighting> sightings_;
};

}  // namespace sim
