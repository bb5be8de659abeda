#pragma once

// What a snippet in the docs may use without declaring it.

#include <cuda_profiler_api.h>

#include <chrono>
#include <iostream>
#include <string>
#include <vector>

#include <kprof/kprof.hpp>

static __global__ void attention(const float*, float*, int) {}
static __global__ void prefetch(const float*, float*, int) {}
static __global__ void gemm(const float*, float*, int) {}
static __global__ void transpose(const float*, float*, int) {}

inline const float* in;
inline float* out;
inline int n = 1024;
inline dim3 grid(4);
inline dim3 block(256);
inline cudaStream_t a;
inline cudaStream_t b;
