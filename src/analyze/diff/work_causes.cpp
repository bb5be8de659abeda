#include "analyze/diff/work_causes.hpp"

#include <algorithm>
#include <array>

namespace kprof::analyze {
namespace {

// A count is exact. A busy time is the product of two values, which may come from different passes.
constexpr double least_fall_of_count = 0.02;
constexpr double least_fall_of_busy_time = 0.05;
constexpr double least_fall_of_rate = 0.2;
// A reason replaces its unit in the sentence if it accounts for this share of the unit's extra work.
constexpr double reason_from_share = 0.5;
constexpr double sectors_per_wavefront = 4;
constexpr double sector_bytes = 32;

enum UnitIndex : std::uint8_t { dram_unit, l2_unit, l1_unit, issue_unit, fp64_unit, tensor_unit, sfu_unit };

/// A metric that says how busy a unit is.
struct Gauge {
  Input use = "";
  bool while_active = false;  ///< It is a share of the SM's active cycles, and not of the elapsed ones.
  double full = 100;
};

struct WorkUnit {
  std::string_view name;
  std::array<Gauge, 2> gauges;
  Input clock = "sm_clock";
  Input count = "";  ///< The work that it did.
  std::string_view count_label = {};
  std::string_view count_unit = {};
  /// What one piece of work takes on a GPU of 100 SMs at 1.5 GHz, in nanoseconds. It stands in for a gauge
  /// that was not measured, so that a few hundred bank conflicts are never blamed for a millisecond.
  double usual_cost = 0;
};

// In the order of UnitIndex.
constexpr std::array work_units = {
    WorkUnit{"DRAM", {Gauge{"dram_throughput"}}, "dram_clock", "dram_bytes", "DRAM traffic", "byte", 1e-3},
    WorkUnit{"L2",
             {Gauge{"l2_throughput"}, Gauge{"l2_activity"}},
             "sm_clock",
             "l2_sectors",
             "L2 sectors",
             "",
             1e-2},
    WorkUnit{"L1", {Gauge{"l1_throughput", true}, Gauge{"l1_activity"}}, "sm_clock", "", "", "", 1.0 / 150},
    WorkUnit{"instruction issue",
             {Gauge{"issue_activity"}, Gauge{issue_rate, true, 1}},
             "sm_clock",
             "instructions",
             "instructions",
             "",
             1.0 / 600},
    WorkUnit{
        "FP64 pipe",
        {Gauge{"sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed"}, Gauge{fp64_pipe, true}}},
    WorkUnit{
        "tensor pipe",
        {Gauge{"tensor_activity"}, Gauge{{"sm__pipe_tensor_cycles_active_v2.avg.pct_of_peak_sustained_active",
                                          "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_active"},
                                         true}}},
    WorkUnit{"special-function pipe",
             {Gauge{"sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_elapsed"},
              Gauge{"sm__inst_executed_pipe_xu.avg.pct_of_peak_sustained_active", true}}},
};

/// What is known of one unit's work.
struct Load {
  std::optional<Figures> busy;   ///< As measured, in nanoseconds.
  std::optional<Figures> count;  ///< As measured.
  double slow_busy = 0;          ///< The slower record's busy time, measured or estimated.
  double extra_time = 0;         ///< How much of that is for work that the faster record does without.
  double explained = 0;          ///< The share of the extra work for which a reason has been given.
};

/// First it works out how long each unit is busy with work that only the slower record has. Then it looks for
/// the reasons for that work, such as bank conflicts. A unit is named itself only if no reason is found.
class WorkStudy {
 public:
  explicit WorkStudy(const Contrast& contrast) : contrast_(contrast) {
    for (std::size_t unit = 0; unit < loads_.size(); ++unit) {
      loads_[unit] = load_of(work_units[unit],
                             unit == l1_unit ? l1_wavefronts() : contrast.both(work_units[unit].count));
      busiest_ = std::max(busiest_, loads_[unit].slow_busy);
    }
  }

  WorkCauses run() && {
    blame_bank_conflicts();
    blame_scattering("sectors per global load", load_sectors, load_requests);
    blame_scattering("sectors per global store", store_sectors, store_requests);
    blame_local_memory();
    blame_divergence();
    blame_idle_tensor_cores();
    for (std::size_t unit = 0; unit < loads_.size(); ++unit) blame_unit(static_cast<UnitIndex>(unit));

    if (std::any_of(loads_.begin(), loads_.end(), [](const Load& load) { return load.busy || load.count; })) {
      result_.busiest_use = std::min(1.0, busiest_ / std::max(1.0, contrast_.running_time().slow));
      result_.dram_is_busiest = busiest_ > 0 && loads_[dram_unit].slow_busy == busiest_;
    }
    return std::move(result_);
  }

 private:
  [[nodiscard]] std::optional<Figures> shared_wavefronts() const {
    const auto wavefronts = contrast_.sum(shared_load_wavefronts, shared_store_wavefronts);
    return wavefronts ? wavefronts : contrast_.both("bank_conflicts");
  }

  /// No metric of the built-in sets counts all of L1's work, so it is added up from the parts.
  [[nodiscard]] std::optional<Figures> l1_wavefronts() const {
    std::optional<Figures> total = shared_wavefronts();
    for (const auto& sectors : {contrast_.sum(load_sectors, store_sectors),
                                contrast_.sum(local_load_sectors, local_store_sectors)}) {
      if (!sectors) continue;
      const Figures rest = total.value_or(Figures());
      total = {rest.slow + sectors->slow / sectors_per_wavefront,
               rest.fast + sectors->fast / sectors_per_wavefront};
    }
    return total;
  }

  [[nodiscard]] std::optional<Figures> busy_time(const WorkUnit& unit) const {
    for (const Gauge& gauge : unit.gauges) {
      const auto use = contrast_.both_if_well_sampled(gauge.use);
      if (!use) continue;
      const Figures time = gauge.while_active ? contrast_.sm_active_time().value_or(contrast_.running_time())
                                              : contrast_.counted_time();
      return Figures{time.slow * use->slow / gauge.full, time.fast * use->fast / gauge.full};
    }
    return std::nullopt;
  }

  [[nodiscard]] Load load_of(const WorkUnit& unit, std::optional<Figures> count) const {
    Load load{busy_time(unit), count};
    double fall = count && count->fall() >= least_fall_of_count ? count->fall() : 0;
    if (load.busy) {
      // The same work takes less time at a higher clock, which is a cause of its own.
      const Figures clock = contrast_.both(unit.clock).value_or(Figures{1, 1});
      const double cycles_fall = Figures{load.busy->slow * clock.slow, load.busy->fast * clock.fast}.fall();
      const bool is_counted = count && !unit.count_label.empty();
      if (!is_counted)
        fall = std::min(cycles_fall, load.busy->fall()) >= least_fall_of_busy_time ? cycles_fall : 0;
      load.slow_busy = load.busy->slow;
    } else if (count) {
      load.slow_busy = std::min(count->slow * unit.usual_cost, contrast_.running_time().slow);
    }
    load.extra_time = load.slow_busy * fall;
    return load;
  }

  /// Units work side by side, so extra work counts for less the idler its unit is beside the busiest one.
  [[nodiscard]] double cost_in(UnitIndex unit) const {
    const Load& load = loads_[unit];
    return load.extra_time > 0 ? load.extra_time * load.slow_busy / busiest_ : 0;
  }

  /// The share of a unit's extra work that so many more pieces of work make up.
  [[nodiscard]] double share_in(UnitIndex unit, double pieces) const {
    const Load& load = loads_[unit];
    if (!load.count || load.count->slow <= 0 || load.extra_time <= 0) return 0;
    // The count may leave out most of the work, and a piece then seems to cost more than it can on any GPU.
    constexpr double slowest_gpu = 20;
    const double each =
        std::min(load.slow_busy / load.count->slow, slowest_gpu * work_units[unit].usual_cost);
    return std::clamp(pieces * each / load.extra_time, 0.0, 1.0);
  }

  void add_reason(std::string text, std::initializer_list<std::pair<UnitIndex, double>> shares) {
    double cost = 0;
    for (const auto& [unit, share] : shares) {
      loads_[unit].explained += share;
      cost = std::max(cost, share * cost_in(unit));
    }
    if (cost > 0) result_.causes.push_back({std::move(text), cost});
  }

  /// Sectors that miss in L1 are work for L2 and DRAM too, as far as their own work grew.
  void blame_sectors(std::string text, double sectors, double share_of_issue = 0) {
    add_reason(std::move(text), {{l1_unit, share_in(l1_unit, sectors / sectors_per_wavefront)},
                                 {l2_unit, share_in(l2_unit, sectors)},
                                 {dram_unit, share_in(dram_unit, sectors * sector_bytes)},
                                 {issue_unit, share_of_issue}});
  }

  void blame_bank_conflicts() {
    const auto conflicts = contrast_.both("bank_conflicts");
    if (!conflicts || conflicts->fall() < least_fall_of_count) return;
    // Conflicts that only grow in step with the accesses are more work, not a worse layout.
    const auto all = contrast_.sum(shared_load_wavefronts, shared_store_wavefronts);
    if (all && all->slow > 0 && all->fast > 0) {
      const Figures ways{all->slow / std::max(1.0, all->slow - conflicts->slow),
                         all->fast / std::max(1.0, all->fast - conflicts->fast)};
      if (ways.fall() < least_fall_of_busy_time) return;
    }
    add_reason(contrast_.text("bank conflicts", *conflicts),
               {{l1_unit, share_in(l1_unit, conflicts->slow - conflicts->fast)}});
  }

  void blame_scattering(std::string_view label, const Input& sector_input, const Input& request_input) {
    const auto sectors = contrast_.both(sector_input);
    const auto requests = contrast_.both(request_input);
    if (!sectors || !requests || requests->slow < 1 || requests->fast < 1) return;
    const Figures rate{sectors->slow / requests->slow, sectors->fast / requests->fast};
    // Wider accesses also raise the rate, but they leave the number of sectors as it was.
    const double extra = sectors->slow * std::min(rate.fall(), sectors->fall());
    if (rate.fall() >= least_fall_of_rate && extra > 0) blame_sectors(contrast_.text(label, rate), extra);
  }

  void blame_local_memory() {
    const auto sectors = contrast_.sum(local_load_sectors, local_store_sectors);
    if (!sectors || sectors->fall() < least_fall_of_rate) return;
    std::string text = contrast_.text("local memory sectors", *sectors);
    if (const auto size = contrast_.both("local_memory_per_thread"); size && size->fall() > 0)
      text += " (" + contrast_.text("local memory per thread", *size, "byte") + ")";
    const double extra = sectors->slow - sectors->fast;
    blame_sectors(std::move(text), extra, share_in(issue_unit, extra / sectors_per_wavefront));
  }

  void blame_divergence() {
    const auto threads = contrast_.both(active_threads);
    const Load& issue = loads_[issue_unit];
    if (!threads || threads->rise() < least_fall_of_rate || issue.extra_time <= 0) return;
    add_reason(contrast_.text("active threads per warp", *threads),
               {{issue_unit, std::min(1.0, threads->rise() * issue.slow_busy / issue.extra_time)}});
  }

  void blame_idle_tensor_cores() {
    const auto& busy = loads_[tensor_unit].busy;
    if (!busy) return;
    const Figures time = contrast_.running_time();
    const Figures use{100 * busy->slow / std::max(1.0, time.slow),
                      100 * busy->fast / std::max(1.0, time.fast)};
    if (use.slow < 1 && use.fast >= 10)
      add_reason(contrast_.text("tensor core use", {use.slow, std::min(use.fast, 100.0)}, "%"),
                 {{issue_unit, 1}});
  }

  /// L1's count is a sum of parts, so the part that fell most is named.
  [[nodiscard]] std::string l1_part_text() const {
    const Figures shared = contrast_.sum(shared_load_wavefronts, shared_store_wavefronts).value_or(Figures());
    const Figures global = contrast_.sum(load_sectors, store_sectors).value_or(Figures());
    const double in_shared = share_in(l1_unit, shared.slow - shared.fast);
    const double in_global = share_in(l1_unit, (global.slow - global.fast) / sectors_per_wavefront);
    if (std::max(in_shared, in_global) < reason_from_share) return {};
    return in_shared >= in_global ? contrast_.text("shared memory wavefronts", shared)
                                  : contrast_.text("global memory sectors", global);
  }

  void blame_unit(UnitIndex index) {
    const WorkUnit& unit = work_units[index];
    const Load& load = loads_[index];
    if (load.extra_time <= 0 || load.explained >= reason_from_share) return;
    std::string text = index == l1_unit ? l1_part_text() : "";
    if (load.count && !unit.count_label.empty()) {
      text = contrast_.text(unit.count_label, *load.count, unit.count_unit);
    } else if (text.empty() && load.busy) {
      text = contrast_.text(std::string(unit.name) + " busy time", *load.busy, "ns");
    }
    if (text.empty()) return;
    if (index == dram_unit || index == l2_unit) {
      const auto hits = contrast_.both(index == dram_unit ? "l2_hit_rate" : "l1_hit_rate");
      if (hits && hits->fast - hits->slow >= 10)
        text += " (" + contrast_.text(index == dram_unit ? "L2 hit rate" : "L1 hit rate", *hits, "%") + ")";
    }
    result_.causes.push_back({std::move(text), cost_in(index) * (1 - load.explained)});
  }

  const Contrast& contrast_;
  std::array<Load, work_units.size()> loads_;
  double busiest_ = 0;
  WorkCauses result_;
};

}  // namespace

WorkCauses find_work_causes(const Contrast& contrast) { return WorkStudy(contrast).run(); }

}  // namespace kprof::analyze
