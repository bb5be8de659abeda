"""Ranges, as context managers and decorators."""

from __future__ import annotations

import ctypes
import functools
import inspect
from collections.abc import Callable
from typing import Any, TypeVar, cast

from ._layout import LABEL
from ._library import encode, library

Function = TypeVar("Function", bound=Callable[..., Any])

_begin = library.kprof_range_begin_with_labels
_begin.argtypes = [ctypes.c_char_p, ctypes.c_void_p, ctypes.c_size_t]
_begin.restype = ctypes.c_void_p
_end = library.kprof_range_end
_end.argtypes = [ctypes.c_void_p]
_end.restype = None


class Range:
    """Measures the GPU work launched inside a `with` block, or by each call of a decorated function.

    Keywords label it: `kprof.range("gemm", n=4096)`. With no session it does nothing.
    """

    __slots__ = ("_arguments", "_open")

    def __init__(self, name: str, /, **labels: object) -> None:
        pairs = [(encode(key), encode(str(value))) for key, value in labels.items()]
        self._arguments = (encode(name), (LABEL.ctype * len(pairs))(*pairs) if pairs else None, len(pairs))
        self._open: list[int | None] = []

    def __enter__(self) -> None:
        self._open.append(_begin(*self._arguments))

    def __exit__(self, *exception: object) -> None:
        _end(self._open.pop())

    def __call__(self, function: Function) -> Function:
        deferred = (inspect.isgeneratorfunction, inspect.iscoroutinefunction, inspect.isasyncgenfunction)
        if any(test(function) for test in deferred):
            raise TypeError(
                f"{function!r} returns before it does its work, so a range around the call would be empty. "
                "Put `with kprof.range(...)` inside it."
            )

        @functools.wraps(function)
        def inside_range(*args: Any, **kwargs: Any) -> Any:
            token = _begin(*self._arguments)
            try:
                return function(*args, **kwargs)
            finally:
                _end(token)

        return cast(Function, inside_range)
