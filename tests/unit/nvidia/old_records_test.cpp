#include <cupti_activity.h>
#include <doctest/doctest.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "nvidia/tracing/activity_records.hpp"

namespace {

// Reads a record that ends where readable memory ends, so that reading past it crashes.
template <class Record>
kprof::nvidia::Activity read_at_page_end(Record record, CUpti_ActivityKind kind, int version) {
  const auto page = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
  auto* pages = static_cast<char*>(mmap(nullptr, 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  REQUIRE(mprotect(pages, page, PROT_READ | PROT_WRITE) == 0);
  record.kind = kind;
  record.graphId = 7;
  std::memcpy(pages + page - sizeof record, &record, sizeof record);
  const auto activity = kprof::nvidia::read_activity(pages + page - sizeof record, version);
  munmap(pages, 2 * page);
  REQUIRE(activity);
  CHECK(activity->graph == 7);
  return *activity;
}

}  // namespace

TEST_CASE("the records of CUPTI 11.4 are read no further than they go") {
  CUpti_ActivityKernel6 kernel{};
  kernel.registersPerThread = 40;
  const auto read = read_at_page_end(kernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 14);
  CHECK(read.registers_per_thread == 40);
  CHECK(read.cluster.size() <= 1);
  read_at_page_end(CUpti_ActivityMemcpy4{}, CUPTI_ACTIVITY_KIND_MEMCPY, 14);
  read_at_page_end(CUpti_ActivityMemcpyPtoP3{}, CUPTI_ACTIVITY_KIND_MEMCPY2, 14);
  read_at_page_end(CUpti_ActivityMemset3{}, CUPTI_ACTIVITY_KIND_MEMSET, 14);
}

TEST_CASE("a kernel's record has its cluster from CUPTI 11.8 on") {
  read_at_page_end(CUpti_ActivityKernel7{}, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 17);
  CUpti_ActivityKernel8 kernel{};
  kernel.clusterX = kernel.clusterY = kernel.clusterZ = 2;
  CHECK(read_at_page_end(kernel, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, 18).cluster.size() == 8);
}
