"""Named, typed columns of one length."""

from __future__ import annotations

import ctypes
import math
from collections.abc import Sequence
from typing import Any, Literal

from ._layout import DOUBLE, INT32, INT64, SIZE, TEXT, Layout
from ._library import Handle, encode

TableFormat = Literal["text", "table", "markdown", "csv", "json"]

_COLUMN_TYPES = ("integer", "number", "text")


def format_number(name: str) -> int:
    return INT32.get("kprof_parse_format", encode(name))


def format_options(columns: str | Sequence[str] | None, sort: str | None) -> Handle:
    options = Handle("kprof_format_options")
    options.set(columns=columns, sort=sort)
    return options


class Table:
    """Whatever a record or a report has many of, such as source lines. It is immutable."""

    __iter__ = None  # Or Python would try table[0], table[1], ...

    def __init__(self, handle: Handle) -> None:
        if not isinstance(handle, Handle):
            raise TypeError("a Table comes from Record.table(name) or Report.table(name)")
        self._handle = handle

    @property
    def name(self) -> str:
        return TEXT.get("kprof_table_name", self._handle)

    @property
    def columns(self) -> list[str]:
        return TEXT.get_list("kprof_table_columns", self._handle)

    def type(self, column: str) -> str:
        """`integer`, `number` or `text`."""
        return _COLUMN_TYPES[INT32.get("kprof_table_type", self._handle, encode(column))]

    def __getitem__(self, column: str) -> list[Any]:
        """A column's cells. A number that was not measured is None."""
        kind = self.type(column)
        if kind == "integer":
            return INT64.get_list("kprof_table_integers", self._handle, encode(column))
        if kind == "text":
            return TEXT.get_list("kprof_table_texts", self._handle, encode(column))
        numbers = DOUBLE.get_list("kprof_table_numbers", self._handle, encode(column))
        return [None if math.isnan(number) else number for number in numbers]

    def __contains__(self, column: str) -> bool:
        return column in self.columns

    def __len__(self) -> int:
        """The number of rows."""
        return SIZE.get("kprof_table_rows", self._handle)

    def to_dicts(self) -> list[dict[str, Any]]:
        """A dictionary for each row, for `pandas.DataFrame`."""
        names = self.columns
        return [dict(zip(names, row)) for row in zip(*(self[name] for name in names))]

    def to_string(
        self,
        format: TableFormat = "text",
        *,
        columns: str | Sequence[str] | None = None,
        sort: str | None = None,
    ) -> str:
        """`sort` is a column, the largest first, which may end in `:asc` or `:desc`."""
        number = format_number(format)
        if columns is None and sort is None:
            return TEXT.take("kprof_table_to_string", self._handle, number)
        return TEXT.take("kprof_table_to_string_with", self._handle, number, format_options(columns, sort))

    def __str__(self) -> str:
        return self.to_string()

    def __repr__(self) -> str:
        return f"<kprof.Table {self.name!r}: {len(self)} rows of {', '.join(self.columns)}>"


TABLE = Layout(ctypes.c_void_p, lambda lent: Table(Handle("kprof_table", "kprof_table_copy", lent)))
