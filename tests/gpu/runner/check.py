"""A check, and how it can end."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field

from machine import Machine, Process

PASSED = "passed"
ANSWERED = "answered"  # an experiment, which has no right result
FAILED = "FAILED"
OUT_OF_TIME = "OUT OF TIME"
NOT_RUN = "not run"
BLOCKED = "blocked"  # the machine withholds its counters, so the check could not show anything
# On the simulator, which never gives PASSED or ANSWERED:
REHEARSED = "rehearsed"
NEEDS_HARDWARE = "needs hardware"
VIOLATION = "simulator violation"


@dataclass
class Result:
    outcome: str
    notes: list[str] = field(default_factory=list)  # if it failed or was not run, the reason comes first
    figures: list[str] = field(default_factory=list)  # measurements that belong on the page
    ended_after: float = 0  # seconds from the start of the run


@dataclass
class Check:
    name: str
    group: str
    run: Callable[[Machine], Result]
    seconds: float = 30
    main: bool = False  # whether it settles the main job, and so runs first


def require(condition, problem: str) -> None:
    """Fails the check. Unlike `assert`, it holds under python -O."""
    if not condition:
        raise AssertionError(problem)


def succeeded(process: Process, what: str) -> Process:
    last_words = (process.stderr.strip() or process.stdout.strip()).splitlines()[-1:]
    require(process.status == 0, ": ".join([f"{what} {process.ending}", *last_words]))
    return process
