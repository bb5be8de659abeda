"""kprof after torch.profiler: with TEARDOWN_CUPTI=1 it measures, and without, it says who holds CUPTI."""

import os
import subprocess
import sys
import time

if "--child" in sys.argv:
    import torch

    import kprof

    x = torch.ones(1 << 20, device="cuda")
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]):
        x.add_(1)
        torch.cuda.synchronize()
    # PyTorch lets go of CUPTI on a thread of its own, at the end of a later CUDA call.
    for _ in range(10):
        time.sleep(0.05)
        torch.cuda.synchronize()

    with kprof.Session() as session, kprof.range("after"):
        x.add_(1)
    report = session.report()
    measured = any(record.get("sm__warps_launched.sum") for record in report)
    taken = any(diagnostic.code == "cupti_taken" for diagnostic in report.diagnostics)
    print("measured" if measured else "cupti_taken" if taken else f"neither: {report.diagnostics}")
else:
    inherited = {key: value for key, value in os.environ.items() if key != "TEARDOWN_CUPTI"}
    # A PyTorch that lets go by default is no fault of kprof's.
    for variables, allowed in ({"TEARDOWN_CUPTI": "1"}, ["measured"]), ({}, ["cupti_taken", "measured"]):
        child = subprocess.run(
            [sys.executable, __file__, "--child"],
            env=inherited | variables,
            stdout=subprocess.PIPE,
            text=True,
            check=True,
        )
        outcome = child.stdout.splitlines()[-1]
        print(variables, outcome)
        assert outcome in allowed, (variables, outcome)
