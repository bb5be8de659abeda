"""The short page that a run ends with, to be pasted into a bug report."""

from __future__ import annotations

import collections
import os
import platform
import re
import textwrap
from pathlib import Path

import doctor
from check import BLOCKED, FAILED, NOT_RUN, OUT_OF_TIME, Result
from claims import Claim, verdict
from machine import KIT, Machine
from results import results_of

WIDTH = 110
MOST_FAILURES_EXPLAINED = 6
LONGEST_REASON = 200


def heading(machine: Machine) -> list[str]:
    """kprof's version, the GPU, the driver, CUPTI, and whatever `kprof doctor` objects to."""

    def details(name):
        return "; ".join(one["detail"] or one["health"] for one in machine.checkups if one["name"] == name)

    lines = [
        f"{(KIT / 'version.txt').read_text().strip()}; Linux {platform.release()} on {platform.machine()}",
        f"GPU: {details('context')}",
        f"Driver: {_driver_release(machine)}{details('driver')}",
        f"CUPTI: {details('cupti')}",
        *(f"kprof doctor, {trouble}" for trouble in doctor.troubles(machine.checkups)),
    ]
    if doctor.withholds_counters(machine):
        lines.append(f"This machine gives no counters, so the checks that need them are `{BLOCKED}`.")
    return [wrapped for line in lines for wrapped in _wrap(line)]


def main_job(claims: list[Claim], results: dict[str, Result]) -> str:
    own = [result for claim in claims if claim.main for result in results_of(claim, results).values()]
    seconds = max(result.ended_after for result in own)
    when = f", after {seconds:.0f} s" if seconds else ""
    return f"The main job: {verdict([result.outcome for result in own])}{when}"


def body(claims: list[Claim], results: dict[str, Result]) -> list[str]:
    """The verdict of each claim that a check was selected for, why checks failed, and the figures."""
    by_verdict = collections.defaultdict(list)
    for claim in claims:
        if any(name in results for name in claim.checks):
            own = list(results_of(claim, results).values())
            word = verdict([result.outcome for result in own])
            by_verdict[word].append(claim.id + (_why_open(own) if word == "open" else ""))
    lines = []
    for word in sorted(by_verdict, key=lambda word: (word != FAILED, word)):
        lines += _wrap(f"{word} ({len(by_verdict[word])}): {', '.join(by_verdict[word])}")

    failures = [(name, result) for name, result in results.items() if result.outcome == FAILED]
    if failures:
        lines += ["", "Failed checks:"]
    for name, result in failures[:MOST_FAILURES_EXPLAINED]:
        lines += _wrap(f"- {name}: {textwrap.shorten(result.notes[0], LONGEST_REASON)}")
    if len(failures) > MOST_FAILURES_EXPLAINED:
        lines.append(f"- {len(failures) - MOST_FAILURES_EXPLAINED} more, which verdicts.txt lists")

    figures = [figure for result in results.values() for figure in result.figures]
    if figures:
        lines += ["", "Figures:", *(line for figure in figures for line in _wrap(f"- {figure}"))]
    return lines


def _why_open(results: list[Result]) -> str:
    if any(result.outcome == OUT_OF_TIME for result in results):
        return ""
    return f" ({next(result.notes[0] for result in results if result.outcome == NOT_RUN)})"


def _driver_release(machine: Machine) -> str:
    try:
        release = re.search(r" (\d+\.\d+(\.\d+)?) ", Path("/proc/driver/nvidia/version").read_text())
    except OSError:  # as under WSL
        return ""
    return f"{release[1]}, " if release and not machine.simulator else ""


def _wrap(line: str) -> list[str]:
    # The page is meant to be published, so it leaves out the name of the user's home folder.
    line = line.replace(f" {os.path.expanduser('~')}/", " ~/")
    return textwrap.wrap(
        line, WIDTH, subsequent_indent="    ", break_long_words=False, break_on_hyphens=False
    )
