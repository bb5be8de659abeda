"""What `kprof doctor` says of this machine, with the CUPTI that kprof picks and with each other one."""

from __future__ import annotations

import functools
import json
import os
import re
from pathlib import Path

import installed
from check import FAILED, NOT_RUN, PASSED, Check, Result, require, succeeded
from machine import KIT, Machine

KPROF = KIT / "bin" / "kprof"
TOO_OLD = ("old_cupti", "old_jetpack")
# With one of these, the machine gives no counters to anybody, and that is no fault of an assumption.
OBSTACLES = ("permission_denied", "counters_busy", "unsupported_gpu", "cupti_taken", *TOO_OLD)
# With one of these, a CUPTI does not go with this driver or this GPU.
MISMATCHES = ("no_cupti", "old_driver", "unsupported_gpu")


def examine(machine: Machine, launcher=()) -> list[dict]:
    process = machine.run(*launcher, KPROF, "doctor", "--format", "json", "--timeout", "20s")
    if process.status != 1:
        succeeded(process, "kprof doctor")
    return json.loads(process.stdout)["checks"]


def described(checkup: dict) -> str:
    if "code" not in checkup:
        return checkup["detail"]
    return f"{checkup['message']} [{checkup['code']}]. {checkup['fix']}".strip()


def has_code(checkups: list[dict], *codes: str) -> bool:
    return any(checkup.get("code") in codes for checkup in checkups)


def troubles(checkups: list[dict]) -> list[str]:
    return list(dict.fromkeys(f"{one['name']}: {described(one)}" for one in checkups if "code" in one))


def survey(machine: Machine) -> None:
    """Finds a CUPTI that the driver can run, and fills in `machine.checkups`. Fails unless there is a GPU."""
    machine.checkups = examine(machine)
    for library in [] if os.getenv("KPROF_CUPTI_LIBRARY") else installed.cupti_libraries():
        if not has_code(machine.checkups, "no_cupti", "old_driver"):
            break
        machine.cupti = library
        machine.checkups = examine(machine)
    for checkup in machine.checkups:
        if checkup["name"] in ("driver", "gpus") and checkup["health"] != "ok":
            raise AssertionError(
                f"there is no GPU to use: {described(checkup)}\n"
                "./dev verify --rehearse runs the checks on the simulator, which confirms nothing."
            )
        if checkup["name"] == "driver":
            _require_driver_for_kit(checkup["detail"])
        unusable = has_code([checkup], "no_cupti", "old_driver")
        require(not unusable, f"there is no CUPTI to use: {described(checkup)}")
        simulated = checkup["detail"].startswith("Simulated")
        require(machine.simulator or not simulated, "this GPU is simulated; say --rehearse")


def _require_driver_for_kit(driver: str) -> None:
    built_for = int(next((KIT / "cudart").glob("libcudart.so.*")).suffix[1:])
    supported = re.search(r"CUDA (\d+)", driver)
    require(
        not supported or int(supported[1]) >= built_for,
        f"this kit was built for CUDA {built_for}, and the driver {driver}. Run ./dev verify here, "
        "or pack the kit again with an nvcc of the driver's major version first on the PATH.",
    )


def withholds_counters(machine: Machine) -> bool:
    return has_code([checkup for checkup in machine.checkups if checkup["device"] in (None, 0)], *OBSTACLES)


def finds_nothing(machine) -> Result:
    found = troubles(machine.checkups)
    return Result(FAILED if found else PASSED, found)


def jetson(machine) -> Result:
    if not Path("/etc/nv_tegra_release").exists():
        return Result(NOT_RUN, ["it needs a Jetson"])
    nodes = [*Path("/dev").glob("nvgpu/*/prof*"), *Path("/dev").glob("nvhost-prof*")]
    require(nodes, "no profiling device node is where kprof looks")
    require(not has_code(machine.checkups, "crashed"), "CUPTI crashed")
    return Result(PASSED, [" ".join(map(str, nodes))])


def _with_other_cuptis(machine) -> dict[str, list[dict]]:
    """The doctor uses only the driver API, so it runs with a CUPTI of any major version."""
    if machine.simulator:
        simulate = [machine.simulator / "run", "--fault"]
        launchers = {fault: [*simulate, fault, "--"] for fault in ("cupti_12", "cupti_11")}
    else:
        detail = next(checkup["detail"] for checkup in machine.checkups if checkup["name"] == "cupti")
        in_use = [Path(path).resolve() for path in re.findall(r"/.*libcupti\.so[.\d]*", detail)]
        others = [path for path in installed.cupti_libraries() if path.resolve() not in in_use]
        launchers = {str(path): ["env", f"KPROF_CUPTI_LIBRARY={path}"] for path in others}
    for name, launcher in launchers.items():
        if name not in machine.other_checkups:
            machine.other_checkups[name] = examine(machine, launcher)
    return {name: found for name, found in machine.other_checkups.items() if not has_code(found, *MISMATCHES)}


def other_cuptis(machine) -> Result:
    tried = {
        name: found for name, found in _with_other_cuptis(machine).items() if not has_code(found, *TOO_OLD)
    }
    if not tried:
        return Result(NOT_RUN, ["it needs a second CUPTI"])
    return _judge_each({name: troubles(found) for name, found in tried.items()}, "every mode works")


def old_cuptis(release, version, machine) -> Result:
    """`version` is text that the doctor's line on such a CUPTI holds."""
    every = {"the CUPTI in use": machine.checkups} | _with_other_cuptis(machine)
    problems = {
        name: [] if _times_kernels(found) else ["no kernel is timed", *troubles(found)]
        for name, found in every.items()
        if has_code(found, *TOO_OLD) and any(version in one["detail"] for one in found)
    }
    if not problems:
        return Result(NOT_RUN, [f"it needs {release}"])
    return _judge_each(problems, "kernels are timed")


def _times_kernels(checkups: list[dict]) -> bool:
    return {one["health"] for one in checkups if one["name"] == "timeline"} == {"ok"}


def _judge_each(problems: dict[str, list[str]], success: str) -> Result:
    notes = [f"with {name}, {problem}" for name, found in problems.items() for problem in found]
    figures = [f"With {name}, {success}" for name, found in problems.items() if not found]
    return Result(FAILED if notes else PASSED, notes, figures)


DOCTOR = Check("kprof doctor finds nothing", "programs", finds_nothing)
CHECKS = [
    DOCTOR,
    Check("a Jetson has its device nodes where kprof looks", "programs", jetson),
    Check("each other CUPTI on this machine measures in every mode", "frameworks", other_cuptis, 90),
    *(
        Check(name, "frameworks", functools.partial(old_cuptis, release, version), 90)
        for name, release, version in [
            ("a CUPTI with no Range Profiler gives times", "a CUPTI before 12.6 Update 2", "API version"),
            ("CUPTI 11.4 gives times", "CUPTI 11.4", "API version 14,"),
        ]
    ),
]
