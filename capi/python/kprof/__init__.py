"""NVIDIA GPU hardware counters from inside the program.

    with kprof.Session(mode="kernels", metrics="basic", filter="regex:gemm") as session:
        with kprof.range("attn"):
            model(x)
    print(session.report())

Importing it needs no GPU and does not initialise CUDA.
"""

from . import _cupti, _library
from ._annotate import Annotation, Unpaired, annotate
from ._compare import Comparison, MetricComparison, RecordComparison, compare
from ._diff import Diff, DiffPair, diff
from ._do_bench import do_bench
from ._doctor import Checkup, doctor
from ._filter import KernelFilter, RangeFilter
from ._inspect import inspect
from ._library import Error
from ._metric_set import MetricInfo, MetricSet, Plan, list_chips, list_metrics
from ._occupancy import device_limits, occupancy
from ._range import Range
from ._record import Finding, Kernel, KernelCount, LaunchInfo, Record, Span, Stats
from ._report import Curve, Device, Diagnostic, Producer, Report, Run
from ._session import Session, start_from_environment
from ._sweep import Sweep
from ._table import Table

__all__ = [
    "Annotation",
    "Checkup",
    "Comparison",
    "Curve",
    "Device",
    "Diagnostic",
    "Diff",
    "DiffPair",
    "Error",
    "Finding",
    "Kernel",
    "KernelCount",
    "KernelFilter",
    "LaunchInfo",
    "MetricComparison",
    "MetricInfo",
    "MetricSet",
    "Plan",
    "Producer",
    "Range",
    "RangeFilter",
    "Record",
    "RecordComparison",
    "Report",
    "Run",
    "Session",
    "Span",
    "Stats",
    "Sweep",
    "Table",
    "Unpaired",
    "annotate",
    "cmake_dir",
    "compare",
    "device_limits",
    "diff",
    "do_bench",
    "doctor",
    "get_include",
    "get_library_dir",
    "inspect",
    "list_chips",
    "list_metrics",
    "occupancy",
    "start_from_environment",
]

__version__ = str(_library.static_text("kprof_version"))

# Not in __all__, so that `from kprof import *` leaves the built-in alone.
range = Range


def get_include() -> str:
    """The folder that holds kprof/kprof.hpp and kprof/kprof.h, for building an extension."""
    return str(_library.PREFIX / "include")


def get_library_dir() -> str:
    """The folder in which `-lkprof` finds the library that this package uses."""
    return str(_library.PREFIX / "lib")


def cmake_dir() -> str:
    """The value of `kprof_DIR` for `find_package(kprof)`."""
    return str(_library.PREFIX / "lib" / "cmake" / "kprof")


_cupti.offer_wheels()
