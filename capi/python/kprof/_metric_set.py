"""Which counters to collect. Nothing here needs a GPU."""

from __future__ import annotations

from dataclasses import dataclass

from . import _cupti
from ._layout import INT32, TEXT, Layout, array, as_tuple, sized
from ._library import Handle, encode


@dataclass(frozen=True)
class MetricInfo:
    name: str
    unit: str
    description: str


@dataclass(frozen=True)
class Plan:
    """What a metric set comes to on one chip."""

    chip: str
    passes: int
    metrics: list[str]
    one_pass: list[str]  # Those of them that a bare range gets.
    derived: list[str]
    dropped: dict[str, str]  # With the reason for each.


METRIC_INFO = sized(MetricInfo, name=TEXT, unit=TEXT, description=TEXT)
PLAN_DROPPED: Layout[tuple[str, str]] = sized(as_tuple, name=TEXT, reason=TEXT)
PLAN = sized(
    Plan,
    chip=TEXT,
    passes=INT32,
    metrics=array(TEXT),
    one_pass=array(TEXT),
    derived=array(TEXT),
    dropped=array(PLAN_DROPPED).then(dict),
)


class MetricSet:
    """A recipe of sets and metrics: `MetricSet("overview", "dram__sectors_read.sum")`."""

    def __init__(self, *names: str | MetricSet) -> None:
        self._handle = Handle("kprof_metric_set", "kprof_metric_set_create", None)
        self.add(*names)

    def add(self, *names: str | MetricSet) -> MetricSet:
        """Takes set names, metric names, short names, base names, `regex:E` and `breakdown:THROUGHPUT`."""
        for name in names:
            if isinstance(name, MetricSet):
                self._handle.call("add_set", name._handle)
            else:
                self._handle.call("add", encode(name))
        return self

    def remove(self, *names: str) -> MetricSet:
        for name in names:
            self._handle.call("remove", encode(name))
        return self

    def derive(self, name: str, expression: str, unit: str = "") -> MetricSet:
        """Adds a value computed from others: `derive("ipb", "instructions / dram_bytes")`."""
        self._handle.call("derive", encode(name), encode(expression), encode(unit))
        return self

    def plan(self, chip: str) -> Plan:
        """The chip is named as `GH100` or `h100`."""
        _cupti.prefer_pytorch()
        return PLAN.take("kprof_metric_set_plan", self._handle, encode(chip))


def list_chips() -> list[str]:
    """The chips that the installed CUPTI can profile."""
    _cupti.prefer_pytorch()
    return TEXT.take_list("kprof_list_chips")


def list_metrics(chip: str = "", pattern: str = "") -> list[MetricInfo]:
    """A chip's base metrics whose name holds `pattern`, or matches it if it starts with `regex:`.

    With no chip: the sets, the short names and the values that kprof works out itself.
    """
    _cupti.prefer_pytorch()
    return METRIC_INFO.take_list("kprof_list_metrics", encode(chip), encode(pattern))
