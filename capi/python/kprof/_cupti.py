"""Finds the CUPTI that pip has installed. Nothing here imports PyTorch or initialises CUDA."""

from __future__ import annotations

import contextlib
import ctypes
import importlib.util
import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from ._library import call

VARIABLE = "KPROF_CUPTI_LIBRARY"

# Where NVIDIA's wheels put CUPTI, with libnvperf_host.so beside it, by CUDA's major version.
# CUDA 11's wheel uses the same folder as CUDA 12's.
_WHEEL_FOLDERS = {13: "nvidia/cu13/lib", 12: "nvidia/cuda_cupti/lib"}
_FIRST_WITH_RANGE_PROFILER = (12, 6)


def _in_wheels(major: int, sites: Iterable[str | Path]) -> list[Path]:
    paths = (Path(site, _WHEEL_FOLDERS[major], f"libcupti.so.{major}") for site in sites)
    return [path.absolute() for path in paths if os.path.isfile(path)]


def _only_traces(cupti: Path) -> bool:
    """Whether it is a CUPTI 12 from before the Range Profiler. Loading it to ask would settle the choice."""
    try:
        return cupti.suffix == ".12" and b"cuptiRangeProfilerEnable" not in cupti.read_bytes()
    except OSError:
        return False


def _driver_major() -> int | None:
    version = ctypes.c_int()
    try:
        get_version = ctypes.CDLL("libcuda.so.1").cuDriverGetVersion
        get_version.argtypes = [ctypes.POINTER(ctypes.c_int)]
        failed = get_version(ctypes.byref(version))
    except OSError:
        return None
    return None if failed else version.value // 1000


def _of_pytorch() -> Path | None:
    """The CUPTI that `import torch` would load, if it reads counters and the driver can run it."""
    spec = importlib.util.find_spec("torch")
    if spec is None or spec.origin is None:
        return None
    torch = Path(spec.origin).parent
    built_for = re.search(rb"^cuda\b.*= ['\"](\d+)\.(\d+)", (torch / "version.py").read_bytes(), re.MULTILINE)
    if built_for is None:
        return None
    major, minor = map(int, built_for.groups())
    if major not in _WHEEL_FOLDERS or (major, minor) < _FIRST_WITH_RANGE_PROFILER:
        return None
    if major > (_driver_major() or 0):
        return None
    found = [*torch.glob(f"lib/libcupti*.so.{major}"), *_in_wheels(major, [torch.parent, *sys.path])]
    return found[0] if found else None


def offer_wheels() -> None:
    """Tells the library where NVIDIA's wheels are. It takes the best CUPTI that the driver can run."""
    for inside in _WHEEL_FOLDERS.values():
        for folder in (Path(site, inside) for site in sys.path):
            if os.path.isdir(folder):
                call("kprof_add_cupti_folder", os.fsencode(folder.absolute()))


def prefer_pytorch() -> None:
    """Loads PyTorch's CUPTI before the library picks one, so that a later `import torch` brings no second."""
    if os.environ.get(VARIABLE):
        return
    # If PyTorch's install is broken, the library goes on to look elsewhere, and says if it finds nothing.
    with contextlib.suppress(OSError, ValueError):
        if b"/libcupti" not in Path("/proc/self/maps").read_bytes() and (path := _of_pytorch()):
            ctypes.CDLL(str(path))


def for_another_process() -> Path | None:
    """The wheel's CUPTI that matches the driver, or with no driver, the newest.

    One that only traces is left to the other process's own search, which may find one with counters.
    """
    driver = _driver_major()
    majors = [
        major for major in _WHEEL_FOLDERS if driver is None or major == min(driver, max(_WHEEL_FOLDERS))
    ]
    found = (path for major in majors for path in _in_wheels(major, sys.path))
    return next((path for path in found if not _only_traces(path)), None)
