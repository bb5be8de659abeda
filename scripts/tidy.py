"""tidy.py BUILD FILE...: runs clang-tidy on the files, joined into one unit for each target and folder.

Most of clang-tidy's time goes into the standard and third-party headers, which a joined unit reads once.
"""

from __future__ import annotations

import json
import os
import re
import shlex
import subprocess
import sys
import sysconfig
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
STANDARDS = {".c": "-std=c99", ".cpp": "-std=c++17", ".cu": "-std=c++17"}
# clang-tidy would spend a minute on the templates of Thrust and CUB, for a program of twenty lines.
LEFT_OUT = {ROOT / "tests/scenario/programs/auto_thrust.cu"}


@dataclass
class Unit:
    flags: list[str]
    sources: list[Path] = field(default_factory=list)


def preprocessor_flags(entry: dict[str, str]) -> list[str]:
    """The include folders and macros of a command, whether it is GCC's or nvcc's."""
    words = shlex.split(entry["command"].replace("-isystem=", "-isystem").replace("-isystem ", "-isystem"))
    return [word for word in words if word.startswith(("-I", "-isystem", "-D")) and word != "-DNDEBUG"]


def cuda_flags(build: Path) -> list[str]:
    """What lets Clang 14 parse the host side of a .cu file with a toolkit much newer than itself."""
    cache = (build / "CMakeCache.txt").read_text()
    toolkit = Path(re.findall(r"^CUDAToolkit_BIN_DIR:PATH=(.*)", cache, re.MULTILINE)[0]).parent
    return [
        *("-xcuda", "--cuda-host-only", "--cuda-gpu-arch=sm_75", "-nocudalib", f"--cuda-path={toolkit}"),
        *("-D__CLANG_CUDA_TEXTURE_INTRINSICS_H__", f"-isystem{ROOT}/scripts/clang-cuda"),
        *(f"-isystem{toolkit}/include", f"-isystem{toolkit}/include/cccl"),
    ]


def find_units(build: Path, files: set[Path]) -> list[Unit]:
    """Groups the sources as the build does. One that it lacks, such as a test's own project, goes alone."""
    units: dict[tuple[str, Path, str], Unit] = {}
    left = {file for file in files - LEFT_OUT if file.suffix in STANDARDS}
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if source in left:
            left.remove(source)
            target = re.findall(r"CMakeFiles/([^/]+)\.dir", entry["command"])[-1]
            unit = units.setdefault((target, source.parent, source.suffix), Unit([]))
            unit.flags += [flag for flag in preprocessor_flags(entry) if flag not in unit.flags]
            unit.sources.append(source)
    includes = [f"-I{ROOT}/include", f"-isystem{sysconfig.get_path('include')}"]
    alone = [Unit(includes, [source]) for source in sorted(left)]
    return [*units.values(), *alone]


def tidy(unit: Unit, joined: Path, header_filter: str) -> bool:
    suffix = unit.sources[0].suffix
    joined = joined.with_suffix(suffix)
    joined.write_text("".join(f'#include "{source}"  // NOLINT\n' for source in unit.sources))
    options = ["--quiet", f"--config-file={ROOT}/.clang-tidy", f"--header-filter={header_filter}"]
    flags = [*(cuda_flags(joined.parent) if suffix == ".cu" else []), STANDARDS[suffix], "-w", *unit.flags]
    command = ["clang-tidy-14", *options, str(joined), "--", *flags]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode != 0:
        print((result.stdout or result.stderr).replace(f"{ROOT}/", ""), end="", flush=True)
    return result.returncode == 0


def main() -> int:
    build = Path(sys.argv[1])
    files = {Path(name).resolve() for name in sys.argv[2:]}
    # A header is checked through the sources that include it.
    header_filter = "/(" + "|".join(re.escape(str(file.relative_to(ROOT))) for file in files) + ")$"
    units = find_units(build, files)
    units.sort(key=lambda unit: -sum(source.stat().st_size for source in unit.sources))
    with ThreadPoolExecutor(int(os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or os.cpu_count() or 1)) as pool:
        runs = [pool.submit(tidy, unit, build / f"unit_{i}", header_filter) for i, unit in enumerate(units)]
    return 0 if all(run.result() for run in runs) else 1


if __name__ == "__main__":
    sys.exit(main())
