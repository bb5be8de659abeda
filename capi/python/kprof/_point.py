"""The axes of a sweep, and its points."""

from __future__ import annotations

import ctypes
import numbers
from collections.abc import Iterable, Mapping
from typing import Any, Union

from ._layout import BOOL, DOUBLE, INT32, INT64, TEXT, Layout
from ._library import Handle, encode

AxisValue = Union[int, float, str, bool]

# In the order of kprof_axis_type.
_READERS: tuple[tuple[str, Layout[Any]], ...] = (
    ("integer", INT64),
    ("number", DOUBLE),
    ("text", TEXT),
    ("boolean", BOOL),
)


def read_point(point: int) -> dict[str, AxisValue]:
    """Takes the address of a kprof_point."""
    values = {}
    for axis in TEXT.get_list("kprof_point_axes", point):
        kind, layout = _READERS[INT32.get("kprof_point_type", point, encode(axis))]
        values[axis] = layout.get(f"kprof_point_{kind}", point, encode(axis))
    return values


POINT = Layout(ctypes.c_void_p, read_point)


def _as_stored(values: list[Any]) -> tuple[str, Any, list[Any]]:
    """The kind of axis that holds these values, its C type, and the values as it holds them."""
    if all(isinstance(value, bool) for value in values):
        return "booleans", ctypes.c_bool, values
    if all(isinstance(value, numbers.Integral) and abs(int(value)) < 2**62 for value in values):
        return "integers", ctypes.c_int64, [int(value) for value in values]
    if all(isinstance(value, numbers.Real) for value in values):
        # NumPy's float32 prints as 0.1, but widens to 0.10000000149011612.
        written = [str(value) if hasattr(value, "dtype") else value for value in values]
        return "numbers", ctypes.c_double, [float(value) for value in written]
    return "texts", ctypes.c_char_p, [str(value) for value in values]


class Axes:
    """A kprof_axes. It holds a dtype or a tuple as its text, but callbacks get the value itself."""

    def __init__(self, axes: Mapping[str, Iterable[Any]]) -> None:
        self.handle = Handle("kprof_axes")
        self._originals: dict[str, dict[AxisValue, Any]] = {}
        for axis, given in axes.items():
            if isinstance(given, str) or not isinstance(given, Iterable):
                raise TypeError(f"the axis {axis!r} needs a list of values, not {given!r}")
            values = list(given)
            kind, ctype, stored = _as_stored(values)
            cells = [encode(text) for text in stored] if kind == "texts" else stored
            self.handle.call(f"add_{kind}", encode(axis), (ctype * len(cells))(*cells), len(cells))
            self._originals[axis] = dict(zip(stored, values))

    def values_at(self, point: int) -> dict[str, Any]:
        return {axis: self._originals[axis][value] for axis, value in read_point(point).items()}
