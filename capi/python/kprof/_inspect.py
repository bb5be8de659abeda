"""What the compiler gave each kernel. Nothing here needs a GPU."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Sequence

from ._library import Handle, encode
from ._report import Report, make_report


def inspect(
    *files: str | os.PathLike[str],
    arch: str | Sequence[str] | None = None,
    block_size: int | None = None,
    cuobjdump: str | os.PathLike[str] | None = None,
) -> Report:
    """The registers, shared memory, local memory and best occupancy of each kernel, for each architecture.

    A file is an executable, a library, an object, a cubin, or a build log with the output of `ptxas -v`.
    """
    options = Handle("kprof_inspect_options")
    options.set(arch=arch, block_size=block_size, cuobjdump=cuobjdump)
    paths = [encode(os.fsdecode(file)) for file in files]
    return make_report("kprof_inspect", (ctypes.c_char_p * len(paths))(*paths), len(paths), options)
