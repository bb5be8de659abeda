"""A run held against its baseline."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from ._layout import BOOL, DOUBLE, INDEX, LABEL, TEXT, UINT64, array, enumerator, sized
from ._library import Handle, encode
from ._report import Report, handle_of
from ._table import format_number


@dataclass(frozen=True)
class MetricComparison:
    """One gated metric of one pair. Amounts are in base units: medians, unless the note says otherwise."""

    metric: str
    unit: str
    direction: str
    base: float
    current: float
    base_samples: int
    current_samples: int
    change: float | None  # (current - base) / |base|, unless the baseline is zero.
    allowed: float
    noise: float
    verdict: str
    note: str


@dataclass(frozen=True)
class RecordComparison:
    """A baseline record and its successor. Repeats that did the same work are pooled into one pair."""

    name: str
    current_name: str
    labels: dict[str, str]
    rank: int | None
    detail: str
    base_ids: list[int]
    current_ids: list[int]
    verdict: str
    metrics: list[MetricComparison]


VERDICT = enumerator("kprof_verdict")
METRIC_COMPARISON = sized(
    MetricComparison,
    metric=TEXT,
    unit=TEXT,
    direction=enumerator("kprof_direction"),
    base=DOUBLE,
    current=DOUBLE,
    base_samples=UINT64,
    current_samples=UINT64,
    change=DOUBLE.then(lambda change: None if math.isnan(change) else change),
    allowed=DOUBLE,
    noise=DOUBLE,
    verdict=VERDICT,
    note=TEXT,
)
RECORD_COMPARISON = sized(
    RecordComparison,
    name=TEXT,
    current_name=TEXT,
    labels=array(LABEL).then(dict),
    rank=INDEX,
    detail=TEXT,
    base_ids=array(UINT64),
    current_ids=array(UINT64),
    verdict=VERDICT,
    metrics=array(METRIC_COMPARISON),
)


class Comparison:
    """What `compare` found. It is true if it passed, so a test can assert it."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @property
    def passed(self) -> bool:
        """No regression, nothing missing, and nothing else that the options fail on."""
        return BOOL.get("kprof_comparison_passed", self._handle)

    @property
    def verdict(self) -> str:
        """`unchanged`, `improved`, `inconclusive` or `regressed`."""
        return VERDICT.get("kprof_comparison_verdict", self._handle)

    @property
    def records(self) -> list[RecordComparison]:
        return RECORD_COMPARISON.get_list("kprof_comparison_records", self._handle)

    @property
    def failures(self) -> list[str]:
        """A sentence for each reason why it did not pass."""
        return TEXT.get_list("kprof_comparison_failures", self._handle)

    @property
    def notes(self) -> list[str]:
        """New records, and whatever was left out."""
        return TEXT.get_list("kprof_comparison_notes", self._handle)

    def to_string(self, format: Literal["text", "markdown", "json", "github", "junit"] = "text") -> str:
        return TEXT.take("kprof_comparison_to_string", self._handle, format_number(format))

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        return self.to_string()

    def _repr_markdown_(self) -> str:
        return self.to_string("markdown")


def _assignments(values: Mapping[str, object] | None) -> list[str]:
    return [f"{name}={value}" for name, value in (values or {}).items()]


def compare(
    base: Report,
    current: Report,
    *,
    pair: Mapping[str, str] | None = None,
    tolerance: Mapping[str, str] | None = None,
    floor: Mapping[str, float] | None = None,
    direction: Mapping[str, Literal["lower", "higher", "equal"]] | None = None,
    ignore: str | Sequence[str] | None = None,
    require: str | Sequence[str] | None = None,
    fail_on: Literal["regressed", "inconclusive"] | None = None,
    allow_different: str | Sequence[str] | None = None,
) -> Comparison:
    """Takes the options of `kprof compare`: `tolerance={"kernel_time": "5%"}`, `pair={"old": "new"}`.

    Raises Error if nothing could be compared, or if the GPUs, the modes or the cache policies differ.
    """
    options = Handle("kprof_compare_options")
    for old, new in (pair or {}).items():
        options.call("pair", encode(old), encode(new))
    options.set(
        tolerance=_assignments(tolerance),
        floor=_assignments(floor),
        direction=_assignments(direction),
        ignore=ignore,
        require=require,
        fail_on=fail_on,
        allow_different=allow_different,
    )
    return Comparison(
        Handle("kprof_comparison", "kprof_compare", handle_of(base), handle_of(current), options)
    )
