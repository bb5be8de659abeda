"""The doctest cases of the kit's binaries, as checks."""

from __future__ import annotations

import functools
import re

from check import ANSWERED, FAILED, NEEDS_HARDWARE, NOT_RUN, PASSED, VIOLATION, Check, Result, succeeded
from machine import KIT, Machine, Process

SIMULATOR_VIOLATION = 86
# A tag keeps a scenario to the simulator.
NOT_A_CASE = re.compile(r"^\[doctest\]|^=====|^$|\]$")
# A case's group is its doctest suite if that is one of these, which have longer time limits.
SUITE_SECONDS = {"frameworks": 60, "speed": 120}
QUESTION_SECONDS = 10


def cases_of(binary: str, machine: Machine) -> list[Check]:
    def listed(*options):
        listing = succeeded(machine.run(KIT / "bin" / binary, "--list-test-cases", *options), binary).stdout
        return [line for line in listing.splitlines() if not NOT_A_CASE.search(line)]

    suites = {name: suite for suite in SUITE_SECONDS for name in listed(f"--test-suite={suite}")}

    def as_check(name):
        run = functools.partial(_run_case, binary, name)
        if is_question(name):
            return Check(name, "questions", run, QUESTION_SECONDS)
        if name in suites:
            return Check(name, suites[name], run, SUITE_SECONDS[suites[name]])
        return Check(name, binary, run, 60 if binary == "scenarios" else 30)

    return [as_check(name) for name in listed()]


def is_question(name: str) -> bool:
    return name.startswith("ask ")


def _run_case(binary, name, machine) -> Result:
    process = machine.run(KIT / "bin" / binary, "--no-colors", "--test-case=" + name.replace(",", "?"))
    return judge(name, process, on_simulator=machine.simulator is not None)


def judge(name: str, process: Process, on_simulator: bool) -> Result:
    def said(lead):
        return re.findall(f"^{lead}: (.*)", process.stdout, re.MULTILINE)

    answers, figures = said("answer"), said("figure")
    if process.status == 0:
        if not re.search(r"test cases: +1 \|", process.stdout):
            return Result(FAILED, ["the name did not select exactly one case"])
        if said("not run"):
            return Result(NOT_RUN, said("not run"))
        if said("needs hardware"):
            return Result(NEEDS_HARDWARE, answers)
        return Result(ANSWERED if is_question(name) else PASSED, answers, figures)

    if is_question(name) and on_simulator and process.status == SIMULATOR_VIOLATION:
        return Result(VIOLATION, answers + re.findall("violation: (.*)", process.stderr))
    # That CUPTI crashes or hangs on a step is an answer too.
    trying = [label for label in said("trying") if not any(a.startswith(label + ": ") for a in answers)]
    if is_question(name) and not on_simulator and trying and (process.status is None or process.status < 0):
        return Result(ANSWERED, [*answers, f"{trying[-1]}: the process {process.ending}"])
    if is_question(name) and not on_simulator and process.status is None:
        return Result(NOT_RUN, [f"it needs more than {QUESTION_SECONDS} s here", *answers])
    errors = re.findall(r"ERROR: (.*(?:\n +(?:values|logged):.*)*)", process.stdout)
    reasons = [*(" ".join(error.split()) for error in errors[:3]), f"it {process.ending}"]
    return Result(FAILED, reasons + answers, figures)
