"""The outcome of a sweep."""

from __future__ import annotations

import ctypes
from collections.abc import Iterator
from typing import Any, Literal

from ._layout import TEXT, Layout
from ._library import Handle
from ._record import RECORD, Record
from ._table import format_number


class Sweep:
    """A record for each point of a sweep, ranked by `kernel_time`. It is immutable."""

    def __init__(self, handle: Handle) -> None:
        self._handle = handle

    @property
    def name(self) -> str:
        return TEXT.get("kprof_sweep_name", self._handle)

    @property
    def records(self) -> list[Record]:
        """The fastest first, and those without a time last. `record.point` says which point each is."""
        return RECORD.get_list("kprof_sweep_records", self._handle)

    @property
    def best(self) -> Record:
        """Raises Error, with the reason, if no point has a time."""
        return RECORD.get("kprof_sweep_best", self._handle)

    @property
    def ties(self) -> list[Record]:
        """The other points whose times are within noise of the best's."""
        return RECORD.get_list("kprof_sweep_ties", self._handle)

    def to_dicts(self, *metrics: str) -> list[dict[str, Any]]:
        """A row for each point, for `pandas.DataFrame`."""
        return [record.to_dict(*metrics) for record in self.records]

    def to_string(self, format: Literal["text", "markdown"] = "text") -> str:
        return TEXT.take("kprof_sweep_to_string", self._handle, format_number(format))

    def __iter__(self) -> Iterator[Record]:
        return iter(self.records)

    def __len__(self) -> int:
        return len(self.records)

    def __str__(self) -> str:
        return self.to_string()

    def __repr__(self) -> str:
        return f"<kprof.Sweep {self.name!r}: {len(self)} points>"

    def _repr_markdown_(self) -> str:
        return self.to_string("markdown")


SWEEP = Layout(ctypes.c_void_p, lambda lent: Sweep(Handle("kprof_sweep", "kprof_sweep_copy", lent)))
