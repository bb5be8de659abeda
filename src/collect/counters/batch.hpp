#pragma once

#include <deque>
#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "collect/core/counter_health.hpp"
#include "collect/core/workload.hpp"
#include "collect/counters/counter_values.hpp"

namespace kprof::collect {

/// What one counter image holds: flat segments, one to a row, and the ranges that span them. A range's value
/// is the sum of its segments. A batch makes no call to the GPU.
///
/// Opens, closes and segments are noted as they happen, and `read_image` plays them back against the decoded
/// image. There a segment is added only to the range that opened last, and a range that closes hands its sum
/// to the one that opened before it. So a segment costs the same at any depth of nesting.
class Batch {
 public:
  /// What all of its records say of how they were measured.
  struct Method {
    std::shared_ptr<const ImageReader> reader;
    Replay replay = Replay::none;
    Outcome shortfall;
  };

  explicit Batch(Method method) : method_(std::move(method)) {}

  /// Both act between two segments. Ranges of two threads that are open at once are marked `shared`.
  void open(std::shared_ptr<BoundRange> range);
  void close(const BoundRange& range);
  /// Ends the segment that was being counted.
  void add_segment(const Workload& workload);
  /// Short, unique in the image, and the same in every pass.
  [[nodiscard]] std::string next_segment_name() const { return std::to_string(segments_); }
  /// Takes an open range out, with no record.
  void forget(const BoundRange& range);
  /// Forgets every range that opened after the oldest open one, and returns that one.
  const BoundRange& keep_only_outer();

  [[nodiscard]] bool is_open(const BoundRange& range) const;
  [[nodiscard]] std::size_t open_count() const { return open_.size(); }
  [[nodiscard]] std::size_t closed_count() const { return closed_.size(); }
  [[nodiscard]] std::size_t segment_count() const { return segments_; }
  /// Equal for two passes with the same boundaries and the same launches between them.
  [[nodiscard]] std::uint64_t signature() const { return signature_; }

  /// Reads the decoded image and hands over the records of closed ranges. Open ones go on in the next image.
  void read_image(const nvidia::Bytes& image, Recorder& recorder, CounterHealth& health);
  /// Records without values for the closed ranges, in the order in which they closed.
  [[nodiscard]] std::vector<Record::Data> without_values(const Outcome& outcome, int passes) const;
  /// Sends the records of `without_values` to their sinks, and returns the ranges that are still open.
  std::vector<std::shared_ptr<BoundRange>> give_up(const Outcome& outcome, int passes);

 private:
  struct Member {
    std::shared_ptr<BoundRange> range;
    std::uint64_t opening_order = 0;
    Workload workload;  // of its segments that have ended
    bool has_record = true;
    /// Of the segments that have been read, less those that the open ranges after it still hold.
    CounterSum own;
  };
  using MemberPointer = std::shared_ptr<Member>;
  struct Opened {
    MemberPointer member;
  };
  struct Closed {
    MemberPointer member;
  };
  struct Segment {
    double expected_warps;
    bool idle;
  };

  [[nodiscard]] std::vector<MemberPointer>::const_iterator find_open(const BoundRange& range) const;
  MemberPointer take_out(const BoundRange& range);
  void read_segment(const Segment& segment, const nvidia::Bytes& image, std::optional<std::size_t> row);
  CounterSum end_sum(const MemberPointer& member);
  [[nodiscard]] Record::Data record_of(const Member& member, CounterValues counts, int passes) const;

  Method method_;
  std::vector<MemberPointer> open_;   // in the order in which they opened
  std::deque<MemberPointer> closed_;  // and still owed a record, in the order in which they closed
  std::vector<std::variant<Opened, Closed, Segment>> unread_;
  std::vector<MemberPointer> summing_;  // the ranges that were open where reading has got to
  std::size_t segments_ = 0;
  std::uint64_t opened_ = 0;
  std::uint64_t signature_ = 0;
};

}  // namespace kprof::collect
