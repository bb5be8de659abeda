#pragma once

#include <optional>

#include "cli/run/scratch_folder.hpp"
#include "cli/run/variables.hpp"

namespace kprof::cli {

/// Gets libkprof_auto.so into a program that does not link kprof. It must outlive the program.
class Preload {
 public:
  /// Sets LD_PRELOAD, and NVTX_INJECTION64_PATH if KPROF_NVTX is on and no other tool has set it.
  explicit Preload(Variables& variables);

  /// False if the library is missing, so that only a program that links kprof can be measured.
  [[nodiscard]] bool has_library() const { return has_library_; }

 private:
  std::optional<ScratchFolder> link_folder_;
  bool has_library_ = false;
};

}  // namespace kprof::cli
