"""CuPy on a GPU: each kernel gets its name and its exact warps. The session starts before CUDA does."""

import kprof

WARPS = "sm__warps_launched.sum"
BLOCKS, THREADS = 96, 128
SOURCE = """
extern "C" __global__ void add_one(float* values) { values[blockIdx.x * blockDim.x + threadIdx.x] += 1; }
"""

with kprof.Session(mode="kernels", metrics="basic", filter="add_one") as session:
    import cupy

    values = cupy.zeros(BLOCKS * THREADS, cupy.float32)
    add_one = cupy.RawKernel(SOURCE, "add_one")
    add_one((BLOCKS,), (THREADS,), (values,))
    result = (values * 2).get()
report = session.report()
print(report)

record = report.at("add_one")
assert record.status == "ok", record.reason
assert record[WARPS] == BLOCKS * THREADS / 32, record[WARPS]
assert record.passes > 1, record.passes
assert (result == 2).all(), "the kernel was replayed, and must still take effect only once"

with kprof.Session() as session, kprof.range("both"):
    add_one((BLOCKS,), (THREADS,), (values,))
    cupy.multiply(values, 2, out=values)
record = session.report().at("both")
print(record)

shapes = {count.kernel.function: (count.grid, count.block) for count in record.kernels}
assert shapes.pop("add_one") == ((BLOCKS, 1, 1), (THREADS, 1, 1)), record.kernels
((name, (grid, block)),) = shapes.items()
assert name.startswith("cupy_multiply"), name
assert record[WARPS] == (BLOCKS * THREADS + grid[0] * block[0]) / 32, record[WARPS]
