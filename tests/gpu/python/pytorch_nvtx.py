"""PyTorch's own NVTX ranges, and those that `emit_nvtx` makes of its operators, give paths and counters."""

import torch

import kprof

x = torch.randn(1 << 20, device="cuda")

with kprof.Session(nvtx=True, ranges="forward") as session, torch.cuda.nvtx.range("forward"):
    torch.sigmoid(x)
forward = session.report().at("forward")
assert forward.status == "ok", forward.reason
assert forward["sm__warps_launched.sum"] > 0

with kprof.Session(nvtx=True, mode="timeline") as session, torch.autograd.profiler.emit_nvtx():
    torch.sigmoid(x)
print(session.report())
(kernel,) = (record for record in session.report().records if record.kind == "kernel")
assert kernel.path[0].startswith("aten::sigmoid"), kernel.path
