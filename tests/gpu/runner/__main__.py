"""Settles the rows of assumptions.md on this GPU. Exits 1 if a check fails, or if there is no GPU."""

from __future__ import annotations

import argparse
import contextlib
import os
import sys
import tempfile
import time
import traceback
from pathlib import Path

import check
import doctor
import nsight
import page
import programs
from cases import cases_of
from claims import read_claims
from machine import KIT, Machine
from results import archive, tally, verdicts

# The order after the checks of the main job. `scenarios` are those that settle an assumption.
GROUPS = [
    "frameworks",
    "programs",
    "gpu_checks",
    "gpu_cupti",
    "scenarios",
    "speed",
    "other_scenarios",
    "questions",
]
SECONDS_TO_WIND_UP = 15
# A rehearsal shares its machine with builds and other tests, and its times mean nothing.
SHORTEST_REHEARSAL_LIMIT = 120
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
    parser.add_argument(
        "--with-ncu", action="store_true", help="also compare with an installed Nsight Compute"
    )
    arguments = parser.parse_args()
    if arguments.rehearse and not (arguments.rehearse / "run").is_file():
        parser.error(f"{arguments.rehearse} holds no simulator")
    return arguments


def plan(machine, only):
    """The claims, and the checks to run, in order."""
    checks = doctor.CHECKS + programs.CHECKS + nsight.CHECKS
    for binary in ("gpu_checks", "gpu_cupti", "scenarios"):
        checks += cases_of(binary, machine)
    claims = read_claims((KIT / "assumptions.md").read_text("utf-8"), [one.name for one in checks])
    ids = {one.name: [claim.id for claim in claims if one.name in claim.checks] for one in checks}
    for one in checks:
        one.main = any(claim.main and one.name in claim.checks for claim in claims)
        if not ids[one.name]:
            check.require(one.group == "scenarios", f"assumptions.md does not name the check `{one.name}`")
            one.group = "other_scenarios"

    def fits(one, word):
        return word in (one.group, stage(one), *ids[one.name]) or one.name.startswith(word)

    for word in only or []:
        check.require(any(fits(one, word) for one in checks), f"--only {word} fits no check; see --list")
    chosen = [one for one in checks if not only or any(fits(one, word) for word in only)]
    return claims, sorted(chosen, key=lambda one: (not one.main, GROUPS.index(one.group)))


def stage(one) -> str:
    return "main" if one.main else one.group


def run_check(one, machine, end) -> check.Result:
    seconds = max(one.seconds, SHORTEST_REHEARSAL_LIMIT) if machine.simulator else one.seconds
    machine.deadline = min(end, time.monotonic() + seconds)
    try:
        result = one.run(machine)
    except Exception as error:  # one broken check must not cost the others their turn on the GPU
        machine.transcript.append(traceback.format_exc())
        result = check.Result(
            check.FAILED, [str(error) if isinstance(error, AssertionError) else repr(error)]
        )
    result.ended_after = time.monotonic() - machine.started
    if result.outcome in (check.FAILED, check.ANSWERED):
        if time.monotonic() >= end:
            result.outcome = check.OUT_OF_TIME
        elif doctor.withholds_counters(machine) and one is not doctor.DOCTOR:
            result.outcome = check.BLOCKED
    if machine.simulator:
        result.figures = []
        if result.outcome in (check.PASSED, check.ANSWERED):
            result.outcome = check.REHEARSED
    return result


def run_checks(machine, claims, checks, end, progress) -> dict[str, check.Result]:
    """Runs checks until time is up or the user presses Ctrl-C. The rest are OUT_OF_TIME."""
    results = {one.name: check.Result(check.OUT_OF_TIME) for one in checks}
    last_main = [one for one in checks if one.main][-1:]
    with contextlib.suppress(KeyboardInterrupt):
        for one in checks:
            start = time.monotonic()
            if start >= end:
                break
            results[one.name] = run_check(one, machine, end)
            progress(f"{results[one.name].outcome:20}{time.monotonic() - start:5.1f} s  {one.name}")
            if one in last_main:
                progress(f"{page.main_job(claims, results)}. Ctrl-C ends the run early, and prints its page.")
    return results


def run_kit(machine, claims, checks, end, out) -> bool:
    """Progress goes to stderr, so that stdout holds only the page."""
    with open(out / "log.txt", "w", encoding="utf-8") as log:

        def say(*lines, file=sys.stderr):
            text = "\n".join(lines)
            print(text, file=file, flush=True)
            print(*machine.transcript, text, sep="\n", file=log, flush=True)
            machine.transcript.clear()

        banner = [REHEARSAL] if machine.simulator else []
        try:
            doctor.survey(machine)
        except AssertionError as problem:
            say(*banner, f"FAILED: {problem}", file=sys.stdout)
            return False
        heading = [*banner, *page.heading(machine), ""]
        say(*heading)
        results = run_checks(machine, claims, checks, end, say)

        late = [stage(one) for one in checks if results[one.name].outcome == check.OUT_OF_TIME]
        footer = ["", f"Checks: {tally(results)}"]
        if late:
            footer.append(
                "Some checks had no time. To finish: run --only " + " --only ".join(dict.fromkeys(late))
            )
        summary = [*heading, page.main_job(claims, results), *page.body(claims, results), *footer]
        (out / "summary.txt").write_text("\n".join([*summary, ""]), "utf-8")
        in_full = [*heading, *verdicts(claims, results), *footer, ""]
        (out / "verdicts.txt").write_text("\n".join(in_full), "utf-8")
        left_out = archive(machine.folder, out / "images.tar.gz")
        say("", *(f"{name} was too large to keep" for name in left_out))
        say(f"The results are in {out}. To report a bug, paste this page and attach verdicts.txt.", "")
        say(*summary, file=sys.stdout)
    return not late and all(result.outcome != check.FAILED for result in results.values())


def main() -> int:
    arguments = parse_arguments()
    end = time.monotonic() + arguments.seconds - SECONDS_TO_WIND_UP
    sys.stdout.reconfigure(errors="replace")
    with tempfile.TemporaryDirectory(prefix="gpu-kit-") as folder:
        simulator = arguments.rehearse and arguments.rehearse.resolve()
        machine = Machine(
            simulator, Path(folder), deadline=time.monotonic() + 120, with_ncu=arguments.with_ncu
        )
        try:
            claims, checks = plan(machine, arguments.only)
        except AssertionError as problem:
            print(f"run: {problem}", file=sys.stderr)
            return 2
        if arguments.list:
            print(*(f"{stage(one):17}{one.name}" for one in checks), sep="\n")
            return 0
        out = Path(os.environ.get("OUT") or KIT / "results" / time.strftime("%Y%m%d-%H%M%S")).resolve()
        out.mkdir(parents=True, exist_ok=True)
        return 0 if run_kit(machine, claims, checks, end, out) else 1


sys.exit(main())
