"""Loads libkprof and calls it."""

from __future__ import annotations

import ctypes
import os
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any


class Error(Exception):
    """Everything that kprof refuses. The message says what failed, why, and what to do."""

    __module__ = "kprof"  # As tracebacks and pickles name it.


def _find_library() -> Path:
    # An editable install has two folders: one with the modules, and one with what was built.
    folders = list(sys.modules["kprof"].__path__)
    found = sorted(path for folder in folders for path in Path(folder, "lib").glob("libkprof.so.*"))
    if not found:
        raise ImportError(
            f"{folders[0]} has no lib/libkprof.so. Install kprof with pip, "
            "or put the `python` folder of a build on PYTHONPATH."
        )
    return found[0]  # The shortest name, which is the soname.


def _load(path: Path) -> ctypes.CDLL:
    # One kprof per process: if an extension has brought this version already, its copy is the one.
    try:
        return ctypes.CDLL(path.name, mode=os.RTLD_NOLOAD)
    except OSError:
        return ctypes.CDLL(str(path))


_path = _find_library()
PREFIX = _path.parent.parent

# A CDLL releases the interpreter's lock during each call, so waiting for the GPU holds up no other thread.
library = _load(_path)

_SUCCESS = 0
_NO_MEMORY = -4


def encode(text: str) -> bytes:
    if not isinstance(text, str):
        raise TypeError(f"expected a str, not {type(text).__name__}")
    if "\0" in text:
        raise ValueError(f"{text!r} holds a null character")
    return text.encode(errors="surrogateescape")


def decode(text: bytes) -> str:
    return text.decode(errors="surrogateescape")


def static_text(function: str, *arguments: int) -> str | None:
    """Calls a function that returns a `const char*`."""
    pointer = getattr(library, function)
    pointer.restype = ctypes.c_char_p
    text = pointer(*arguments)
    return None if text is None else decode(text)


def call(function: str, *arguments: Any) -> bool:
    """Calls a function that returns a kprof_result, and tells whether its answer was there.

    An `int` is passed as C's `int`, so any other number must come as a ctypes object.
    """
    result = getattr(library, function)(*(encode(a) if isinstance(a, str) else a for a in arguments))
    if result < 0:
        raise (MemoryError if result == _NO_MEMORY else Error)(static_text("kprof_last_error"))
    return bool(result == _SUCCESS)


class Handle(ctypes.c_void_p):
    """Owns a C handle of one kind, such as `kprof_report`, and calls its functions."""

    def __init__(self, kind: str, maker: str = "", *arguments: Any) -> None:
        """Takes the handle that `maker` gives through its last argument; by default, `<kind>_create`."""
        super().__init__()
        self._kind = kind
        self._destroy = getattr(library, f"{kind}_destroy")
        call(maker or f"{kind}_create", *arguments, ctypes.byref(self))

    def __del__(self) -> None:
        self._destroy(self)

    def call(self, method: str, *arguments: Any) -> bool:
        return call(f"{self._kind}_{method}", self, *arguments)

    def set(self, **options: object) -> None:
        """Passes options as text, for the library to check. None is skipped; a list is a call each."""
        for option, given in options.items():
            for value in given if isinstance(given, (list, tuple, set, frozenset, range)) else [given]:
                if value is not None:
                    self.call(
                        "set", option, os.fspath(value) if isinstance(value, os.PathLike) else str(value)
                    )

    def label(self, labels: Mapping[str, object] | None) -> None:
        for key, value in (labels or {}).items():
            self.call("label", encode(key), str(value))
