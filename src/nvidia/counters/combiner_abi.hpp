#pragma once

#include <nvperf_host.h>

#include <cstddef>
#include <cstdint>

// From CUDA 13.1 the library still exports the combiner, but its header no longer declares it. These are the
// layouts of 12.6 to 13.0.
#ifndef NVPW_CounterDataCombiner_SumIntoRange_Params_STRUCT_SIZE

extern "C" {

struct NVPA_CounterDataCombiner;

struct NVPW_CounterData_ExtractCounterDataPrefix_Params {
  std::size_t structSize;
  void* pPriv;
  const std::uint8_t* pCounterDataSrc;
  std::size_t counterDataSrcSize;
  std::uint8_t* pCounterDataPrefix;
  std::size_t counterDataPrefixSize;
};
#define NVPW_CounterData_ExtractCounterDataPrefix_Params_STRUCT_SIZE \
  sizeof(NVPW_CounterData_ExtractCounterDataPrefix_Params)
NVPA_Status NVPW_CounterData_ExtractCounterDataPrefix(NVPW_CounterData_ExtractCounterDataPrefix_Params*);

struct NVPW_CounterData_CalculateCounterDataImageCopySize_Params {
  std::size_t structSize;
  void* pPriv;
  const std::uint8_t* pCounterDataPrefix;
  std::size_t counterDataPrefixSize;
  std::uint32_t maxNumRanges;
  std::uint32_t maxNumRangeTreeNodes;
  std::uint32_t maxRangeNameLength;
  const std::uint8_t* pCounterDataSrc;
  std::size_t copyDataImageCounterSize;
};
#define NVPW_CounterData_CalculateCounterDataImageCopySize_Params_STRUCT_SIZE \
  sizeof(NVPW_CounterData_CalculateCounterDataImageCopySize_Params)
NVPA_Status NVPW_CounterData_CalculateCounterDataImageCopySize(
    NVPW_CounterData_CalculateCounterDataImageCopySize_Params*);

struct NVPW_CounterData_InitializeCounterDataImageCopy_Params {
  std::size_t structSize;
  void* pPriv;
  const std::uint8_t* pCounterDataPrefix;
  std::size_t counterDataPrefixSize;
  std::uint32_t maxNumRanges;
  std::uint32_t maxNumRangeTreeNodes;
  std::uint32_t maxRangeNameLength;
  const std::uint8_t* pCounterDataSrc;
  std::uint8_t* pCounterDataDst;
};
#define NVPW_CounterData_InitializeCounterDataImageCopy_Params_STRUCT_SIZE \
  sizeof(NVPW_CounterData_InitializeCounterDataImageCopy_Params)
NVPA_Status NVPW_CounterData_InitializeCounterDataImageCopy(
    NVPW_CounterData_InitializeCounterDataImageCopy_Params*);

struct NVPW_CounterDataCombiner_Create_Params {
  std::size_t structSize;
  void* pPriv;
  std::uint8_t* pCounterDataDst;
  NVPA_CounterDataCombiner* pCounterDataCombiner;
};
#define NVPW_CounterDataCombiner_Create_Params_STRUCT_SIZE sizeof(NVPW_CounterDataCombiner_Create_Params)
NVPA_Status NVPW_CounterDataCombiner_Create(NVPW_CounterDataCombiner_Create_Params*);

struct NVPW_CounterDataCombiner_Destroy_Params {
  std::size_t structSize;
  void* pPriv;
  NVPA_CounterDataCombiner* pCounterDataCombiner;
};
#define NVPW_CounterDataCombiner_Destroy_Params_STRUCT_SIZE sizeof(NVPW_CounterDataCombiner_Destroy_Params)
NVPA_Status NVPW_CounterDataCombiner_Destroy(NVPW_CounterDataCombiner_Destroy_Params*);

struct NVPW_CounterDataCombiner_CreateRange_Params {
  std::size_t structSize;
  void* pPriv;
  NVPA_CounterDataCombiner* pCounterDataCombiner;
  std::size_t numDescriptions;
  const char* const* ppDescriptions;
  std::size_t rangeIndexDst;
};
#define NVPW_CounterDataCombiner_CreateRange_Params_STRUCT_SIZE \
  sizeof(NVPW_CounterDataCombiner_CreateRange_Params)
NVPA_Status NVPW_CounterDataCombiner_CreateRange(NVPW_CounterDataCombiner_CreateRange_Params*);

struct NVPW_CounterDataCombiner_SumIntoRange_Params {
  std::size_t structSize;
  void* pPriv;
  NVPA_CounterDataCombiner* pCounterDataCombiner;
  std::size_t rangeIndexDst;
  const std::uint8_t* pCounterDataSrc;
  std::size_t rangeIndexSrc;
};
#define NVPW_CounterDataCombiner_SumIntoRange_Params_STRUCT_SIZE \
  sizeof(NVPW_CounterDataCombiner_SumIntoRange_Params)
NVPA_Status NVPW_CounterDataCombiner_SumIntoRange(NVPW_CounterDataCombiner_SumIntoRange_Params*);
}

#endif
