"""Whether kprof can measure here."""

from __future__ import annotations

import ctypes
from dataclasses import dataclass

from . import _cupti
from ._callback import Callbacks
from ._layout import BOOL, INDEX, TEXT, enumerator, nullable, sized
from ._report import DIAGNOSTIC, Diagnostic


@dataclass(frozen=True)
class Checkup:
    name: str
    device: int | None  # For a check of one GPU.
    health: str  # `ok`, `warning`, `failed` or `skipped`.
    detail: str
    trouble: Diagnostic | None  # The cause and the fix of a warning or a failure.


CHECKUP = sized(
    Checkup,
    name=TEXT,
    device=INDEX,
    health=enumerator("kprof_health"),
    detail=TEXT,
    trouble=nullable(DIAGNOSTIC),
)


def doctor() -> list[Checkup]:
    """The checks of `kprof doctor`, in this process and with its CUPTI. It initialises CUDA."""
    _cupti.prefer_pytorch()
    heard: list[Checkup] = []
    callbacks = Callbacks()
    observer = callbacks.make_observer(
        lambda address: heard.append(CHECKUP.read(ctypes.cast(address, CHECKUP.ctype)))
    )
    callbacks.run(lambda: BOOL.get("kprof_doctor", observer, None))
    return [checkup for checkup in heard if checkup.health != "running"]
