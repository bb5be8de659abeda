"""Lets the library call Python, and brings an exception back out intact."""

from __future__ import annotations

import ctypes
from collections.abc import Callable, Generator
from typing import Any, TypeVar

from ._library import Error

T = TypeVar("T")

_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p)


def _serve(function: Callable[[], object], raised: list[BaseException]) -> Generator[int, None, None]:
    """Each `send` calls the function and answers 0, or 1 once it has raised.

    ctypes prints and drops whatever escapes a callback. A Ctrl-C that comes while the library waits for the
    GPU is raised at the next Python instruction, which in a plain function lies before its `try`. A generator
    resumes inside it.
    """
    try:
        while True:
            try:
                yield 0
            except GeneratorExit:
                return
            function()
    except BaseException as error:
        raised.append(error)
    while True:
        yield 1


class Callbacks:
    """Makes kprof_callbacks for one call into the library, and raises what they raised."""

    def __init__(self) -> None:
        self._raised: list[BaseException] = []
        self._alive: list[Any] = []

    def make(self, function: Callable[[], object]) -> Any:
        """Its `user` must be null."""
        if not callable(function):
            raise TypeError(f"expected something to call, not {type(function).__name__}")
        server = _serve(function, self._raised)
        next(server)
        self._alive.append(_CALLBACK(server.send))
        return self._alive[-1]

    def run(self, action: Callable[[], T]) -> T:
        try:
            result = action()
        except Error:
            if not self._raised:
                raise
        # Outside the handler, so that the library's "aborted" does not become the exception's context.
        if self._raised:
            raise self._raised.pop()
        return result
