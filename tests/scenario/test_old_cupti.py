"""With a CUPTI from before the Range Profiler, kprof gives times, and says what would bring counters."""

import json
import shutil

import pytest

OCCUPANCY = "sm__maximum_warps_per_active_cycle_pct"
ENV = shutil.which("env")


@pytest.fixture
def old(sim, tmp_path):
    """Runs program_script on CUPTI 11.4, and returns its report."""

    def run(words, env=None, **options):
        env = {"KPROF_OUTPUT": "out.json"} | (env or {})
        sim("program_script", *words.split(), fault="cupti_11", env=env, **options)
        return json.loads((tmp_path / "out.json").read_text())

    return run


def codes(report):
    return [diagnostic["code"] for diagnostic in report["diagnostics"]]


def of_kind(report, kind):
    return [record for record in report["records"] if record["kind"] == kind]


@pytest.mark.parametrize("start", ["session", "context session"])
@pytest.mark.parametrize("mode", ["ranges", "kernels", "timeline"])
def test_every_mode_gives_times_launch_statistics_and_occupancy(old, mode, start):
    report = old(f"mode={mode} {start} +step 3 5 - stop")
    kernels = [record["values"] for record in of_kind(report, "kernel")]
    assert [values["launch__grid_size"] for values in kernels] == [3, 5]
    # An H100's SM holds 32 blocks and 64 warps, and each block here is one warp.
    assert [values[OCCUPANCY] for values in kernels] == [50, 50]
    assert all(values["kernel_time"] >= 3000 for values in kernels)
    (step,) = of_kind(report, "range")
    assert step["values"]["kernel_time"] == sum(values["kernel_time"] for values in kernels)
    assert codes(report) == (["old_cupti"] if mode == "timeline" else ["old_cupti", "no_counters"])
    assert "nvidia-cuda-cupti>=13" in report["diagnostics"][0]["fix"]


@pytest.mark.parametrize("mode", ["ranges", "kernels", "timeline"])
def test_measure_gives_times(old, mode):
    (measured,) = of_kind(old(f"context mode={mode} session measure stop"), "range")
    assert measured["values"]["kernel_time"] >= 3000


def test_restore_memory_says_when_an_old_cupti_has_no_checkpoints(sim, build, tmp_path):
    alone = shutil.copy(build / "sim" / "libcupti.so.11.4", tmp_path)
    program = (build / "bin" / "program_script", "output=out.json", "context", "session", "measure", "stop")
    sim(ENV, f"KPROF_CUPTI_LIBRARY={alone}", *program, fault="cupti_11")
    (measured,) = json.loads((tmp_path / "out.json").read_text())["records"]
    assert measured["status"] == "unavailable"
    assert "without libcheckpoint.so" in measured["reason"]


def test_the_implicit_session_gives_times(old):
    (step,) = of_kind(old("+step 3 -"), "range")
    assert step["values"]["kernel_time"] >= 3000


def test_a_timeline_without_curves_lacks_nothing(old):
    report = old("mode=timeline sample_interval=0 session +step 3 - stop")
    assert codes(report) == []
    assert {record["status"] for record in report["records"]} == {"ok"}


def test_metric_names_that_cannot_be_checked_do_not_stop_the_session(old):
    report = old("context metrics=dram__bytes.sum,no__such_metric.sum session +step 3 - stop")
    assert codes(report) == ["old_cupti", "no_counters"]
    assert len(of_kind(report, "kernel")) == 1


def test_neither_nvperf_nor_the_old_profiler_is_touched(sim, tmp_path):
    words = ("context", "session", "+step", "3", "-", "stop")
    sim("program_script", *words, fault="cupti_11", env={"KPROF_SIM_LOG": "calls"})
    calls = (tmp_path / "calls").read_text()
    assert "cuptiActivityEnable" in calls
    assert "cuptiProfiler" not in calls
    assert "NVPW" not in calls


@pytest.mark.parametrize("words", ["session", "context session", "session +step 3 - report"])
def test_require_counters_throws(sim, words):
    result = sim("program_script", "require_counters=1", *words.split(), fault="cupti_11", code=1)
    assert "threw: " in result.stdout
    assert "has no Range Profiler" in result.stdout


def test_a_cupti_that_the_program_loaded_can_only_be_replaced_in_the_program(sim, build):
    preload = f"LD_PRELOAD={build}/sim/libcupti.so.11.4"
    result = sim(ENV, preload, build / "bin" / "kprof", "plan", "--chip", "h100", fault="cupti_11", code=2)
    assert "cu126" in result.stderr
    assert "pip install" not in result.stderr


def test_the_doctor_passes_tracing_and_says_what_would_bring_counters(sim):
    answer = sim("kprof", "doctor", "--format", "json", fault="cupti_11", code=1)
    checks = {check["name"]: check for check in json.loads(answer.stdout)["checks"]}
    assert [name for name, check in checks.items() if check["health"] == "failed"] == ["support"]
    assert checks["support"]["code"] == "old_cupti"
    assert "pip install" in checks["support"]["fix"]
    assert checks["timeline"]["health"] == "ok"
    assert "no counters" in checks["cupti"]["detail"]


def test_the_wheel_that_the_advice_names_is_found_outside_python(sim, build, tmp_path):
    """The driver is CUDA 12's, so it cannot run the toolkit's CUPTI."""
    wheel = tmp_path / "venv/lib/python3.12/site-packages/nvidia/cuda_cupti/lib"
    wheel.mkdir(parents=True)
    shutil.copy(build / "sim" / "libcupti.so.13", wheel / "libcupti.so.12")
    shutil.copy(build / "sim" / "libnvperf_host.so", wheel)
    active = ("-u", "KPROF_CUPTI_LIBRARY", f"VIRTUAL_ENV={tmp_path}/venv")
    doctor = (build / "bin" / "kprof", "doctor", "--format", "json")
    result = sim(ENV, *active, *doctor, fault="old_driver,cupti_12", code=1)
    assert f"API version 26, {wheel}/libcupti.so.12" in result.stdout
