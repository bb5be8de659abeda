"""Which launches and ranges to measure."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

from ._library import Handle


class KernelFilter:
    """Picks launches. In order: `skip_before_match`, the conditions (all must hold), `skip`, `count`.

    A pattern is a whole name, or `regex:E`. A list widens its condition.
    """

    def __init__(
        self,
        *names: str,
        regex: str | Sequence[str] | None = None,
        exclude: str | Sequence[str] | None = None,
        name_base: Literal["function", "demangled", "mangled"] | None = None,
        invocations: int | str | None = None,
        device: int | Sequence[int] | None = None,
        stream: int | Sequence[int] | None = None,
        inside: str | Sequence[str] | None = None,
        nvtx_include: str | Sequence[str] | None = None,
        nvtx_exclude: str | Sequence[str] | None = None,
        min_grid_size: int | None = None,
        graphs: bool | None = None,
        skip_before_match: int | None = None,
        skip: int | None = None,
        count: int | None = None,
        count_per: Literal["session", "device", "config"] | None = None,
    ) -> None:
        self._handle = Handle("kprof_kernel_filter")
        self._handle.set(
            name=names,
            regex=regex,
            exclude=exclude,
            name_base=name_base,
            invocations=invocations,
            device=device,
            stream=stream,
            inside=inside,
            nvtx_include=nvtx_include,
            nvtx_exclude=nvtx_exclude,
            min_grid_size=min_grid_size,
            graphs=graphs,
            skip_before_match=skip_before_match,
            skip=skip,
            count=count,
            count_per=count_per,
        )


class RangeFilter:
    """Picks ranges by name or path. `skip` and `count` count the entries of each outermost match."""

    def __init__(
        self,
        *names: str,
        exclude: str | Sequence[str] | None = None,
        skip: int | None = None,
        count: int | None = None,
    ) -> None:
        self._handle = Handle("kprof_range_filter")
        self._handle.set(name=names, exclude=exclude, skip=skip, count=count)
