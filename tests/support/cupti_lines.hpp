#pragma once

#include <cupti_pcsampling.h>
#include <dlfcn.h>

#include <cstdlib>
#include <stdexcept>
#include <string>

/// NVIDIA's own look-up of an instruction's innermost line, which needs no GPU. CUPTI remembers a cubin by a
/// few of its bytes, so never ask one process about two builds of equal size.
class CuptiLines {
 public:
  CuptiLines() {
    void* library = dlopen(KPROF_REAL_CUPTI, RTLD_NOW | RTLD_NODELETE);
    if (library == nullptr) throw std::runtime_error("cannot load " KPROF_REAL_CUPTI);
    look_up_ = reinterpret_cast<decltype(look_up_)>(dlsym(library, "cuptiGetSassToSourceCorrelation"));
  }

  /// It leaves `path` alone if that is null. An instruction without a line has line 0.
  std::uint32_t line_at(const std::string& cubin, const std::string& symbol, std::uint64_t offset,
                        std::string* path = nullptr) const {
    CUpti_GetSassToSourceCorrelationParams params{};
    params.size = CUpti_GetSassToSourceCorrelationParamsSize;
    params.cubin = cubin.data();
    params.cubinSize = cubin.size();
    params.functionName = symbol.c_str();
    params.pcOffset = offset;
    if (look_up_(&params) != CUPTI_SUCCESS) throw std::runtime_error("CUPTI has no lines for " + symbol);
    if (path != nullptr && params.fileName != nullptr) {
      const bool has_folder = params.dirName != nullptr && *params.dirName != '\0';
      *path = (has_folder ? params.dirName + std::string("/") : "") + params.fileName;
    }
    std::free(params.fileName);  // NOLINT(*-no-malloc): CUPTI's header asks for it.
    std::free(params.dirName);   // NOLINT(*-no-malloc)
    return params.lineNumber;
  }

 private:
  decltype(&cuptiGetSassToSourceCorrelation) look_up_ = nullptr;
};
