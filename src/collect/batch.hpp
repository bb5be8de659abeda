#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "collect/readings.hpp"
#include "collect/workload.hpp"

namespace kprof::collect {

/// The books of one counter image: its flat segments, and the ranges that span them. A range is an interval
/// of segments, and its value is their sum. A batch makes no call to the GPU.
class Batch {
 public:
  static constexpr std::size_t capacity = 256;

  /// What all of its records say of how they were measured.
  struct Terms {
    std::shared_ptr<const Reader> reader;
    Replay replay = Replay::none;
    Verdict shortfall;
  };

  explicit Batch(Terms terms) : terms_(std::move(terms)) {}

  /// Both act between two segments. Ranges of two threads that are open at once are marked `shared`.
  void open(std::shared_ptr<BoundRange> range);
  void close(const BoundRange& range);
  /// Ends the segment that was being counted.
  void add_segment(Workload workload);
  /// Short, unique in the image, and the same in every pass.
  [[nodiscard]] std::string next_segment_name() const { return segment_name(segments_.size()); }

  /// Takes a range out, with no record.
  void forget(const BoundRange& range);
  /// Forgets every range that opened after the oldest open one, and returns that one.
  const BoundRange& keep_only_outer();

  [[nodiscard]] bool holds(const BoundRange& range) const;
  [[nodiscard]] std::size_t open_count() const;
  [[nodiscard]] bool any_closed() const { return open_count() != intervals_.size(); }
  [[nodiscard]] std::size_t segment_count() const { return segments_.size(); }
  /// Equal for two passes with the same boundaries and the same launches between them.
  [[nodiscard]] std::uint64_t signature() const { return signature_; }

  /// Reads the decoded image and hands over the records of closed ranges. Open ones go on in the next image.
  void settle(const nvidia::Bytes& image, Recorder& recorder);
  /// Records without values for the closed ranges, in the order in which they closed.
  [[nodiscard]] std::vector<Record::Data> without_values(const Verdict& verdict, int passes) const;
  /// Hands those over, and returns the ranges that are still open.
  std::vector<std::shared_ptr<BoundRange>> give_up(const Verdict& verdict, int passes);

 private:
  struct Interval {
    std::shared_ptr<BoundRange> range;
    std::size_t first = 0;
    std::optional<std::size_t> end;
    std::uint64_t closing_order = 0;
    Workload workload;  // of the segments that have ended
    Total total;
  };

  static std::string segment_name(std::size_t index) { return std::to_string(index); }
  void add_to_totals(std::size_t segment, const nvidia::Bytes& image, std::optional<std::size_t> row);
  [[nodiscard]] std::vector<std::size_t> closed_in_order() const;
  [[nodiscard]] Record::Data record_of(const Interval& interval, Reading reading, int passes) const;
  void forget_closed();

  Terms terms_;
  std::vector<Workload> segments_;
  std::vector<Interval> intervals_;  // in the order in which they opened
  std::uint64_t closings_ = 0;
  std::uint64_t signature_ = 0;
};

}  // namespace kprof::collect
