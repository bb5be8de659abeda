"""Checks of whole programs."""

from __future__ import annotations

import functools
import json
import sys
from pathlib import Path

from check import NEEDS_HARDWARE, NOT_RUN, PASSED, Check, Result, require, succeeded
from doctor import KPROF
from machine import KIT, Machine

WORKLOAD = KIT / "bin" / "gpu_workload"
PRELOADED = {"LD_PRELOAD": "libkprof_auto.so"}  # by name, since LD_PRELOAD cannot hold a path with a space
HARMLESS = ("metrics_dropped", "reading_in_batches", "timeline_waited")
WARPS = "sm__warps_launched.sum"


def profiled(machine: Machine, name: str, *command, variables=None):
    """Runs a program under the implicit session. Gives the process and the report, kept as NAME.json."""
    variables = {"KPROF_OUTPUT": f"{name}.json"} | (variables or {})
    process = succeeded(machine.run(*command, variables=variables), Path(command[0]).name)
    return process, read_report(machine.folder / f"{name}.json")


def read_report(path: Path) -> dict:
    """Fails on a diagnostic, because kprof hides a refusal behind a fallback."""
    require(path.exists(), f"{path.name} was not written")
    report = json.loads(path.read_text())
    for diagnostic in report["diagnostics"]:
        require(diagnostic["code"] in HARMLESS, diagnostic["message"])
    return report


def in_mode(mode: str) -> dict[str, str]:
    return PRELOADED | {"KPROF_MODE": mode}


def require_launch(report, mode, warps) -> None:
    """The report of a profiler window around one launch, whose blocks are one warp each."""
    if mode == "ranges":
        require_window(report, "ok", warps)
        return
    metric = WARPS if mode == "kernels" else "launch__grid_size"
    kernels = [record for record in report["records"] if record["kind"] == "kernel"]
    found = [(kernel["name"], kernel["status"], kernel.get("values", {}).get(metric)) for kernel in kernels]
    require(found == [("first", "ok", warps)], f"in {mode} mode the kernels are {found}")


def require_window(report, status, warps) -> None:
    found = [(r["name"], r["status"], r.get("values", {}).get(WARPS)) for r in report["records"]]
    require(found == [("profiler", status, warps)], f"the records are {found}")


def early_window(variant, machine) -> Result:
    if variant == "second_gpu" and not any(check["device"] == 1 for check in machine.checkups):
        return Result(NOT_RUN, ["it needs two GPUs"])
    process, report = profiled(machine, variant, KIT / "bin" / "program_auto_no_ranges", variant)
    require_window(report, "ok", 1)
    require("finished: cudaSuccess" in process.stdout, process.stdout)
    require(variant != "second_gpu" or "GPU 0 has no context" in process.stdout, process.stdout)
    return Result(PASSED)


def open_at_exit(variant, machine) -> Result:
    _, report = profiled(machine, variant, WORKLOAD, variant, variables=PRELOADED)
    require_window(report, "incomplete", 3)
    return Result(PASSED)


def timeline_exits(machine) -> Result:
    # The sampler's thread and CUPTI's exit handlers race, so one clean exit shows little.
    for run in range(10):
        _, report = profiled(machine, f"exit_{run}", WORKLOAD, "window", variables=in_mode("timeline"))
        require_launch(report, "timeline", 3)
        require(report.get("curves"), f"run {run + 1} has no curves")
    return Result(PASSED)


def counting_exits(machine) -> Result:
    for mode in ("ranges", "kernels"):
        for run in range(3):
            _, report = profiled(machine, f"exit_{mode}_{run}", WORKLOAD, "window", variables=in_mode(mode))
            require_launch(report, mode, 3)
    return Result(PASSED)


def static_runtime(machine) -> Result:
    program = WORKLOAD if machine.simulator else KIT / "bin" / "gpu_workload_static"
    for mode in ("ranges", "kernels", "timeline"):
        _, report = profiled(machine, f"static_{mode}", program, "window", variables=in_mode(mode))
        require_launch(report, mode, 3)
    return Result(NEEDS_HARDWARE if machine.simulator else PASSED)


def forked_child(machine) -> Result:
    for mode in ("ranges", "kernels", "timeline"):
        _, parent = profiled(machine, f"fork_{mode}", WORKLOAD, "fork", variables=in_mode(mode))
        require_launch(parent, mode, 5)
        children = list(machine.folder.glob(f"fork_{mode}?*.json"))
        require(len(children) == 1, f"in {mode} mode the child wrote {len(children)} reports")
        require_launch(read_report(children[0]), mode, 3)
    return Result(PASSED)


def inert_child(machine) -> Result:
    variables = PRELOADED | {"KPROF_FOLLOW_FORKS": 0}
    _, parent = profiled(machine, "inert", WORKLOAD, "fork", variables=variables)
    require_window(parent, "ok", 5)
    require(not list(machine.folder.glob("inert?*.json")), "the child wrote a report")
    return Result(PASSED)


def replay(machine) -> Result:
    program = KIT / "bin" / "program_auto_handshake"
    command = [KPROF, "replay", "--metrics", "basic", "-o", "replay.json", "--", program]
    process = succeeded(machine.run(*command), "kprof replay")
    report = json.loads((machine.folder / "replay.json").read_text())
    require_window(report, "ok", 2)
    window = report["records"][0]
    require(window["passes"] > 1, "it took one pass")
    require(window["values"].get("sm__throughput.avg.pct_of_peak_sustained_elapsed", 0) > 0, "a pass is lost")
    if machine.simulator:
        return Result(NEEDS_HARDWARE)
    require(process.stderr.count("met: 1") == window["passes"], "the kernels did not meet in every run")
    return Result(PASSED, [f"{window['passes']} runs"])


def run_through_shell(machine) -> Result:
    # The shell is preloaded too, so it has subscribed to CUPTI when it forks each program.
    script = 'cd /; "$0" window; "$0" window; exit 7'
    flags = ["-k", "regex:fir", "--metrics", WARPS, "-o", "run.json"]
    process = machine.run(KPROF, "run", *flags, "--", "sh", "-c", script, WORKLOAD)
    require(process.status == 7, f"kprof run {process.ending}, but the script exited with 7")
    kernels = [r for r in read_report(machine.folder / "run.json")["records"] if r["kind"] == "kernel"]
    found = [(kernel.get("rank"), kernel.get("values", {}).get(WARPS)) for kernel in kernels]
    require(found == [(0, 3), (1, 3)], f"the processes and their warps are {found}")
    return Result(PASSED)


def run_top(machine) -> Result:
    command = [KPROF, "run", "--top", "1", "--metrics", WARPS, "-o", "top.json", "--", WORKLOAD, "many"]
    succeeded(machine.run(*command), "kprof run --top")
    kernels = [r for r in read_report(machine.folder / "top.json")["records"] if r["kind"] == "kernel"]
    own = [kernel for kernel in kernels if kernel.get("passes") and "borrowed" not in kernel.get("marks", [])]
    require(len(own) == 1, f"{len(own)} launches found their own counters, and one should have")
    warps = [kernel["values"].get(WARPS) for kernel in kernels]
    blocks, threads = own[0]["launch"]["grid"][0], own[0]["launch"]["block"][0]
    require(warps == [blocks * threads // 32] * 1000, f"{len(warps)} launches have the warps {set(warps)}")
    return Result(PASSED)


def python(machine, *arguments):
    variables = {"PYTHONPATH": KIT / "python", "PYTHONDONTWRITEBYTECODE": 1}
    return machine.run(sys.executable, *arguments, variables=variables, plain=True)


def python_package(machine) -> Result:
    succeeded(python(machine, "-c", "import kprof; kprof.Session().stop()"), "a session in Python")
    return Result(PASSED)


def framework(script, modules, machine) -> Result:
    if machine.simulator:
        return Result(NOT_RUN, [f"{modules[0]} does not run on the simulator"])
    for module in modules:
        find = f"import importlib.util, sys; sys.exit(importlib.util.find_spec('{module}') is None)"
        if python(machine, "-c", find).status == 1:
            return Result(NOT_RUN, [f"{module} is not installed"])
    succeeded(python(machine, KIT / "frameworks" / script), script)
    return Result(PASSED)


def _framework_check(script, *modules) -> Check:
    return Check(script, "frameworks", functools.partial(framework, script, modules), 120)


CHECKS = [
    *(
        Check(
            f"a window opens before any context: {variant}",
            "programs",
            functools.partial(early_window, variant),
        )
        for variant in ("runtime", "driver", "second_gpu")
    ),
    Check(
        "a window that is open at exit keeps its counts",
        "programs",
        functools.partial(open_at_exit, "open_at_exit"),
    ),
    Check(
        "an exit from a signal handler keeps the open window's counts",
        "programs",
        functools.partial(open_at_exit, "signal"),
    ),
    Check("kprof replay measures kernels that wait for each other", "programs", replay, 60),
    Check("kprof run measures each program that a shell starts", "programs", run_through_shell, 45),
    Check("kprof run --top finds a traced kernel again by its symbol", "programs", run_top, 60),
    Check("an implicit timeline exits cleanly ten times", "programs", timeline_exits, 90),
    Check(
        "a program that exits right after its first record does so cleanly", "programs", counting_exits, 60
    ),
    Check("a program with the static runtime is measured in every mode", "programs", static_runtime, 60),
    Check("a child that is forked before any CUDA call is measured", "programs", forked_child, 45),
    Check("KPROF_FOLLOW_FORKS=0 leaves a forked child unmeasured", "programs", inert_child),
    Check("the Python package starts a session", "frameworks", python_package),
    _framework_check("pytorch_warps.py", "torch"),
    _framework_check("pytorch_profiler.py", "torch"),
    _framework_check("pytorch_nvtx.py", "torch"),
    _framework_check("pytorch_graph.py", "torch"),
    _framework_check("cupy_nvtx.py", "cupy"),
    _framework_check("triton_warps.py", "triton", "torch"),
    _framework_check("cupy_warps.py", "cupy"),
]
