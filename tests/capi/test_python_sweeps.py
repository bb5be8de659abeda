"""Sweeps, do_bench and the pytest plug-in, with the build's own Python package on the simulator."""

import json
import re
import sys
from pathlib import Path

import pytest

WARPS = "sm__warps_launched.sum"
PLUGINS = ("-p", "kprof.pytest_plugin", "-p", "no:cacheprovider")
PRELUDE = "import ctypes, time, driver, kprof\ndriver.start()\n"


@pytest.fixture
def python(sim, build):
    if not (build / "python").exists():
        pytest.skip("this build has no Python package")
    folders = f"{build / 'python'}:{Path(__file__).parent.parent / 'python'}"
    base = {"PYTHONPATH": folders, "PYTHONDONTWRITEBYTECODE": 1}
    return lambda *arguments, env=None, **options: sim(
        sys.executable, *arguments, env=base | (env or {}), **options
    )


def test_a_sweep_gives_python_its_own_values_and_marks_the_points_that_raise(python):
    python(
        "-c",
        PRELUDE
        + """
def work(point):
    blocks, threads = point["shape"]
    if point["fused"] and blocks == 1:
        raise MemoryError("out of shared memory")
    driver.launch("gemm", blocks, threads)

axes = {"shape": [(90000, 64), (1, 32), (2, 32)], "fused": [False, True]}
axes |= {"alpha": [1, 0.5], "stages": range(2, 3)}
with kprof.Session() as session:
    sweep = session.sweep("gemm", axes, work, check=lambda point: point["shape"] != (2, 32), labels={"n": 8})
assert sweep.best.point == {"shape": "(1, 32)", "fused": False, "alpha": 1.0, "stages": 2}, sweep
assert [tie.point["alpha"] for tie in sweep.ties] == [0.5]
assert (sweep.best["warps_launched"], sweep.best.stopped_by) == (1, "precision")
row = sweep.to_dicts()[0]
assert [type(row[f"axis.{axis}"]) for axis in axes] == [str, bool, float, int]
assert (row["label.stages"], row["label.n"]) == ("2", "8")
statuses = sorted(record.status for record in sweep)
assert statuses == ["launch_failed"] * 2 + ["ok"] * 6 + ["rejected"] * 4, statuses
assert "MemoryError: out of shared memory" in str(sweep)
assert len(session.report().sweeps[0]) == 12
""",
    )


def test_ctrl_c_ends_a_sweep_and_a_long_one_shows_its_progress(python):
    script = """
def work(point):
    if point["tile"] == 3:
        raise KeyboardInterrupt
    time.sleep(1.1 if point["tile"] == 1 else 0)
    driver.launch("gemm")

try:
    kprof.Session().sweep("gemm", {"tile": [1, 2, 3]}, work)
except KeyboardInterrupt:
    print("interrupted")
"""
    result = python("-c", PRELUDE + script)
    assert result.stdout == "interrupted\n"
    assert 'kprof: sweep "gemm": warming up, 1 of 3\n' in result.stderr


# The signature is that of triton.testing.do_bench in Triton 3.9, whose autotuner asks for these quantiles.
@pytest.mark.parametrize("session", ["", "session = kprof.Session()\n"])
def test_do_bench_answers_as_tritons_does(python, session):
    script = """
import inspect, itertools, types
parameters = inspect.signature(kprof.do_bench).parameters.values()
assert [(p.name, p.default) for p in parameters][1:] == [
    ("warmup", 25), ("rep", 100), ("grad_to_none", None), ("quantiles", None), ("return_mode", "mean")]

tensor, milliseconds = types.SimpleNamespace(grad=1), itertools.cycle([1, 2, 2, 2, 9])
def fn():
    assert tensor.grad is None
    tensor.grad = 1
    driver.cuda.kprof_sim_script_kernel(ctypes.c_uint64(next(milliseconds) * 10**6), ctypes.c_int64(-1))
    driver.launch("gemm")

times = kprof.do_bench(fn, warmup=1, rep=0, grad_to_none=[tensor], return_mode="all")
assert len(times) == 1 and times[0] in (1, 2, 9), times
milliseconds = itertools.repeat(2)
assert kprof.do_bench(fn, grad_to_none=[tensor], quantiles=(0.5, 0.2, 0.8)) == [2, 2, 2]
assert kprof.do_bench(fn, 0, 1, [tensor], quantiles=[1]) == 2
"""
    python(
        "-c",
        PRELUDE + session + script,
        env={} if session else {"KPROF_KERNEL": "other", "KPROF_LAUNCH_COUNT": 1},
    )


TUNED = PRELUDE + 'assert kprof.do_bench(lambda: driver.launch("softmax"), 1, 1) > 0\ndriver.launch("gemm")\n'


def test_do_bench_is_silent_and_stays_out_of_a_profiled_programs_report(python, sim, build, tmp_path):
    assert python("-c", TUNED).stderr == ""
    variables = {"KPROF_MODE": "kernels", "KPROF_KERNEL": "gemm", "KPROF_OUTPUT": "r.json"}
    python("-c", TUNED, env=variables | {"LD_PRELOAD": build / "lib" / "libkprof_auto.so"})
    report = json.loads((tmp_path / "r.json").read_text())
    assert ([record["name"] for record in report["records"]], report["diagnostics"]) == (["gemm"], [])


@pytest.mark.parametrize("flags", ["-k gemm", "-c 1", "--mode timeline -k gemm -c 1"])
def test_do_bench_neither_obeys_nor_uses_up_a_running_sessions_filter(python, tmp_path, flags):
    (tmp_path / "tune.py").write_text(TUNED)
    python("-m", "kprof", *flags.split(), "-o", "r.json", "tune.py")
    assert json.loads((tmp_path / "r.json").read_text())["records"][-1]["name"] == "gemm"


def test_do_bench_interpolates_quantiles(python):
    python(
        "-c",
        "from kprof._do_bench import _quantile as q; assert (q([4, 1, 2], .75), q([4, 1], 1)) == (3, 4)",
    )


TESTS = """
import driver, pytest

@pytest.mark.parametrize("blocks", [2, 3])
def test_copy(kprof, blocks):
    assert kprof.measure(lambda: driver.launch("copy", blocks))["warps_launched"] == blocks

def test_tiles(kprof):
    kprof.configure(metrics="basic")
    sweep = kprof.sweep({"tile": [1]}, lambda point: driver.launch("gemm", 5), "best")
    assert isinstance(sweep, kprof.Sweep) and sweep.best["warps_launched"] == 5 and sweep.best.passes > 1
"""


@pytest.fixture
def run_pytest(python, tmp_path):
    (tmp_path / "test_gpu.py").write_text(TESTS)
    return lambda *arguments, **options: python("-m", "pytest", "-q", *PLUGINS, *arguments, **options).stdout


@pytest.mark.parametrize("workers", ["0", "2"])
def test_a_run_of_pytest_gives_one_report(run_pytest, tmp_path, workers):
    assert f"kprof: wrote {tmp_path}/kprof-pytest.json" in run_pytest("-n", workers)
    assert [path.name for path in tmp_path.glob("kprof-*")] == ["kprof-pytest.json"]
    records = json.loads((tmp_path / "kprof-pytest.json").read_text())["records"]
    assert {record["name"]: record["values"][WARPS] for record in records} == {
        "test_gpu.py::test_copy[2]": 2,
        "test_gpu.py::test_copy[3]": 3,
        "test_gpu.py::test_tiles/best": 5,
    }


@pytest.mark.parametrize("workers", ["0", "2"])
@pytest.mark.parametrize(("output", "written"), [("parts/100%%.json", "100%"), ("parts/%p.json", r"\d+")])
def test_kprof_output_takes_placeholders_and_gets_the_ranges_too(python, tmp_path, workers, output, written):
    (tmp_path / "test_gpu.py").write_text("""
import driver

def test_range_before(kprof):
    with kprof.range("before"):
        driver.launch("copy", 1)

def test_measure(kprof):
    kprof.measure(lambda: driver.launch("copy", 2))

def test_range_after(kprof):
    with kprof.range("after"):
        driver.launch("copy", 3)
""")
    result = python("-m", "pytest", "-q", "-s", *PLUGINS, "-n", workers, env={"KPROF_OUTPUT": output})
    (report,) = (tmp_path / "parts").iterdir()
    assert re.fullmatch(written, report.stem)
    assert set(re.findall("kprof: .*", result.stdout + result.stderr)) == {f"kprof: wrote {report}"}
    assert sorted(record["values"][WARPS] for record in json.loads(report.read_text())["records"]) == [
        1,
        2,
        3,
    ]


def test_a_test_that_cannot_measure_fails_unless_skipping_is_allowed(run_pytest):
    assert "3 failed" in run_pytest(fault="no_permission", code=1)
    assert "3 skipped" in run_pytest(fault="no_permission", env={"KPROF_UNMEASURED": "skip"})


def test_skipping_hides_no_budget_on_a_value_that_was_measured(run_pytest, tmp_path):
    (tmp_path / "test_gpu.py").write_text("""
import driver

def test_over_budget(kprof):
    assert kprof.measure(lambda: driver.launch("copy"))["registers"] <= 1

def test_within_budget(kprof):
    assert kprof.measure(lambda: driver.launch("copy"))["registers"] <= 255

def test_launches_nothing(kprof):
    kprof.measure(lambda: driver.launch("copy"))
    assert kprof.measure(lambda: None)["registers"] <= 255
""")
    output = run_pytest(fault="no_permission", env={"KPROF_UNMEASURED": "skip"}, code=1)
    assert "2 failed, 1 passed" in output
