#include <algorithm>

#include "call.hpp"
#include "views.hpp"

namespace kprof::capi {

kprof_device view_device(const Device& device, Arena& /*arena*/) {
  return {sizeof(kprof_device),
          device.index,
          device.rank.value_or(-1),
          device.name.c_str(),
          device.chip.c_str(),
          device.compute_major,
          device.compute_minor,
          device.sm_count,
          device.max_threads_per_sm,
          device.max_blocks_per_sm,
          device.registers_per_sm,
          device.shared_memory_per_sm,
          device.reserved_shared_memory_per_block,
          device.l2_bytes,
          device.memory_bytes};
}

}  // namespace kprof::capi

using namespace kprof::capi;

namespace {

kprof::Device to_device(const kprof_device& given) {
  kprof::Device device;
  device.index = given.index;
  if (given.rank >= 0) device.rank = given.rank;
  device.name = or_empty(given.name);
  device.chip = or_empty(given.chip);
  device.compute_major = given.compute_major;
  device.compute_minor = given.compute_minor;
  device.sm_count = given.sm_count;
  device.max_threads_per_sm = given.max_threads_per_sm;
  device.max_blocks_per_sm = given.max_blocks_per_sm;
  device.registers_per_sm = given.registers_per_sm;
  device.shared_memory_per_sm = given.shared_memory_per_sm;
  device.reserved_shared_memory_per_block = given.reserved_shared_memory_per_block;
  device.l2_bytes = given.l2_bytes;
  device.memory_bytes = given.memory_bytes;
  return device;
}

kprof::Dim3 to_shape(kprof_dim3 shape) { return {shape.x, std::max(shape.y, 1U), std::max(shape.z, 1U)}; }

kprof::OccupancyQuery to_query(const kprof_occupancy_query& given) {
  kprof::OccupancyQuery query{to_shape(given.block), given.registers, given.shared_memory, std::nullopt};
  if (given.grid.x != 0 || given.grid.y != 0 || given.grid.z != 0) query.grid = to_shape(given.grid);
  return query;
}

}  // namespace

kprof_result kprof_device_limits(const char* compute_capability, int sm_count, kprof_device** device) {
  return KPROF_NEEDS(compute_capability, device).run([&] {
    const auto limits = kprof::device_limits(compute_capability, sm_count);
    give(device, [&](Arena& arena) { return arena.one(view_device(arena.keep(limits), arena)); });
  });
}

kprof_result kprof_occupancy(const kprof_device* device, const kprof_occupancy_query* query,
                             kprof_record** record) {
  return KPROF_NEEDS(device, query, record).run([&] {
    *record = new kprof_record{
        kprof::occupancy(to_device(whole(device, "device")), to_query(whole(query, "query")))};
  });
}
