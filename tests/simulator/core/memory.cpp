#include "core/memory.hpp"

#include <sys/mman.h>

#include <cstring>

namespace sim {
namespace {

void write_out_fill(Allocation* allocation) {
  if (allocation == nullptr || !allocation->fill) return;
  if (*allocation->fill == 0) {
    madvise(allocation->base, allocation->size, MADV_DONTNEED);  // the pages read as zero again
  } else {
    std::memset(allocation->base, *allocation->fill, allocation->size);
  }
  allocation->fill.reset();
}

void fill_bytes(Allocation* target, const Operation& memset) {
  const auto byte = static_cast<uint8_t>(memset.pattern);
  const bool uniform = memset.pattern == byte * 0x01010101U;
  if (uniform && target != nullptr && target->kind == MemoryKind::device &&
      (memset.bytes == target->size || target->fill == byte)) {
    target->fill = byte;
    return;
  }
  write_out_fill(target);
  if (uniform) {
    std::memset(memset.destination, byte, memset.bytes);
    return;
  }
  for (uint64_t offset = 0; offset < memset.bytes; offset += sizeof memset.pattern) {
    std::memcpy(static_cast<uint8_t*>(memset.destination) + offset, &memset.pattern, sizeof memset.pattern);
  }
}

}  // namespace

std::map<const uint8_t*, Allocation>& allocations() {
  return immortal<std::map<const uint8_t*, Allocation>>();
}

void* allocate(Context& context, size_t size, MemoryKind kind) {
  static uint64_t last_serial = 0;
  if (size > free_memory(*context.device)) return nullptr;
  void* pages =
      mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (pages == MAP_FAILED) return nullptr;
  auto* base = static_cast<uint8_t*>(pages);
  Allocation& allocation = allocations()[base] = {&context, kind, ++last_serial, base, size, std::nullopt};
  if (kind == MemoryKind::device) allocation.fill = 0;
  return base;
}

bool release(const void* base) {
  const auto found = allocations().find(static_cast<const uint8_t*>(base));
  if (found == allocations().end()) return false;
  munmap(found->second.base, found->second.size);
  allocations().erase(found);
  return true;
}

void release_memory_of(const Context& context) {
  for (auto next = allocations().begin(); next != allocations().end();) {
    const Allocation& allocation = (next++)->second;
    if (allocation.context == &context) release(allocation.base);
  }
}

uint64_t free_memory(const Device& device) {
  uint64_t bytes = device.gpu.memory_bytes;
  for (const auto& [base, allocation] : allocations()) {
    if (allocation.context->device == &device && allocation.kind == MemoryKind::device)
      bytes -= allocation.size;
  }
  return bytes;
}

Allocation* find_allocation(const void* address) {
  const auto* byte = static_cast<const uint8_t*>(address);
  auto after = allocations().upper_bound(byte);
  if (after == allocations().begin()) return nullptr;
  Allocation& allocation = (--after)->second;
  return byte < allocation.base + allocation.size ? &allocation : nullptr;
}

void move_bytes(const Operation& operation) {
  Allocation* target = find_allocation(operation.destination);
  if (operation.type == Operation::Type::memset) {
    fill_bytes(target, operation);
    return;
  }
  write_out_fill(target);
  write_out_fill(find_allocation(operation.source));
  std::memmove(operation.destination, operation.source, operation.bytes);
}

}  // namespace sim
