"""Settles the rows of assumptions.md on this GPU. Exits 1 if a check fails, or if there is no GPU."""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

import check
import nsight
import programs
from cases import cases_of
from claims import read_claims
from machine import KIT, Machine, wheel_cupti
from results import archive, tally, verdicts

# The most important first. `scenarios` are those that settle an assumption.
GROUPS = [
    "programs",
    "gpu_checks",
    "gpu_cupti",
    "scenarios",
    "questions",
    "frameworks",
    "speed",
    "other_scenarios",
]
SECONDS_TO_WIND_UP = 15
REHEARSAL = "REHEARSAL on the simulator: nothing here is a measurement, and nothing is confirmed."


def parse_arguments():
    parser = argparse.ArgumentParser(prog="run", description=__doc__)
    parser.add_argument(
        "--only", action="append", help="an id, a group or the start of a check's name; repeatable"
    )
    parser.add_argument("--list", action="store_true", help="print the checks in order, and run none")
    parser.add_argument("--seconds", type=float, default=480, help="for the whole run (default: %(default)s)")
    parser.add_argument(
        "--rehearse", type=Path, metavar="FOLDER", help="on the simulator there, as build/sim"
    )
    arguments = parser.parse_args()
    if arguments.rehearse and not (arguments.rehearse / "run").is_file():
        parser.error(f"{arguments.rehearse} holds no simulator")
    return arguments


def plan(machine, only):
    """The claims, and the checks to run, in order."""
    checks = programs.CHECKS + nsight.CHECKS
    for binary in ("gpu_checks", "gpu_cupti", "scenarios"):
        checks += cases_of(binary, machine)
    claims = read_claims((KIT / "assumptions.md").read_text("utf-8"), [one.name for one in checks])
    ids = {one.name: [claim.id for claim in claims if one.name in claim.checks] for one in checks}
    for one in checks:
        if not ids[one.name]:
            check.require(one.group == "scenarios", f"assumptions.md does not name the check `{one.name}`")
            one.group = "other_scenarios"

    def fits(one, word):
        return word in (one.group, *ids[one.name]) or one.name.startswith(word)

    for word in only or []:
        check.require(any(fits(one, word) for one in checks), f"--only {word} fits no check; see --list")
    chosen = [one for one in checks if not only or any(fits(one, word) for word in only)]
    return claims, sorted(chosen, key=lambda one: GROUPS.index(one.group))


def survey(machine) -> list[str]:
    """Finds CUPTI and describes the machine. Fails unless it has a GPU."""
    found = programs.doctor_checks(machine)
    if any(entry.get("code") == "no_cupti" for entry in found):
        machine.cupti = wheel_cupti()
        found = programs.doctor_checks(machine)
    machine.checkups = found
    for entry in found:
        if entry["name"] in ("driver", "gpus", "cupti"):
            check.require(entry["health"] == "ok", "there is no GPU to use. " + programs.doctor_line(entry))
        simulated = entry["detail"].startswith("Simulated")
        check.require(machine.simulator or not simulated, "this GPU is simulated; say --rehearse")
    described = ("driver", "cupti", "context")
    return [programs.doctor_line(entry) for entry in found if entry["name"] in described or "code" in entry]


def run_check(one, machine, end) -> check.Result:
    machine.deadline = min(end, time.monotonic() + one.seconds)
    if time.monotonic() >= end:
        return check.Result(check.OUT_OF_TIME)
    try:
        result = one.run(machine)
    except Exception as error:  # one broken check must not cost the others their turn on the GPU
        machine.transcript.append(traceback.format_exc())
        result = check.Result(
            check.FAILED, [str(error) if isinstance(error, AssertionError) else repr(error)]
        )
    if time.monotonic() >= end and result.outcome in (check.FAILED, check.ANSWERED):
        result.outcome = check.OUT_OF_TIME
    if machine.simulator and result.outcome in (check.PASSED, check.ANSWERED):
        result.outcome = check.REHEARSED
    return result


def run_kit(machine, claims, checks, end, out) -> bool:
    results = {}
    with open(out / "log.txt", "w", encoding="utf-8") as log:

        def say(*lines):
            text = "\n".join(lines)
            print(text, flush=True)
            print(*machine.transcript, text, sep="\n", file=log, flush=True)
            machine.transcript.clear()

        banner = [REHEARSAL] if machine.simulator else []
        try:
            heading = banner + survey(machine)
        except AssertionError as problem:
            say(*banner, f"FAILED: {problem}")
            return False
        say(*heading)
        for one in checks:
            start = time.monotonic()
            results[one.name] = run_check(one, machine, end)
            say(f"{results[one.name].outcome:20}{time.monotonic() - start:5.1f} s  {one.name}")

        late = [one.group for one in checks if results[one.name].outcome == check.OUT_OF_TIME]
        lines = [*verdicts(claims, results), "", tally(results), *banner]
        if late:
            lines.append("Time ran out. To finish: run --only " + " --only ".join(dict.fromkeys(late)))
        (out / "verdicts.txt").write_text("\n".join([*heading, "", *lines, ""]), "utf-8")
        left_out = archive(machine.folder, out / "images.tar.gz")
        say("", *lines, *(f"{name} was too large to keep" for name in left_out), f"The results are in {out}")
    return not late and all(result.outcome != check.FAILED for result in results.values())


def main() -> int:
    arguments = parse_arguments()
    end = time.monotonic() + arguments.seconds - SECONDS_TO_WIND_UP
    sys.stdout.reconfigure(errors="replace")
    with tempfile.TemporaryDirectory(prefix="gpu-kit-") as folder:
        simulator = arguments.rehearse and arguments.rehearse.resolve()
        machine = Machine(simulator, Path(folder), deadline=time.monotonic() + 60)
        try:
            claims, checks = plan(machine, arguments.only)
        except AssertionError as problem:
            print(f"run: {problem}", file=sys.stderr)
            return 2
        if arguments.list:
            print(*(f"{one.group:17}{one.name}" for one in checks), sep="\n")
            return 0
        out = Path(os.environ.get("OUT") or KIT / "results" / time.strftime("%Y%m%d-%H%M%S")).resolve()
        out.mkdir(parents=True, exist_ok=True)
        return 0 if run_kit(machine, claims, checks, end, out) else 1


sys.exit(main())
