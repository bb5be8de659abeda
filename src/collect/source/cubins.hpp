#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/mutex.hpp"
#include "nvidia/source/modules.hpp"
#include "nvidia/source/reading.hpp"
#include "symbols/cubin/cubin.hpp"

namespace kprof::collect {

/// The cubin of a function, or why there is none.
struct CubinMatch {
  std::shared_ptr<const symbols::Cubin> cubin;
  std::uint64_t hash = 0;  ///< Of all its bytes. Zero if there is no cubin.
  std::string lack;
  std::string fix;
};

/// Keeps a copy of each loaded module's cubin, for as long as the module is loaded.
///
/// A cubin is known by a hash of all its bytes, so modules with the same code share one copy. It is only
/// copied and hashed until a sampled function leads to it. Beyond the limit the oldest copies go, first those
/// that no function has led to. Thread-safe.
class Cubins final : public nvidia::ModuleListener {
 public:
  /// A point in the order of the events that it hears.
  using Moment = std::uint64_t;

  explicit Cubins(std::size_t most_bytes = std::size_t{256} << 20) : most_bytes_(most_bytes) {}

  void hear(const nvidia::ModuleEvent& event) override;
  [[nodiscard]] Moment now() const;

  /// Finds the cubin of a function that has run since `launch_began`. A `patched` function's CRC may be that
  /// of code which CUPTI has made. Throws nvidia::Trouble.
  CubinMatch find(const nvidia::SourceReading::Function& function, bool patched, Moment launch_began);

  [[nodiscard]] std::size_t bytes_held() const;
  /// How many of the cubins that it holds have been read as ELF files.
  [[nodiscard]] std::size_t parsed_count() const;

 private:
  class Copy;
  struct Entry {
    std::shared_ptr<Copy> copy;  ///< Null once it has had to make room.
    int modules = 0;
    Moment profiled = 0;
    Moment touched = 0;
    bool is_used = false;
  };
  using Copies = std::vector<std::shared_ptr<Copy>>;
  using Searches = std::map<nvidia::SourceReading::Function, Copies>;

  static Copies with_function(Copies candidates, const nvidia::SourceReading::Function& function,
                              bool by_crc);
  Copies search_all(const nvidia::SourceReading::Function& function, bool patched);
  bool note_profiled(const nvidia::ModuleEvent::Id& module);
  void forget(const nvidia::ModuleEvent::Id& module) KPROF_REQUIRES(mutex_);
  void make_room(std::size_t bytes) KPROF_REQUIRES(mutex_);
  Copies copies(Moment profiled_since) const;
  CubinMatch use(Copy& copy);
  CubinMatch explain_absence(const Copies& profiled) const;

  const std::size_t most_bytes_;
  mutable base::Mutex mutex_{base::Rank::cubins};
  std::map<nvidia::ModuleEvent::Id, std::uint64_t> hashes_ KPROF_GUARDED_BY(mutex_);
  std::map<std::uint64_t, Entry> entries_ KPROF_GUARDED_BY(mutex_);
  std::shared_ptr<Searches> searches_ KPROF_GUARDED_BY(mutex_);
  std::size_t bytes_ KPROF_GUARDED_BY(mutex_) = 0;
  Moment now_ KPROF_GUARDED_BY(mutex_) = 0;
  bool has_made_room_ KPROF_GUARDED_BY(mutex_) = false;
};

}  // namespace kprof::collect
