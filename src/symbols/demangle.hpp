#pragma once

#include <optional>
#include <string>

namespace kprof::symbols {

enum class Demangler {
  toolkit,  ///< The CUDA Toolkit's, which spells names as Nsight's tools do.
  runtime,  ///< The C++ runtime's, which spells them as c++filt does and gives up on long ones.
};

/// False if the toolkit that kprof was built with had no libcufilt.
bool has_toolkit_demangler();

/// Nothing if that demangler is absent or cannot read the symbol. Check the symbol's outline first.
std::optional<std::string> demangle(const std::string& symbol, Demangler demangler);

}  // namespace kprof::symbols
