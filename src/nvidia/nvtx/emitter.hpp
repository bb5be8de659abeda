#pragma once

#include <cstdint>
#include <string>

// Gives ranges to whichever NVTX tool the process runs under. With no tool, these do nothing.
namespace kprof::nvidia {

/// The domain that they are in.
extern const char* const own_nvtx_domain;

void emit_nvtx_push(const std::string& name);
void emit_nvtx_pop();
/// For a range that may end on any thread and in any order.
std::uint64_t emit_nvtx_start(const std::string& name);
void emit_nvtx_end(std::uint64_t id);

}  // namespace kprof::nvidia
