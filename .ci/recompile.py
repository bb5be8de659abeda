"""Checks the library's syntax again, with the commands of a build but another compiler or toolkit."""

from __future__ import annotations

import argparse
import json
import os
import re
import shlex
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

NVIDIA_INCLUDE = re.compile(r"^#\s*include <(cuda|cupti|nvperf|nvtx3|generated_cuda)", re.MULTILINE)


def includes_nvidia_headers(file: Path) -> bool:
    """Whether a source does, or any of those that a unity file joins, or a header beside them."""
    joined = [Path(name) for name in re.findall(r'^#include "(/.*)"', file.read_text(), re.MULTILINE)]
    folders = {source.parent for source in joined or [file]}
    return any(NVIDIA_INCLUDE.search(path.read_text()) for folder in folders for path in folder.glob("*.?pp"))


def holds_nvidia_headers(folder: str) -> bool:
    return any((Path(folder) / name).exists() for name in ("cuda.h", "cupti.h"))


def compiles(entry: dict[str, str], compiler: str | None, headers: str | None) -> bool:
    words = shlex.split(entry["command"])
    words = [compiler or words[0], *words[1 : words.index("-o")], "-fsyntax-only", entry["file"]]
    if headers:
        # Replaced, not shadowed: a header that this toolkit lacks must not come from the other.
        words = [headers if holds_nvidia_headers(word) else word for word in words]
        assert headers in words, f"no toolkit to replace in: {entry['command']}"
    return subprocess.run(words, cwd=entry["directory"], check=False).returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path)
    parser.add_argument("--compiler")
    parser.add_argument("--toolkit-headers", help="compile only what includes NVIDIA's headers, with these")
    options = parser.parse_args()

    database = json.loads((options.build / "compile_commands.json").read_text())
    entries = [entry for entry in database if re.search(r"kprof_(objects|cli)\.dir", entry["command"])]
    if options.toolkit_headers:
        entries = [entry for entry in entries if includes_nvidia_headers(Path(entry["file"]))]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        results = list(
            pool.map(lambda entry: compiles(entry, options.compiler, options.toolkit_headers), entries)
        )
    print(f"{sum(results)} of {len(results)} units compile")
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
