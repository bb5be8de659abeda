#pragma once

#include <memory>
#include <utility>

namespace kprof::detail {

/// What a public class holds its data by. Moving it copies it, so an object that was moved from keeps its
/// value and can still be used.
template <class Data>
class SharedData : public std::shared_ptr<const Data> {
 public:
  SharedData() = default;
  explicit SharedData(std::shared_ptr<const Data> data) noexcept
      : std::shared_ptr<const Data>(std::move(data)) {}
  SharedData(const SharedData&) noexcept = default;
  SharedData& operator=(const SharedData&) noexcept = default;
  ~SharedData() = default;
};

}  // namespace kprof::detail
