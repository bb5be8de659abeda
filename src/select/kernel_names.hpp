#pragma once

#include <string_view>

#include "kprof/launch.hpp"

namespace kprof::select {

/// The three names of a symbol. One that is not mangled is all three; an empty one becomes `<unnamed>`.
Kernel name_kernel(std::string_view symbol);

/// The three names as far as a demangled name gives them, for reports that lack the symbol.
Kernel name_demangled_kernel(std::string_view demangled);

}  // namespace kprof::select
