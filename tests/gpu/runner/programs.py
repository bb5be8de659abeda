"""Checks of whole programs."""

from __future__ import annotations

import functools
import json
import sys
from pathlib import Path

from check import NEEDS_HARDWARE, NOT_RUN, PASSED, Check, Result, require, succeeded
from machine import KIT, Machine

KPROF = KIT / "bin" / "kprof"
WORKLOAD = KIT / "bin" / "gpu_workload"
PRELOADED = {"LD_PRELOAD": "libkprof_auto.so"}  # by name, since LD_PRELOAD cannot hold a path with a space
WARPS = "sm__warps_launched.sum"


def doctor_checks(machine: Machine) -> list[dict]:
    process = machine.run(KPROF, "doctor", "--format", "json", "--timeout", "20s")
    if process.status != 1:
        succeeded(process, "kprof doctor")
    return json.loads(process.stdout)["checks"]


def doctor_line(check: dict) -> str:
    return f"{check['name']}: " + (
        f"{check['message']}. {check['fix']}" if "code" in check else check["detail"]
    )


def profiled(machine: Machine, name: str, *command, variables=None):
    """Runs a program under the implicit session. Gives the process and the report, kept as NAME.json."""
    variables = {"KPROF_OUTPUT": f"{name}.json"} | (variables or {})
    process = succeeded(machine.run(*command, variables=variables), Path(command[0]).name)
    report = json.loads((machine.folder / f"{name}.json").read_text())
    for diagnostic in report["diagnostics"]:
        require(diagnostic["code"] == "metrics_dropped", diagnostic["message"])
    return process, report


def require_window(report, status, warps) -> None:
    found = [(r["name"], r["status"], r.get("values", {}).get(WARPS)) for r in report["records"]]
    require(found == [("profiler", status, warps)], f"the records are {found}")


def doctor(machine) -> Result:
    troubles = [doctor_line(check) for check in machine.checkups if check["health"] != "ok"]
    require(not troubles, "; ".join(troubles))
    return Result(PASSED)


def jetson(machine) -> Result:
    if not Path("/etc/nv_tegra_release").exists():
        return Result(NOT_RUN, ["it needs a Jetson"])
    nodes = [*Path("/dev").glob("nvgpu/*/prof*"), *Path("/dev").glob("nvhost-prof*")]
    require(nodes, "no profiling device node is where kprof looks")
    require(all(check.get("code") != "crashed" for check in machine.checkups), "CUPTI crashed")
    return Result(PASSED, [" ".join(map(str, nodes))])


def early_window(variant, machine) -> Result:
    if variant == "second_gpu" and not any(check["device"] == 1 for check in machine.checkups):
        return Result(NOT_RUN, ["it needs two GPUs"])
    process, report = profiled(machine, variant, KIT / "bin" / "program_auto_no_ranges", variant)
    require_window(report, "ok", 1)
    require("finished: cudaSuccess" in process.stdout, process.stdout)
    require(variant != "second_gpu" or "GPU 0 has no context" in process.stdout, process.stdout)
    return Result(PASSED)


def open_at_exit(machine) -> Result:
    _, report = profiled(machine, "open_at_exit", WORKLOAD, "open_at_exit", variables=PRELOADED)
    require_window(report, "incomplete", 3)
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
    Check("kprof doctor finds nothing", "programs", doctor),
    *(
        Check(
            f"a window opens before any context: {variant}",
            "programs",
            functools.partial(early_window, variant),
        )
        for variant in ("runtime", "driver", "second_gpu")
    ),
    Check("a window that is open at exit keeps its counts", "programs", open_at_exit),
    Check("kprof replay measures kernels that wait for each other", "programs", replay, 60),
    Check("a Jetson has its device nodes where kprof looks", "programs", jetson),
    Check("the Python package starts a session", "programs", python_package),
    _framework_check("pytorch_warps.py", "torch"),
    _framework_check("triton_warps.py", "triton", "torch"),
    _framework_check("cupy_warps.py", "cupy"),
]
