"""Triton on a GPU, which launches through the driver alone.

`python -m kprof` profiles this file's `--child` part, which knows nothing of kprof and imports PyTorch
only after the session has started.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

WARPS = "sm__warps_launched.sum"
PROGRAMS, BLOCK = 48, 1024

if "--child" in sys.argv:
    import torch
    import triton
    import triton.language as tl

    @triton.jit
    def add_one(values, BLOCK: tl.constexpr):
        offsets = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
        tl.store(values + offsets, tl.load(values + offsets) + 1)

    data = torch.zeros(PROGRAMS * BLOCK, device="cuda")
    for warps in 4, 8:
        add_one[(PROGRAMS,)](data, BLOCK=BLOCK, num_warps=warps)
    assert (data == 2).all(), "each kernel was replayed, and must still take effect only once"

    maps = Path("/proc/self/maps").read_text().splitlines()
    mapped = {line.split()[-1] for line in maps if "/libcupti" in line}
    assert len(mapped) == 1, f"kprof must use PyTorch's CUPTI, and the process has {mapped}"
else:
    import kprof

    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder, "report.json")
        subprocess.run(
            [sys.executable, "-m", "kprof", "-k", "add_one", "-o", output, __file__, "--child"], check=True
        )
        report = kprof.Report.load(output)

    seen = [(record.name, record.status, record.get(WARPS)) for record in report]
    assert seen == [("add_one", "ok", PROGRAMS * 4), ("add_one", "ok", PROGRAMS * 8)], (
        seen,
        report.diagnostics,
    )
