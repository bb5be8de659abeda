"""One run's per-kernel counters on another's timeline."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from ._layout import INT32, UINT64, array, sized
from ._library import Error, static_text
from ._record import RECORD, Record
from ._report import REPORT, Report, handle_of


@dataclass(frozen=True)
class Unpaired:
    """A launch with no partner in the other report."""

    record: Record
    reason: str
    explanation: str


@dataclass(frozen=True)
class Annotation:
    report: Report  # The timeline, with counters and their findings on its launches.
    paired: int
    borrowed: int
    unpaired_timeline: list[Unpaired]
    unpaired_kernels: list[Unpaired]


def _unpaired(record: Record, reason: int) -> Unpaired:
    name, explanation = (
        str(static_text(f"kprof_mismatch_{form}", reason)) for form in ("to_string", "explain")
    )
    return Unpaired(record, name, explanation)


UNPAIRED = sized(_unpaired, record=RECORD, reason=INT32)
ANNOTATION = sized(
    Annotation,
    report=REPORT,
    paired=UINT64,
    borrowed=UINT64,
    unpaired_timeline=array(UNPAIRED),
    unpaired_kernels=array(UNPAIRED),
)

_PAIR_BY = ["key", "config"]


def annotate(timeline: Report, kernels: Report, by: Literal["key", "config"] = "key") -> Annotation:
    """Pairs launches by key. By `config`, one profiled launch stands for all that are like it.

    If the second report is of `source` mode, the first gets its lines, and findings that name their place.
    """
    if by not in _PAIR_BY:
        raise Error(f"by cannot be {by!r}; it takes one of: {', '.join(_PAIR_BY)}")
    return ANNOTATION.take("kprof_annotate", handle_of(timeline), handle_of(kernels), _PAIR_BY.index(by))
