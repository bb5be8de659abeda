"""CuPy's NVTX ranges give paths."""

import cupy

import kprof

x = cupy.ones(1 << 20)
cupy.sin(x)  # Compiles the kernel.

with kprof.Session(nvtx=True, mode="timeline") as session:
    cupy.cuda.nvtx.RangePush("sine")
    cupy.sin(x)
    cupy.cuda.nvtx.RangePop()
assert session.report().at("sine")["kernel_time"] > 0, session.report()
