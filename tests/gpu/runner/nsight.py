"""kprof beside Nsight Compute, on the same program.

Nsight Compute's licence restricts its use in developing other tools, so these checks run only if the user
asks for them with --with-ncu, and only with a copy that is already installed.
"""

from __future__ import annotations

import json
import shutil
from pathlib import Path

from check import FAILED, NEEDS_HARDWARE, NOT_RUN, PASSED, Check, Result, require, succeeded
from doctor import KPROF
from programs import PRELOADED, WORKLOAD, profiled

# By default ncu locks the clocks and flushes the caches. kprof does neither.
AS_KPROF = ["--clock-control", "none", "--cache-control", "none"]
AGREEMENT = [
    *("--direction", "equal"),
    *("--require", "kernel_time", "--tolerance", "kernel_time=15%"),  # the clocks are free to move
    *("--require", "warps_launched", "--tolerance", "warps_launched=0%"),
    *("--require", "instructions"),
    # The first kernel hardly touches memory, so what it does count is noise.
    *("--require", "dram_bytes", "--floor", "dram_bytes=8388608"),
    *("--tolerance", "l2_sectors=10%", "--floor", "l2_sectors=262144"),
]


def find_ncu() -> str | None:
    installed = [
        *Path("/usr/local").glob("cuda*/bin/ncu"),
        *Path("/opt/nvidia").glob("nsight-compute*/*/ncu"),
    ]
    return shutil.which("ncu") or max(map(str, installed), default=None)


def reason_to_skip(machine) -> str | None:
    if not machine.with_ncu:
        return "it needs --with-ncu"
    return None if machine.simulator or find_ncu() else "ncu is not installed"


def overview_of(machine, variant):
    """kprof's process, and the metrics that it collected."""
    variables = PRELOADED | {"KPROF_MODE": "kernels", "KPROF_METRICS": "overview"}
    process, report = profiled(machine, variant, WORKLOAD, variant, variables=variables)
    statuses = [record["status"] for record in report["records"]]
    require(statuses == ["ok"] * {"agree": 2, "many": 1000}[variant], "kprof missed a kernel")
    plan = machine.run(KPROF, "plan", "--chip", report["devices"][0]["chip"], "--format", "json")
    return process, ",".join(json.loads(succeeded(plan, "kprof plan").stdout)["metrics"])


def require_agreement(machine, baseline) -> list[str]:
    process = machine.run(KPROF, "compare", baseline, "agree.json", "--format", "json", *AGREEMENT)
    if process.status != 1:
        succeeded(process, "kprof compare")
    comparison = json.loads(process.stdout)
    require(comparison["passed"], "; ".join(comparison["failures"]))
    return [
        f"{record['name']}, ncu / kprof: "
        + ", ".join(
            f"{metric['metric']} {metric['base']} / {metric['current']}" for metric in record["metrics"]
        )
        for record in comparison["records"]
    ]


def agreement(machine) -> Result:
    if reason := reason_to_skip(machine):
        return Result(NOT_RUN, [reason])
    _, metrics = overview_of(machine, "agree")
    if machine.simulator:
        require_agreement(machine, "agree.json")
        return Result(NEEDS_HARDWARE, ["ncu was not run"])
    export = ["--csv", "--page", "raw", "--print-units", "base", "--log-file", "ncu.csv"]
    succeeded(machine.run(find_ncu(), *AS_KPROF, *export, "--metrics", metrics, WORKLOAD, "agree"), "ncu")
    return Result(PASSED, require_agreement(machine, "ncu.csv"))


def speed(machine) -> Result:
    if reason := reason_to_skip(machine):
        return Result(NOT_RUN, [reason])
    alone = succeeded(machine.run(WORKLOAD, "many"), "the workload")
    kprof, metrics = overview_of(machine, "many")
    if machine.simulator:
        return Result(NEEDS_HARDWARE, ["ncu was not run"])
    result = Result(PASSED, [f"whole processes; with no profiler, {alone.seconds:.1f} s"])
    for what, options, target in [
        ("the same metrics", ["--metrics", metrics], 3),
        ("ncu's default set", [], 10),
    ]:
        # ncu may take minutes. Once it is past the target, the verdict is known.
        command = [find_ncu(), "--clock-control", "none", "-f", "-o", "speed", *options, WORKLOAD, "many"]
        ncu = machine.run(*command, seconds=max(20, 1.2 * target * kprof.seconds))
        (machine.folder / "speed.ncu-rep").unlink(missing_ok=True)
        if ncu.status is not None:
            succeeded(ncu, "ncu")
        begun = ncu.stdout.count("==PROF== Profiling")
        require(begun > 1, f"ncu {ncu.ending} without profiling")
        ratio = ncu.seconds / kprof.seconds
        bound = "" if ncu.status == 0 else "over "
        verdict = "met" if ratio >= target else "missed" if ncu.status == 0 else "no time was left to tell"
        result.figures.append(
            f"1,000 kernels, {what} | kprof {kprof.seconds:.1f} s | ncu {bound}{ncu.seconds:.1f} s "
            f"({begun} kernels) | {bound}{ratio:.1f}x | {target}x | {verdict}"
        )
        if ratio < target:
            result.outcome = FAILED
            result.notes.insert(0, f"with {what}, kprof is {bound}{ratio:.1f} times as fast, not {target}")
    return result


CHECKS = [
    Check("kprof compare finds kprof equal to ncu", "programs", agreement, 60),
    Check("a thousand kernels take a fraction of ncu's time", "speed", speed, 150),
]
