"""PyTorch on a GPU: a range holds the backward pass too, though autograd launches it from another thread.

CUDA starts before kprof is imported. The model is element-wise: a library's matrix product may launch
clusters or memsets, whose warps cannot be told from its shape.
"""

import math
from pathlib import Path

import torch

WARPS = "sm__warps_launched.sum"

x = torch.randn(1 << 20, device="cuda", requires_grad=True)
gradient = torch.ones_like(x)
torch.autograd.grad(torch.sigmoid(x), x, gradient)  # Loads the kernels, and starts autograd's thread.
torch.cuda.synchronize()

import kprof  # noqa: E402


def step():
    with kprof.range("forward"):
        y = torch.sigmoid(x)
    with kprof.range("backward"):
        return y, torch.autograd.grad(y, x, gradient)[0]


def warps_of(launch):
    return math.prod(launch.grid) * math.ceil(math.prod(launch.block) / 32)


with kprof.Session() as session:
    step()
ranges = session.report()
with kprof.Session(mode="kernels", metrics="basic") as session:
    y, slope = step()
kernels = session.report()
print(ranges, kernels, sep="\n")

for name, functor in ("forward", "sigmoid_kernel"), ("backward", "sigmoid_backward_kernel"):
    whole = ranges.at(name)
    assert whole.status == "ok", whole.reason
    (launched,) = whole.kernels
    assert launched.count == 1, launched
    assert launched.kernel.function == "vectorized_elementwise_kernel", launched
    assert functor in launched.kernel.mangled, launched
    assert whole[WARPS] == warps_of(launched), (whole[WARPS], launched)

    alone = kernels.at(f"{name}/vectorized_elementwise_kernel")
    assert alone.launch.kernel == launched.kernel, alone.launch
    assert alone[WARPS] == whole[WARPS], (alone[WARPS], whole[WARPS])

torch.testing.assert_close(slope, (y * (1 - y)).detach())

mapped = {
    line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libcupti" in line
}
assert len(mapped) == 1, f"kprof must use PyTorch's CUPTI, and the process has {mapped}"
