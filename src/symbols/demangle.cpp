#include "symbols/demangle.hpp"

#include <cxxabi.h>

#include <cstdlib>
#include <memory>

#ifdef KPROF_HAVE_CUFILT
// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): libcufilt's one entry point
extern "C" char* __cu_demangle(const char* symbol, char* buffer, std::size_t* length, int* status);
#endif

namespace kprof::symbols {
namespace {

using DemangleFunction = char* (*)(const char*, char*, std::size_t*, int*);

#ifdef KPROF_HAVE_CUFILT
constexpr DemangleFunction toolkit_demangle = __cu_demangle;
constexpr bool toolkit_demangler_linked = true;
#else
constexpr DemangleFunction toolkit_demangle = nullptr;
constexpr bool toolkit_demangler_linked = false;
#endif

}  // namespace

bool has_toolkit_demangler() { return toolkit_demangler_linked; }

std::optional<std::string> demangle(const std::string& symbol, Demangler demangler) {
  const DemangleFunction call = demangler == Demangler::toolkit ? toolkit_demangle : abi::__cxa_demangle;
  if (call == nullptr) return std::nullopt;
  int status = 0;
  const std::unique_ptr<char, void (*)(void*)> name(call(symbol.c_str(), nullptr, nullptr, &status),
                                                    std::free);
  if (status != 0 || !name) return std::nullopt;
  return name.get();
}

}  // namespace kprof::symbols
