"""NVIDIA's libraries on this machine: in its toolkits, and in the wheels of this Python."""

from __future__ import annotations

import functools
import os
import sys
from pathlib import Path


def _find(pattern: str) -> list[Path]:
    """Each file once, however many links lead to it, with the newest major version first."""
    toolkits = [
        Path(os.environ[name]) for name in ("CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX") if os.getenv(name)
    ]
    toolkits += sorted(Path("/usr/local").glob("cuda*"))
    folders = [toolkit / inside for toolkit in toolkits for inside in ("lib64", "lib", "extras/CUPTI/lib64")]
    folders += [folder for entry in sys.path for folder in sorted(Path(entry).glob("nvidia/*/lib"))]
    distinct = {path.resolve(): path for folder in folders for path in sorted(folder.glob(pattern))}
    return sorted(distinct.values(), key=lambda path: path.name, reverse=True)


def cupti_libraries() -> list[Path]:
    # Before CUDA 12, the soname has the minor version too.
    return _find("libcupti.so.1[2-9]") + _find("libcupti.so.11.[4-8]")


@functools.cache
def cublas_libraries() -> list[Path]:
    return _find("libcublas.so.1[2-9]")
