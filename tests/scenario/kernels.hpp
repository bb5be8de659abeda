#pragma once

#include <cuda_runtime_api.h>

// The scenarios' kernels, behind plain functions, so that only one file needs nvcc.
namespace scenario {

/// Kernels that do nothing. Each is named as here, but `tile32` and `tile64` are `nn::tile<32>` and
/// `nn::tile<64>`, and `nccl` is `ncclDevKernel_AllReduce`.
enum class Idle { first, second, third, tile32, tile64, nccl };

/// For cudaLaunchKernelExC and the like. The kernels take no arguments.
const void* address(Idle kernel);
/// With `<<<>>>`. The default block is one warp.
cudaError_t launch(Idle kernel, dim3 grid = 1, dim3 block = 32, cudaStream_t stream = nullptr);

/// One warp; adds one to `*counter`.
cudaError_t launch_increment(int* counter);
/// One warp; sets `flags[side]`, spins for up to about a second until `flags[1 - side]` is set, and then sets
/// `flags[2 + side]` if it was. Call `load_handshake` first: loading a kernel waits for running ones.
cudaError_t launch_handshake(int* flags, int side, cudaStream_t stream);
cudaError_t load_handshake();
/// One warp; writes through a null pointer.
cudaError_t launch_fault();

}  // namespace scenario
