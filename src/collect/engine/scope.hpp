#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "model/model.hpp"
#include "select/selector.hpp"

namespace kprof::collect {

/// Where a range comes from.
enum class Origin : std::uint8_t {
  range,       ///< kprof::Range, which nests inside the ranges of its thread.
  task,        ///< A range of a task that shares its thread with others. It names its parent itself.
  window,      ///< cudaProfilerStart, which belongs to no thread.
  nvtx_push,   ///< An NVTX range that belongs to its thread.
  nvtx_start,  ///< An NVTX range that belongs to the process.
};

/// A node in the tree of range names: one name below one parent. A thread's entries of one path share one
/// while it is in that thread's ScopeCache, so the filters are not asked again. Immutable, and thread-safe.
class Scope : public std::enable_shared_from_this<Scope> {
 public:
  /// What the session's filters say of a path.
  struct Match {
    bool by_range_filter = false;
    bool by_inside = false;  ///< The kernel filter's `inside` and NVTX expressions.
    /// An NVTX range of one thread that no filter names. Libraries push those on threads of their own.
    bool is_incidental = false;
  };
  using Matcher = std::function<Match(const Scope&)>;

  Scope(std::shared_ptr<const Scope> outer, std::string_view own_name, Origin source, const Matcher& matcher,
        const char* nvtx_domain = nullptr);

  /// The name and the whole path, built on first use.
  [[nodiscard]] const std::shared_ptr<const model::Subject>& subject() const;
  /// The same with labels.
  [[nodiscard]] std::shared_ptr<const model::Subject> subject(Labels labels) const;
  /// For each range of the path.
  [[nodiscard]] std::vector<select::NvtxFacts> nvtx_facts() const;
  [[nodiscard]] bool is_nvtx() const { return origin == Origin::nvtx_push || origin == Origin::nvtx_start; }

  const std::shared_ptr<const Scope> parent;  ///< Null for an outermost range.
  const std::string name;
  const Origin origin;
  const char* const domain;       ///< Null but for an NVTX range outside the default domain.
  const std::size_t depth;        ///< 1 for an outermost range.
  const std::uint64_t path_hash;  ///< The same in every process.

 private:
  mutable std::once_flag subject_built_;
  mutable std::shared_ptr<const model::Subject> subject_;

 public:
  const Match match;
};

using ScopePointer = std::shared_ptr<const Scope>;

/// Finds the scope of a name below a parent, or makes it. Each thread has its own, so a look-up takes no
/// lock. It forgets all when it is full, so ranges with ever new names do not grow it.
class ScopeCache {
 public:
  ScopePointer find(const ScopePointer& outer, std::string_view name, Origin origin,
                    const Scope::Matcher& matcher, const char* domain = nullptr);

 private:
  std::unordered_map<std::uint64_t, ScopePointer> by_path_hash_;
};

}  // namespace kprof::collect
