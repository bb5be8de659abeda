// Device memory is host memory, touched only when it must be.
#pragma once

#include <cstdint>
#include <map>
#include <optional>

#include "core/machine.hpp"

namespace sim {

enum class MemoryKind { device, managed, pinned };

struct Allocation {
  Context* context = nullptr;
  MemoryKind kind = MemoryKind::device;
  uint64_t serial = 0;
  uint8_t* base = nullptr;
  size_t size = 0;
  /// While set, every byte has this value whatever the pages hold, so flushing a large L2 costs nothing.
  std::optional<uint8_t> fill;
};

std::map<const uint8_t*, Allocation>& allocations();

/// Null when the device is full.
void* allocate(Context& context, size_t size, MemoryKind kind);
/// False unless `base` starts an allocation.
bool release(const void* base);
void release_memory_of(const Context& context);
uint64_t free_memory(const Device& device);

/// The allocation that holds the address, or null.
Allocation* find_allocation(const void* address);

/// Carries out a copy or memset.
void move_bytes(const Operation& operation);

}  // namespace sim
