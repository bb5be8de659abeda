// What nvcc's generated code calls: it registers kernels at load, and passes `<<<...>>>` to a launch stub.
#include <array>
#include <cstdlib>
#include <unordered_map>

#include "core/kernels.hpp"
#include "cudart/entry.hpp"

namespace sim {
namespace {

struct Registration {
  Module* module;
  const char* symbol;
  Kernel* kernel;
};
using Registrations = std::unordered_map<const void*, Registration>;

struct Configuration {
  std::array<unsigned, 3> grid, block;
  size_t shared;
  CUstream stream;
};

// A stack, because a launch's arguments may launch too.
thread_local std::array<Configuration, 16> configurations;
thread_local size_t configuration_count = 0;

}  // namespace

CUkernel registered_kernel(const void* function) {
  if (Kernel* kernel = find_kernel(function)) return reinterpret_cast<CUkernel>(kernel);
  const auto found = immortal<Registrations>().find(function);
  if (found == immortal<Registrations>().end()) return nullptr;
  Registration& entry = found->second;
  if (entry.kernel == nullptr) entry.kernel = &kernel_in(*entry.module, entry.symbol, nullptr);
  return reinterpret_cast<CUkernel>(entry.kernel);
}

extern "C" {

void** __cudaRegisterFatBinary(void* binary) {
  const Locked lock;
  return reinterpret_cast<void**>(&load_module(binary, nullptr));
}

void __cudaRegisterFatBinaryEnd(void** /*module*/) {}
void __cudaUnregisterFatBinary(void** /*module*/) {}
char __cudaInitModule(void** /*module*/) { return 1; }

void __cudaRegisterFunction(void** module, const char* host_function, char* /*device_function*/,
                            const char* symbol, int /*thread_limit*/, uint3* /*thread*/, uint3* /*block*/,
                            dim3* /*block_size*/, dim3* /*grid_size*/, int* /*warp_size*/) {
  const Locked lock;
  immortal<Registrations>()[host_function] = {find_module(module), intern(symbol), nullptr};
}

// A __device__ variable lives in its host shadow.
void __cudaRegisterVar(void** /*module*/, char* /*shadow*/, char* /*address*/, const char* /*name*/,
                       int /*external*/, size_t /*size*/, int /*constant*/, int /*global*/) {}

void __cudaRegisterManagedVar(void** /*module*/, void** pointer, char* /*address*/, const char* /*name*/,
                              int /*external*/, size_t size, int /*constant*/, int /*global*/) {
  *pointer = std::calloc(1, size);
}

cudaError_t __cudaGetKernel(cudaKernel_t* kernel, const void* host_function) {
  const Locked lock;
  *kernel = registered_kernel(host_function);
  return *kernel != nullptr ? cudaSuccess : cudaErrorInvalidDeviceFunction;
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, CUstream stream) {
  configurations.at(configuration_count++) = {
      {grid.x, grid.y, grid.z}, {block.x, block.y, block.z}, shared, stream};
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared, void* stream) {
  if (configuration_count == 0) return cudaErrorMissingConfiguration;
  const Configuration& top = configurations[--configuration_count];
  *grid = dim3(top.grid[0], top.grid[1], top.grid[2]);
  *block = dim3(top.block[0], top.block[1], top.block[2]);
  *shared = top.shared;
  *static_cast<CUstream*>(stream) = top.stream;
  return cudaSuccess;
}

}  // extern "C"

}  // namespace sim
