#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "symbols/cubin/line_table.hpp"

namespace kprof::analyze {

/// Whose code a source file is, as far as its path tells. The reader most wants to see the first kind.
enum class Author : std::uint8_t {
  user,
  library,  ///< CUB, Thrust, CUTLASS, CuTe or PyTorch.
  toolkit,  ///< The headers of CUDA, libcu++ and the host compiler, and Triton's language.
};

Author author_of(std::string_view path);

/// Picks the line to show for an inlined instruction. It remembers the author of each file.
class UserCode {
 public:
  /// The innermost of the frames in the user's own files. If there is none, as in one of CUB's kernels, the
  /// innermost in a library, and then in the toolkit. Null if no frame has a line.
  const symbols::Frame* line_to_show(const symbols::Frame* innermost);

 private:
  std::unordered_map<const symbols::SourceFile*, Author> authors_;
};

}  // namespace kprof::analyze
