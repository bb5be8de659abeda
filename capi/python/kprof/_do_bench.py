"""A stand-in for `triton.testing.do_bench`."""

from __future__ import annotations

import contextlib
import functools
import os
import statistics
from collections.abc import Callable, Iterable, Sequence
from typing import Any, Literal

from ._session import Session, running_session

_FIND_CUPTI = ("KPROF_CUPTI_LIBRARY", "KPROF_SIM_")
_SUMMARIES: dict[str, Callable[[list[float]], float | list[float]]] = {
    "min": min,
    "max": max,
    "mean": statistics.fmean,
    "median": statistics.median,
    "all": list,
}


def _quantile(times: list[float], share: float) -> float:
    ordered = sorted(times)
    below, beyond = divmod(share * (len(ordered) - 1), 1)
    neighbours = ordered[int(below) : int(below) + 2]
    return neighbours[0] + beyond * (neighbours[-1] - neighbours[0])


def _session_for_timing() -> contextlib.AbstractContextManager[Session]:
    if running := running_session():
        return contextlib.nullcontext(running)
    # The variables of `kprof run` are meant for the program's own work: its filters, output and the rest.
    names = [name for name in os.environ if name.startswith("KPROF_") and not name.startswith(_FIND_CUPTI)]
    hidden = {name: os.environ.pop(name) for name in names}
    try:
        return Session(mode="timeline", sample_interval="0")
    finally:
        os.environ.update(hidden)


def do_bench(
    fn: Callable[[], object],
    warmup: float = 25,
    rep: float = 100,
    grad_to_none: Iterable[Any] | None = None,
    quantiles: Sequence[float] | None = None,
    return_mode: Literal["min", "max", "mean", "median", "all"] = "mean",
) -> float | list[float]:
    """The time of the kernels that `fn` launches, in milliseconds, each run with a cold L2.

    It warms up for `warmup` milliseconds and then times for `rep`. With `quantiles` it gives those, and
    otherwise what `return_mode` names. Before every run, the tensors in `grad_to_none` lose their `grad`.
    """
    if return_mode not in _SUMMARIES:
        raise ValueError(f"return_mode is {return_mode!r}; it takes {', '.join(_SUMMARIES)}")
    if not all(0 <= share <= 1 for share in quantiles or ()):
        raise ValueError(f"quantiles lie between 0 and 1, and {quantiles} do not")
    tensors = list(grad_to_none if grad_to_none is not None else ())

    def drop_gradients() -> None:
        for tensor in tensors:
            tensor.grad = None

    with _session_for_timing() as session:
        measure = functools.partial(session.measure, repeats=1, setup=drop_gradients, use_filter=False)
        measure("do_bench warm-up", fn, time_limit=warmup / 1000)
        timed = measure("do_bench", fn, warmup=0, time_limit=rep / 1000)
    times = [nanoseconds / 1e6 for nanoseconds in timed.stats("kernel_time").samples]
    if quantiles is None:
        return _SUMMARIES[return_mode](times)
    chosen = [_quantile(times, share) for share in quantiles]
    return chosen[0] if len(chosen) == 1 else chosen
