"""The doctest cases of the kit's binaries, as checks."""

from __future__ import annotations

import functools
import re

from check import ANSWERED, FAILED, NEEDS_HARDWARE, NOT_RUN, PASSED, VIOLATION, Check, Result, succeeded
from machine import KIT, Machine, Process

SIMULATOR_VIOLATION = 86
# A tag keeps a scenario to the simulator.
NOT_A_CASE = re.compile(r"^\[doctest\]|^=====|^$|\]$")


def cases_of(binary: str, machine: Machine) -> list[Check]:
    listing = succeeded(machine.run(KIT / "bin" / binary, "--list-test-cases"), binary).stdout
    names = [line for line in listing.splitlines() if not NOT_A_CASE.search(line)]
    return [
        Check(name, "questions" if is_question(name) else binary, functools.partial(_run_case, binary, name))
        for name in names
    ]


def is_question(name: str) -> bool:
    return name.startswith("ask ")


def _run_case(binary, name, machine) -> Result:
    process = machine.run(KIT / "bin" / binary, "--no-colors", "--test-case=" + name.replace(",", "?"))
    return judge(name, process, on_simulator=machine.simulator is not None)


def judge(name: str, process: Process, on_simulator: bool) -> Result:
    def said(lead):
        return re.findall(f"^{lead}: (.*)", process.stdout, re.MULTILINE)

    answers = said("answer")
    if process.status == 0:
        if not re.search(r"test cases: +1 \|", process.stdout):
            return Result(FAILED, ["the name did not select exactly one case"])
        if said("not run"):
            return Result(NOT_RUN, said("not run"))
        if said("needs hardware"):
            return Result(NEEDS_HARDWARE, answers)
        return Result(ANSWERED if is_question(name) else PASSED, answers)

    if is_question(name) and on_simulator and process.status == SIMULATOR_VIOLATION:
        return Result(VIOLATION, answers + re.findall("violation: (.*)", process.stderr))
    # That CUPTI crashes or hangs on a step is an answer too.
    trying = [label for label in said("trying") if not any(a.startswith(label + ": ") for a in answers)]
    if is_question(name) and not on_simulator and trying and (process.status is None or process.status < 0):
        return Result(ANSWERED, [*answers, f"{trying[-1]}: the process {process.ending}"])
    errors = re.findall(r"ERROR: (.*(?:\n +(?:values|logged):.*)*)", process.stdout)
    return Result(FAILED, [*answers, *(" ".join(e.split()) for e in errors[:3]), f"it {process.ending}"])
