"""Sessions."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from typing import Literal

from . import _cupti
from ._callback import Callbacks
from ._filter import KernelFilter, RangeFilter
from ._library import Handle, encode, function
from ._metric_set import MetricSet
from ._record import Record
from ._report import Report, make_report


class Session:
    """Measures from its construction until `stop()`, or the end of its `with` block. One at a time.

    A mistake in the options raises Error, here or from `report()`. Trouble in the environment is a diagnostic
    in the report, unless `require_counters` is set. `KPROF_*` variables fill in all but the mode.
    """

    def __init__(
        self,
        *,
        mode: Literal["ranges", "kernels", "timeline", "source"] | None = None,
        metrics: str | Sequence[str] | MetricSet | None = None,
        filter: str | KernelFilter | None = None,
        ranges: str | RangeFilter | None = None,
        replay: Literal["none", "loop", "application"] | None = None,
        replay_state: str | os.PathLike[str] | None = None,
        device: int | None = None,
        output: str | os.PathLike[str] | None = None,
        from_start: bool | None = None,
        require_counters: bool | None = None,
        read_each_range: bool | None = None,
        sample_interval: str | None = None,
        nvtx: bool | None = None,
        emit_nvtx: bool | None = None,
        graph_nodes: bool | None = None,
        api_calls: bool | None = None,
        instruction_counts: bool | None = None,
        labels: Mapping[str, object] | None = None,
    ) -> None:
        options = Handle("kprof_options")
        options.set(
            mode=mode,
            replay=replay,
            replay_state=replay_state,
            device=device,
            output=output,
            from_start=from_start,
            require_counters=require_counters,
            read_each_range=read_each_range,
            sample_interval=sample_interval,
            nvtx=nvtx,
            emit_nvtx=emit_nvtx,
            graph_nodes=graph_nodes,
            api_calls=api_calls,
            instruction_counts=instruction_counts,
        )
        options.label(labels)
        if metrics is not None:
            names = [metrics] if isinstance(metrics, (str, MetricSet)) else metrics
            options.call("metrics", MetricSet(*names)._handle)
        if filter is not None:
            options.call(
                "filter", (filter if isinstance(filter, KernelFilter) else KernelFilter(filter))._handle
            )
        if ranges is not None:
            options.call(
                "ranges", (ranges if isinstance(ranges, RangeFilter) else RangeFilter(ranges))._handle
            )
        _cupti.prefer_pytorch()
        self._handle = Handle("kprof_session", "kprof_session_create", options)

    def measure(
        self,
        name: str,
        work: Callable[[], object],
        *,
        warmup: int | None = None,
        repeats: int | None = None,
        setup: Callable[[], object] | None = None,
        cache: Literal["cold", "warm", "uncontrolled"] | None = None,
        restore_memory: bool | None = None,
        timed: bool | None = None,
        source: bool | None = None,
        instruction_counts: bool | None = None,
        bytes: float | None = None,
        flops: float | None = None,
        labels: Mapping[str, object] | None = None,
    ) -> Record:
        """Calls `work` until every metric is collected. It must launch the same kernels each time.

        The record's values are medians. An exception from `work` or `setup` passes through, and the session
        goes on.
        """
        options = Handle("kprof_measure_options")
        options.set(
            warmup=warmup,
            repeats=repeats,
            cache=cache,
            restore_memory=restore_memory,
            timed=timed,
            source=source,
            instruction_counts=instruction_counts,
            bytes=bytes,
            flops=flops,
        )
        options.label(labels)
        callbacks = Callbacks()
        if setup is not None:
            options.call("setup", callbacks.make(setup), None)
        arguments = (self._handle, encode(name), callbacks.make(work), None, options)
        return callbacks.run(lambda: Record(Handle("kprof_record", "kprof_session_measure", *arguments)))

    def report(self) -> Report:
        """Everything finished so far. It still works after the session has stopped."""
        return make_report("kprof_session_report", self._handle)

    def take_report(self) -> Report:
        """As `report`, and forgets the records, so a long sweep runs in flat memory."""
        return make_report("kprof_session_take_report", self._handle)

    def stop(self) -> None:
        """Ends open ranges as `incomplete`, lets go of CUPTI and writes the output file."""
        self._handle.call("stop")

    def __enter__(self) -> Session:
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()


def start_from_environment() -> None:
    """Starts the implicit session now, if `KPROF_*` variables ask for one. Else the first range does."""
    _cupti.prefer_pytorch()
    function("kprof_start_from_environment")()
