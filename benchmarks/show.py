"""`kprof show` against `ncu --import`, as whole processes that print the same five fully profiled kernels.

The kernels are five of the sample reports that come with Nsight Compute, joined by its merge tool. kprof's
report is made from that file's raw CSV export, so it holds every metric that ncu exports.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from list_metrics import without_simulator

ROUNDS = 7
TARGET = 0.1
SAMPLES = ("sobelDouble", "sobelFloat", "transposeCoalesced", "transposeNoBankConflicts", "addConstDouble3")


def output_of(*command: object) -> bytes:
    return subprocess.run([str(word) for word in command], capture_output=True, check=True).stdout


def make_reports(kprof: Path, ncu: Path, folder: Path) -> tuple[Path, Path]:
    extras = ncu.resolve().parent / "extras"
    merge_tool = extras / "ReportUtils" / "ReportMergeTool"
    if not merge_tool.exists():
        sys.exit(f"{merge_tool} is missing; put the ncu of Nsight Compute 2026.1 first on the PATH")
    (folder / "samples").mkdir()
    for name in SAMPLES:
        shutil.copy(next(extras.glob(f"samples/*/{name}.ncu-rep")), folder / "samples")
    theirs, export, ours = folder / "five.ncu-rep", folder / "five.csv", folder / "five.json"
    output_of(merge_tool, "--input", folder / "samples", "--output", theirs, "-r", "concat")
    export.write_bytes(output_of(ncu, "--import", theirs, "--csv", "--page", "raw", "--print-units", "base"))
    ours.write_bytes(output_of(kprof, "show", export, "--format", "json"))
    return ours, theirs


def seconds_to_print(*command: object) -> float:
    start = time.perf_counter()
    output = output_of(*command)
    taken = time.perf_counter() - start
    if output.lower().count(b"waves per sm") != len(SAMPLES):
        sys.exit(f"{command[0]} did not print five kernels")
    return taken


def main() -> None:
    build = Path(os.environ.get("KPROF_BUILD", "build")).resolve()
    os.environ.update(without_simulator(build))
    kprof, ncu = build / "bin" / "kprof", shutil.which("ncu")
    if ncu is None:
        sys.exit("ncu is not on the PATH; `./dev bench` installs it")
    with tempfile.TemporaryDirectory() as folder:
        our_report, their_report = make_reports(kprof, Path(ncu), Path(folder))
        # The two take turns. Making the reports has already filled the file cache.
        rounds = [
            (seconds_to_print(kprof, "show", our_report), seconds_to_print(ncu, "--import", their_report))
            for _ in range(ROUNDS)
        ]
    ours, theirs = (statistics.median(side) for side in zip(*rounds))
    print(
        f"kprof show, five kernels | {ours * 1e3:.1f} ms | {theirs * 1e3:.0f} ms for ncu --import | "
        f"{ours / theirs:.3f}x | at most {TARGET:.2f}x | {'met' if ours <= TARGET * theirs else 'missed'}"
    )


if __name__ == "__main__":
    main()
