"""Describes how the C API lays values out, and reads them into Python's."""

from __future__ import annotations

import ctypes
from collections.abc import Callable
from typing import Any, Generic, TypeVar

from ._library import call, decode, free, static_text

T = TypeVar("T")
U = TypeVar("U")


class Layout(Generic[T]):
    """A C type, and how to copy one into a Python value that needs the C one no longer."""

    def __init__(self, ctype: Any, read: Callable[[Any], T]) -> None:
        self.ctype = ctype
        self.read = read

    def then(self, convert: Callable[[T], U]) -> Layout[U]:
        return Layout(self.ctype, lambda raw: convert(self.read(raw)))

    def new(self, *fields: Any) -> Any:
        """For a `sized` layout: a pointer to a new struct with these C values."""
        body = self.ctype._type_
        return ctypes.pointer(body(ctypes.sizeof(body), *fields))

    def get(self, function: str, *arguments: Any) -> T:
        """The answer that a function gives through its last argument."""
        answer = (self.ctype * 1)()
        call(function, *arguments, answer)
        return self.read(answer[0])

    def get_optional(self, function: str, *arguments: Any) -> T | None:
        answer = (self.ctype * 1)()
        return self.read(answer[0]) if call(function, *arguments, answer) else None

    def get_list(self, function: str, *arguments: Any) -> list[T]:
        """The list that a function lends through its last two arguments."""
        return self._read_list(ctypes.POINTER(self.ctype)(), function, arguments)

    def take_list(self, function: str, *arguments: Any) -> list[T]:
        """As `get_list`, for a list that goes to kprof_free."""
        items = ctypes.POINTER(self.ctype)()
        try:
            return self._read_list(items, function, arguments)
        finally:
            free(items)

    def take(self, function: str, *arguments: Any) -> T:
        """As `get`, for a pointer that goes to kprof_free."""
        answer = (self.ctype * 1)()
        try:
            call(function, *arguments, answer)
            return self.read(answer[0])
        finally:
            free(ctypes.c_void_p.from_buffer(answer))

    def _read_list(self, items: Any, function: str, arguments: tuple[Any, ...]) -> list[T]:
        count = ctypes.c_size_t()
        call(function, *arguments, ctypes.byref(items), ctypes.byref(count))
        return [self.read(items[i]) for i in range(count.value)]


def _structure(fields: dict[str, Any]) -> Any:
    return type("Structure", (ctypes.Structure,), {"_fields_": list(fields.items())})


def struct(make: Callable[..., T], /, **fields: Layout[Any]) -> Layout[T]:
    """A struct of these fields, which `make` takes in order."""
    ctype = _structure({name: field.ctype for name, field in fields.items()})
    return Layout(
        ctype, lambda raw: make(*(field.read(getattr(raw, name)) for name, field in fields.items()))
    )


def sized(make: Callable[..., T], /, **fields: Layout[Any]) -> Layout[T]:
    """A pointer to a struct that has its `size` before these fields.

    The struct of an older library may end early. A field that it lacks is not read, and `make` gets None.
    """
    body = _structure({"size": SIZE.ctype} | {name: field.ctype for name, field in fields.items()})
    ends = {name: getattr(body, name).offset + getattr(body, name).size for name in fields}

    def read(pointer: Any) -> T:
        raw = pointer.contents
        size = raw.size
        return make(*(fields[n].read(getattr(raw, n)) if end <= size else None for n, end in ends.items()))

    return Layout(ctypes.POINTER(body), read)


def nullable(pointer: Layout[T]) -> Layout[T | None]:
    return Layout(pointer.ctype, lambda raw: pointer.read(raw) if raw else None)


def array(item: Layout[T]) -> Layout[list[T]]:
    """Two fields of a struct: a pointer and a count."""
    ctype = _structure({"items": ctypes.POINTER(item.ctype), "count": ctypes.c_size_t})
    return Layout(ctype, lambda raw: [item.read(raw.items[i]) for i in range(raw.count)])


def enumerator(enumeration: str) -> Layout[str]:
    """An enumerator, by its name."""
    return INT32.then(lambda number: str(static_text(f"{enumeration}_to_string", number)))


def as_tuple(*values: Any) -> Any:
    return values


BOOL = Layout(ctypes.c_bool, bool)
INT32 = Layout(ctypes.c_int32, int)
INT64 = Layout(ctypes.c_int64, int)
UINT32 = Layout(ctypes.c_uint32, int)
UINT64 = Layout(ctypes.c_uint64, int)
SIZE = Layout(ctypes.c_size_t, int)
DOUBLE = Layout(ctypes.c_double, float)
TEXT = Layout(ctypes.c_char_p, decode)
INDEX = INT32.then(lambda index: index if index >= 0 else None)
DIM3: Layout[tuple[int, int, int]] = struct(as_tuple, x=UINT32, y=UINT32, z=UINT32)
LABEL: Layout[tuple[str, str]] = struct(as_tuple, key=TEXT, value=TEXT)
VALUE: Layout[tuple[str, float]] = struct(as_tuple, name=TEXT, value=DOUBLE)
