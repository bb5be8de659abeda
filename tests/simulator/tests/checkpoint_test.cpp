#include "client.hpp"
// It needs CUDA's and CUPTI's types first.
#include <cupti_checkpoint.h>

namespace client {
namespace {

using NV::Cupti::Checkpoint::CUpti_Checkpoint;

TEST_CASE("a restore brings device memory back, whether it was copied or filled") {
  in_fresh_process([] {
    const Gpu gpu;
    CUdeviceptr copied = 0;
    CUdeviceptr filled = 0;
    uint32_t word = 41;
    OK(cuMemAlloc(&copied, sizeof word));
    OK(cuMemAlloc(&filled, 1U << 20U));
    OK(cuMemcpyHtoD(copied, &word, sizeof word));
    OK(cuMemsetD8(filled, 7, 1U << 20U));
    auto checkpoint = PARAMS(CUpti_Checkpoint);
    REQUIRE(cuptiCheckpointRestore(&checkpoint) == CUPTI_ERROR_NOT_INITIALIZED);
    OK(cuptiCheckpointSave(&checkpoint));
    REQUIRE(cuptiCheckpointSave(&checkpoint) == CUPTI_ERROR_INVALID_OPERATION);
    OK(cuMemsetD32(copied, 99, 1));
    OK(cuMemcpyDtoD(filled + 8, copied, sizeof word));
    OK(cuMemcpyDtoH(&word, filled + 8, sizeof word));
    REQUIRE(word == 99);
    OK(cuptiCheckpointRestore(&checkpoint));
    OK(cuMemcpyDtoH(&word, copied, sizeof word));
    REQUIRE(word == 41);
    OK(cuMemcpyDtoH(&word, filled + 8, sizeof word));
    REQUIRE(word == 0x07070707);
    OK(cuptiCheckpointFree(&checkpoint));
  });
}

TEST_CASE("nothing may be allocated between a save and its restore") {
  check_rule("allocated or freed", [](bool misuse) {
    const Gpu gpu;
    CUdeviceptr buffer = 0;
    auto checkpoint = PARAMS(CUpti_Checkpoint);
    if (!misuse) OK(cuMemAlloc(&buffer, 64));
    OK(cuptiCheckpointSave(&checkpoint));
    if (misuse) OK(cuMemAlloc(&buffer, 64));
    OK(cuptiCheckpointRestore(&checkpoint));
  });
}

}  // namespace
}  // namespace client
