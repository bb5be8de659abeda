"""A program written against a released kprof keeps working, whether it is compiled again or not."""

import json
import re
import subprocess
import sys

import pytest
from released import RELEASED, WARPS


def test_no_exported_symbol_is_lost(library):
    listing = subprocess.check_output(["nm", "--dynamic", "--defined-only", library], text=True)
    exported = {line.split()[-1] for line in listing.splitlines()}
    promised = set((RELEASED / "symbols.txt").read_text().split())
    assert "kprof_session_create" in promised
    assert promised - exported == set()


def test_no_size_offset_or_enumerator_has_changed(compiled, native):
    released, current = (native(compiled("layouts.cpp", each)).stdout for each in ("released", "current"))
    assert "Dim3.z: 4 bytes at 8\n" in released
    assert current == released


@pytest.mark.parametrize("headers", ["released", "current"])
@pytest.mark.parametrize("source", ["program.cpp", "program.c"])
def test_a_released_program_runs_on_this_library(compiled, sim, source, headers):
    assert sim(compiled(source, headers)).stdout == "finished\n"


@pytest.fixture
def python(build, sim):
    if not (build / "python").exists():
        pytest.skip("this build has no Python package")
    env = {"PYTHONPATH": build / "python", "PYTHONDONTWRITEBYTECODE": 1}
    return lambda *arguments: sim(sys.executable, "-W", "error", *arguments, env=env)


def test_a_released_python_program_runs(python):
    assert python(RELEASED / "programs/program.py").stdout == "finished\n"


def test_it_also_runs_where_an_extension_has_loaded_the_released_library(python):
    """The package then shares that library. Here this build's stands in, with its newer symbols hidden."""
    script = f"""
import ctypes, pathlib, runpy
released = pathlib.Path({str(RELEASED / "symbols.txt")!r}).read_text().split()
find = ctypes.CDLL.__getitem__
def find_released(library, name):
    if name.startswith("kprof_") and name not in released:
        raise AttributeError(name)
    return find(library, name)
ctypes.CDLL.__getitem__ = find_released
runpy.run_path({str(RELEASED / "programs/program.py")!r})
"""
    assert python("-c", script).stdout == "finished\n"


def test_the_python_module_takes_its_released_flags(python, tmp_path):
    (tmp_path / "script.py").write_text("print('ran')")
    for flags in (
        "-k gemm --exclude softmax --name-base mangled -s 1 -c 2 --count-per device -o a.json -q script.py",
        "--kernel a --kernel-name b --kernel-name-base mangled --launch-skip 1 --launch-count 2 -q script.py",
        "--skip 1 --count 2 --metrics overview --mode kernels --format csv --output b.json --quiet -m script",
    ):
        assert python("-m", "kprof", *flags.split()).stdout == "ran\n"
    assert {path.name for path in tmp_path.glob("*.json")} == {"a.json", "b.json"}


@pytest.mark.parametrize(
    "line", (RELEASED / "flags.txt").read_text().splitlines(), ids=lambda line: line.split()[0]
)
def test_a_subcommand_has_its_released_flags(kprof, line):
    subcommand, *flags = line.split()
    listed = re.findall(r"^ +(-\S+)", kprof(subcommand, "--help").stdout, re.MULTILINE)
    assert set(flags) - set(",".join(listed).split(",")) == set()


@pytest.mark.parametrize(
    ("line", "code", "words"),
    [
        ("show kernels.json -k gemm -s 1 -c 1 --format csv", 0, "gemm"),
        ("occupancy --cc sm_70 --block 32x2 --registers 48 --grid 64 --sms 80", 0, "62.5"),
        ("metrics dram__bytes --chip h100", 0, "dram__bytes_read"),
        ("plan --chip gh100 --metrics basic --format json", 0, '"passes"'),
        (
            "compare ranges.json ranges.json --tolerance kernel_time=5% --floor kernel_time=2us",
            0,
            "unchanged",
        ),
        ("compare ranges.json ranges.json --require lts__t_requests.sum", 1, "lts__t_requests.sum"),
        ("compare ranges.json timeline.json", 2, ""),
        ("annotate timeline.json kernels.json --by config --format csv", 0, WARPS),
    ],
)
def test_a_released_command_line_has_the_same_outcome(kprof, line, code, words):
    assert words in kprof(*line.split(), cwd=RELEASED / "saved", code=code).stdout


# The program takes three steps. Each launches gemm with 3 warps and softmax with 4 in step/attn,
# and then gemm with 5 in step.
@pytest.mark.parametrize(
    ("variables", "warps"),
    [
        ("", [7, 12] * 3),
        ("RANGE=attn RANGE_SKIP=1 RANGE_COUNT=1", [7]),
        ("RANGE_EXCLUDE=attn DEVICE=0 REQUIRE_COUNTERS=1", [12] * 3),
        ("FROM_START=0", []),
        ("KERNEL=gemm LAUNCH_SKIP=1 LAUNCH_COUNT=2", [5, 3]),
        ("KERNEL=regex:m NAME_BASE=mangled KERNEL_EXCLUDE=softmax LAUNCH_INSIDE=attn", [3] * 3),
        ("MODE=kernels LAUNCH_SKIP_BEFORE_MATCH=6 LAUNCH_MIN_GRID_SIZE=4 LAUNCH_GRAPHS=1", [4, 5]),
        ("MODE=kernels LAUNCH_INVOCATIONS=2 LAUNCH_DEVICE=0", [5, 4]),
        ("MODE=kernels LAUNCH_COUNT=1 LAUNCH_COUNT_PER=config", [3, 4, 5]),
        ("MODE=kernels LAUNCH_STREAM=999", []),
    ],
)
def test_released_variables_select_the_same_work(run_with, variables, warps):
    report = run_with(variables)
    kind = "range" if report["run"]["mode"] == "ranges" else "kernel"
    assert [record["values"][WARPS] for record in report["records"] if record["kind"] == kind] == warps


def test_the_other_released_variables_keep_their_meaning(run_with, tmp_path):
    report = run_with("METRICS=dram__sectors_read.sum LABELS=commit=1a2b,runner=h100")
    assert report["run"]["labels"] == {"commit": "1a2b", "runner": "h100"}
    assert "dram__sectors_read.sum" in report["records"][0]["values"]
    assert run_with("MODE=timeline SAMPLE_INTERVAL=1us")["curves"]
    assert not run_with("MODE=timeline SAMPLE_INTERVAL=0").get("curves")
    assert run_with("METRICS=basic REPLAY=loop")["records"][0]["replay"] == "loop"
    run_with("METRICS=basic REPLAY=application REPLAY_STATE=passes")
    assert list((tmp_path / "passes").iterdir())


@pytest.fixture
def run_with(compiled, sim, tmp_path):
    """run_with("MODE=kernels") runs the C program's steps under KPROF_MODE=kernels, and gives the report."""

    def run(variables):
        env = dict(f"KPROF_{word}".split("=", 1) for word in ["OUTPUT=out.json", *variables.split()])
        sim(compiled("program.c", "released"), "steps", env=env)
        return json.loads((tmp_path / "out.json").read_text())

    return run
