"""`kprof metrics --chip gh100` against `ncu --query-metrics --chips gh100`, as whole processes."""

import os
import shutil
import statistics
import subprocess
import sys
import time
from pathlib import Path

RUNS = 7
TARGET = 1 / 3


def without_simulator(build: Path) -> dict[str, str]:
    """Both sides are timed on NVIDIA's own libraries."""
    environment = {key: value for key, value in os.environ.items() if key != "KPROF_CUPTI_LIBRARY"}
    folders = environment.get("LD_LIBRARY_PATH", "").split(":")
    kept = [folder for folder in folders if folder and Path(folder).resolve() != build / "sim"]
    return environment | {"LD_LIBRARY_PATH": ":".join(kept)}


def seconds(command: list[str], environment: dict[str, str]) -> float:
    start = time.perf_counter()
    output = subprocess.run(command, env=environment, capture_output=True, check=True).stdout
    taken = time.perf_counter() - start
    if output.count(b"\n") < 2000 or b"dram__bytes_read" not in output:
        sys.exit(f"{command[0]} did not list GH100's metrics")
    return taken


def main() -> None:
    build = Path(os.environ.get("KPROF_BUILD", "build")).resolve()
    ncu = shutil.which("ncu")
    if ncu is None:
        sys.exit("ncu is not on the PATH; `./dev bench` installs it")
    environment = without_simulator(build)
    commands = [
        [str(build / "bin" / "kprof"), "metrics", "--chip", "gh100"],
        [ncu, "--query-metrics", "--chips", "gh100"],
    ]
    # The two take turns, and the first round only fills the file cache.
    rounds = [[seconds(command, environment) for command in commands] for _ in range(RUNS + 1)][1:]
    ours, theirs = (statistics.median(side) for side in zip(*rounds))
    print(
        f"kprof metrics --chip gh100 | {ours * 1e3:.0f} ms | {theirs * 1e3:.0f} ms for ncu --query-metrics | "
        f"{ours / theirs:.2f}x | at most {TARGET:.2f}x | {'met' if ours <= TARGET * theirs else 'missed'}"
    )


if __name__ == "__main__":
    main()
