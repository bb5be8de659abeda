"""Two reports, or two records, side by side."""

from __future__ import annotations

import ctypes
from collections.abc import Mapping, Sequence
from typing import Literal, overload

from ._layout import BOOL, DOUBLE, TEXT, Layout
from ._library import Handle, encode
from ._record import FINDING, RECORD, Finding, Record
from ._report import Report, framed_page, handle_of
from ._table import TABLE, Table, format_number

DiffFormat = Literal["text", "table", "details", "markdown", "html", "csv", "json"]


class DiffPair:
    """A range or a launch before and after a change."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @property
    def name(self) -> str:
        """As a table prints it, or `old -> new` if the two have different names."""
        return TEXT.get("kprof_diff_pair_name", self._handle)

    @property
    def explanation(self) -> str:
        """How the time changed, and why: `1.4x faster: bank conflicts 65M to 0`."""
        return TEXT.get("kprof_diff_pair_explanation", self._handle)

    @property
    def speedup(self) -> float | None:
        """The time before over the time after, however small the change. None unless both were timed."""
        return DOUBLE.get_optional("kprof_diff_pair_speedup", self._handle)

    @property
    def time_changed(self) -> bool:
        """Whether the times lie further apart than noise would put them."""
        return BOOL.get("kprof_diff_pair_time_changed", self._handle)

    @property
    def before(self) -> Record:
        """The earlier record. Of repeats, it is the one with the median time."""
        return RECORD.get("kprof_diff_pair_before", self._handle)

    @property
    def after(self) -> Record:
        return RECORD.get("kprof_diff_pair_after", self._handle)

    @property
    def launch_changes(self) -> list[str]:
        """A line for each change of the kernel, the grid, the block or the number of launches."""
        return TEXT.get_list("kprof_diff_pair_launch_changes", self._handle)

    @property
    def findings_gained(self) -> list[Finding]:
        return FINDING.get_list("kprof_diff_pair_findings_gained", self._handle)

    @property
    def findings_lost(self) -> list[Finding]:
        return FINDING.get_list("kprof_diff_pair_findings_lost", self._handle)

    def table(self, name: str) -> Table:
        """The table `values`, or if both records have source lines, `lines`."""
        return TABLE.get("kprof_diff_pair_table", self._handle, encode(name))

    @property
    def tables(self) -> list[Table]:
        return TABLE.get_list("kprof_diff_pair_tables", self._handle)

    def __repr__(self) -> str:
        return f"<kprof.DiffPair {self.name}: {self.explanation}>"


DIFF_PAIR = Layout(
    ctypes.c_void_p, lambda lent: DiffPair(Handle("kprof_diff_pair", "kprof_diff_pair_copy", lent))
)


class Diff:
    """What `diff` found. It prints as text, and shows as a page in a notebook."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @property
    def summary(self) -> str:
        """With one pair, its explanation. With more, how many of them are faster and slower."""
        return TEXT.get("kprof_diff_summary", self._handle)

    @property
    def pairs(self) -> list[DiffPair]:
        """The pair that gained or lost the most time comes first."""
        return DIFF_PAIR.get_list("kprof_diff_pairs", self._handle)

    @property
    def added(self) -> list[Record]:
        """The records that only the later report has."""
        return RECORD.get_list("kprof_diff_added", self._handle)

    @property
    def removed(self) -> list[Record]:
        """The records that only the earlier report has."""
        return RECORD.get_list("kprof_diff_removed", self._handle)

    @property
    def notes(self) -> list[str]:
        """What to bear in mind, such as that the GPUs differ."""
        return TEXT.get_list("kprof_diff_notes", self._handle)

    def to_string(self, format: DiffFormat = "text") -> str:
        return TEXT.take("kprof_diff_to_string", self._handle, format_number(format))

    def __str__(self) -> str:
        return self.to_string()

    def __repr__(self) -> str:
        return self.to_string("table")

    def _repr_html_(self) -> str:
        return framed_page(self.to_string("html"))


@overload
def diff(
    before: Report,
    after: Report,
    /,
    *,
    pair: Mapping[str, str] | None = None,
    only: str | Sequence[str] | None = None,
) -> Diff: ...
@overload
def diff(before: Record, after: Record, /) -> Diff: ...
@overload
def diff(report: Report, before: str, after: str, /) -> Diff: ...
def diff(
    *what: Report | Record | str,
    pair: Mapping[str, str] | None = None,
    only: str | Sequence[str] | None = None,
) -> Diff:
    """Sets two reports, two records, or two named records of one report side by side.

    For two reports, `pair={"old": "new"}` follows a new name, and `only` keeps the records with these names.
    """
    first, second, third = (*what, None, None, None)[:3]
    if len(what) == 2 and isinstance(first, Report) and isinstance(second, Report):
        options = Handle("kprof_diff_options")
        for old, new in (pair or {}).items():
            options.call("pair", encode(old), encode(new))
        options.set(only=only)
        return Diff(Handle("kprof_diff", "kprof_report_diff", handle_of(first), handle_of(second), options))
    if pair is not None or only is not None:
        raise TypeError("`pair` and `only` apply only to a diff of two reports")
    if len(what) == 2 and isinstance(first, Record) and isinstance(second, Record):
        return Diff(Handle("kprof_diff", "kprof_record_diff", first._handle, second._handle))
    if len(what) == 3 and isinstance(first, Report) and isinstance(second, str) and isinstance(third, str):
        return Diff(Handle("kprof_diff", "kprof_report_diff_named", handle_of(first), second, third))
    given = ", ".join(type(each).__name__ for each in what)
    raise TypeError(f"diff takes two Reports, two Records, or a Report and two names, not ({given})")
