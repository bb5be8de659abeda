#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kprof/export.h"
#include "kprof/report.hpp"
#include "kprof/shared_data.hpp"

namespace kprof {

class KPROF_API InspectOptions {
 public:
  InspectOptions();

  /// Keeps only this architecture, and those of earlier calls. `sm_90` and `9.0` also keep `sm_90a`.
  InspectOptions& arch(std::string_view architecture);
  /// Gives the occupancy of blocks with this many threads. By default each kernel gets its best block size.
  InspectOptions& block_size(int threads);
  /// The program to run. By default kprof looks on the PATH, in the CUDA Toolkit, and where it was when kprof
  /// was built.
  InspectOptions& cuobjdump(std::string_view path);

  /// Sets one of the options above from text. `arch` takes a list.
  InspectOptions& set(std::string_view option, std::string_view value);

  struct Data;
  [[nodiscard]] const Data& data() const { return *data_; }

 private:
  detail::SharedData<Data> data_;
};

/// What the compiler gave each kernel, and the occupancy that this allows. Needs no GPU.
///
/// A file is an executable, a library, an object, a cubin or a fatbin, or else a build log with the output of
/// `ptxas -v`. The report has a record for each kernel and architecture, with the label `arch`. Throws Error
/// if a file cannot be read, or if there is no kernel in any of them.
KPROF_API Report inspect(const std::vector<std::string>& files, const InspectOptions& options = {});

}  // namespace kprof
