// Modules, libraries, and the CUfunction and CUkernel handles that come from them.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/binary.hpp"
#include "core/machine.hpp"

namespace sim {

/// What a CUkernel and its CUfunctions have in common.
struct Code {
  const char* symbol = "";  ///< Interned.
  uint32_t registers = 0, static_shared = 0, max_dynamic_shared = 0;
  std::vector<const Recording*> recordings;
  uint32_t local = 0;  ///< Bytes of a thread. Activity records do not show it.
};

struct Module {
  std::shared_ptr<Binary> binary;
  Context* context = nullptr;  ///< Null for a library.
  std::map<std::string, Code> code;
};

/// A CUfunction, or with no context a CUkernel.
struct Kernel {
  Module* module = nullptr;
  Code* code = nullptr;
  Context* context = nullptr;
  Extent legacy_block{};  ///< cuLaunch and cuLaunchGrid take these from earlier calls.
  uint32_t legacy_shared = 0;
};

Module& load_module(const void* image, Context* context);
/// Null unless the handle is a loaded module or library.
Module* find_module(const void* handle);
/// Its handles go to the next kernels that are looked up.
void unload_module(Module& module);
void release_functions_of(const Context& context);

/// A module has a kernel of every name.
Kernel& kernel_in(Module& module, const std::string& symbol, Context* context);
/// Null unless the handle is a live CUfunction or CUkernel.
Kernel* find_kernel(const void* handle);

/// A launch callback's `symbolName`: null for a bad handle or an empty name.
const char* symbol_of(const void* handle);

}  // namespace sim
