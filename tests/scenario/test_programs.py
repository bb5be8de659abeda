"""Whole programs: the implicit session, trouble in the environment, and every way to end."""

import json
import os
import pty
import resource
import signal
import subprocess

import pytest

WARPS = "sm__warps_launched.sum"
OUTPUT = {"KPROF_OUTPUT": "out.json"}


def read(path):
    return json.loads(path.read_text())


def ranges(report):
    """(name, status, warps) of each range."""
    return [
        (record["name"], record["status"], record.get("values", {}).get(WARPS))
        for record in report["records"]
        if record["kind"] == "range"
    ]


def said(report, code):
    return " ".join(
        f"{entry['message']} {entry['fix']}" for entry in report["diagnostics"] if entry["code"] == code
    )


@pytest.fixture
def script(sim, tmp_path):
    """Runs program_script with KPROF_OUTPUT=out.json."""
    return lambda words, env=OUTPUT, **options: sim("program_script", *words.split(), env=env, **options)


@pytest.fixture
def shown(kprof):
    return lambda: json.loads(kprof("show", "out.json", "--format", "json").stdout)


@pytest.mark.parametrize("variant", ["runtime", "driver", "second_gpu"])
def test_a_window_that_opens_before_any_context_gives_one_record(sim, tmp_path, variant):
    result = sim("program_auto_no_ranges", variant, device="h100,h100", env=OUTPUT)
    report = read(tmp_path / "out.json")
    assert ranges(report) == [("profiler", "ok", 1)]
    assert report["records"][0]["device"] == (1 if variant == "second_gpu" else 0)
    assert "finished: cudaSuccess" in result.stdout
    assert ("GPU 0 has no context" in result.stdout) == (variant == "second_gpu")


def test_without_variables_a_linked_program_is_left_alone(sim, tmp_path):
    result = sim("program_auto_no_ranges", env={"KPROF_SIM_LOG": "calls"})
    assert result.stderr == ""
    assert "cupti" not in (tmp_path / "calls").read_text()
    assert [path.name for path in tmp_path.iterdir()] == ["calls"]


def test_at_load_kprof_only_subscribes(sim, tmp_path):
    sim("program_auto_no_ranges", env=OUTPUT | {"KPROF_SIM_LOG": "calls"})
    calls = [line.split("\t")[0] for line in (tmp_path / "calls").read_text().splitlines()]
    at_load = calls[: calls.index("cudaProfilerStart")]
    assert "cuptiSubscribe" in at_load
    assert not {"cuInit", "cuptiProfilerInitialize"} & set(at_load)


def test_kprof_kernel_implies_kernels_mode_and_the_default_file(sim, tmp_path):
    result = sim("program_auto_no_ranges", env={"KPROF_KERNEL": "regex:^kern"})
    (path,) = tmp_path.glob("kprof-*.json")
    assert str(path) in result.stderr
    assert [(record["kind"], record["name"]) for record in read(path)["records"]] == [
        ("kernel", "kernel"),
        ("range", "profiler"),
    ]


def test_the_implicit_session_starts_at_the_first_range(script, tmp_path):
    script("100 +a 3 -")
    assert ranges(read(tmp_path / "out.json")) == [("a", "ok", 3)]


def test_the_implicit_session_prints_a_mistake_and_measures_nothing(script, tmp_path):
    result = script("+a 3 -", env={"KPROF_METRICS": "dram_byte"})
    assert 'did you mean "dram_bytes"' in result.stderr
    assert "finished" in result.stdout
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("others", [{}, OUTPUT])
def test_a_misspelt_variable_gets_a_suggestion(script, others):
    slips = {"KPROF_METRIC": "basic", "KPROF_KERNEL_NAME": "gemm", "KPROF_OF_MY_OWN": "1"}
    printed = script("+a 3 -", env=slips | others).stderr
    assert "Did you mean KPROF_METRICS?" in printed
    assert "Did you mean KPROF_KERNEL?" in printed
    assert printed.count("[unused_option]") == 2


def test_an_explicit_session_suspends_the_implicit_one_and_they_share_the_file(script, tmp_path):
    script("+before 1 - session +during 2 - report stop +after 3 - session +again 4 - stop")
    report = read(tmp_path / "out.json")
    assert ranges(report) == [
        ("before", "ok", 1),
        ("during", "ok", 2),
        ("after", "ok", 3),
        ("again", "ok", 4),
    ]
    assert report["diagnostics"] == []
    assert [path.name for path in tmp_path.iterdir()] == ["out.json"]


@pytest.mark.parametrize("variable", ["BUILD_WORKING_DIRECTORY", "TEST_UNDECLARED_OUTPUTS_DIR"])
def test_a_relative_path_follows_bazel(script, tmp_path, variable):
    (tmp_path / "workspace").mkdir()
    script("+a 3 -", env=OUTPUT | {variable: tmp_path / "workspace"})
    assert ranges(read(tmp_path / "workspace" / "out.json")) == [("a", "ok", 3)]


@pytest.mark.parametrize("mode", ["ranges", "kernels", "timeline"])
@pytest.mark.parametrize(
    ("fault", "code", "fix"),
    [
        ("no_gpu", "no_gpu", "CUDA_VISIBLE_DEVICES"),
        ("no_permission", "permission_denied", "NVreg_RestrictProfilingToAdminUsers=0"),
        ("cupti_taken", "cupti_taken", "without nsys"),
        ("counters_busy", "counters_busy", "dcgmi profile --pause"),
        ("old_driver", "old_driver", "Update the driver"),
        ("unsupported_gpu", "unsupported_gpu", "7.5"),
    ],
)
def test_trouble_in_the_environment_is_named_once_with_its_fix(script, tmp_path, mode, fault, code, fix):
    result = script(f"mode={mode} session +a 3 - +b 3 -", fault=fault)
    report = read(tmp_path / "out.json")
    assert "finished" in result.stdout
    assert fix in said(report, code)
    assert result.stderr.count(f"[{code}]") == 1
    assert [warps for _, _, warps in ranges(report)] == [None, None]
    can_trace = fault in ("no_permission", "counters_busy", "unsupported_gpu")
    assert all(("kernel_time" in record.get("values", {})) == can_trace for record in report["records"])


def test_with_no_driver_the_program_finishes_and_the_report_says_why(native, tmp_path):
    if os.path.exists("/dev/nvidiactl"):
        pytest.skip("this machine has a driver")
    result = native("program_script", "+a", "3", "-", env=OUTPUT)
    report = read(tmp_path / "out.json")
    assert "finished" in result.stdout
    assert "Install NVIDIA's driver" in said(report, "no_driver")
    assert ranges(report) == [("a", "unavailable", None)]


@pytest.mark.parametrize("mode", ["ranges", "kernels"])
@pytest.mark.parametrize(("death", "number"), [("kill", signal.SIGKILL), ("segfault", signal.SIGSEGV)])
def test_every_finished_record_survives_a_death(script, shown, mode, death, number):
    sanitizer = {"ASAN_OPTIONS": "handle_segv=0"}
    script(f"mode={mode} session +a 1 - +open +b 2 - 4 {death}", env=OUTPUT | sanitizer, code=-number)
    assert ranges(shown()) == [("a", "ok", 1), ("b", "ok", 2)]
    assert shown()["run"]["complete"] is False


def test_a_timeline_reaches_the_journal_while_the_program_runs(script, shown):
    script("mode=timeline session +a 1 - wait sleep kill", code=-signal.SIGKILL)
    assert [record["name"] for record in shown()["records"]] == ["first", "a"]


@pytest.mark.parametrize("mode", ["ranges", "kernels"])
def test_records_before_a_faulting_kernel_survive(script, shown, mode):
    script(f"mode={mode} session +a 1 - +b fault - +c 1 -")
    assert [entry[:2] for entry in ranges(shown())] == [
        ("a", "ok"),
        ("b", "launch_failed"),
        ("c", "launch_failed"),
    ]


def test_a_timeline_blames_a_fault_that_a_reset_follows(script, tmp_path):
    script("mode=timeline session +a fault - reset")
    assert ranges(read(tmp_path / "out.json")) == [("a", "launch_failed", None)]


def test_records_written_before_the_disk_filled_survive(script, shown):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (20_000, 20_000))

    result = script("session " + "+a 2 - " * 40, preexec_fn=fill_disk)
    assert "finished" in result.stdout
    assert "[journal_failed]" in result.stderr
    assert set(ranges(shown())) == {("a", "ok", 2)}
    assert shown()["run"]["complete"] is False


@pytest.mark.parametrize("mode", ["ranges", "kernels", "timeline"])
@pytest.mark.parametrize(
    "words", ["session +a 2 exit", "static +a 2 exit", "session +a 2 reset exit", "+a 2 exit"]
)
def test_exit_inside_a_range_ends_cleanly(script, tmp_path, mode, words):
    script(f"mode={mode} {words}", env=OUTPUT | {"KPROF_MODE": mode})
    report = read(tmp_path / "out.json")
    assert ranges(report) == [("a", "incomplete", None if mode == "timeline" else 2)]
    assert report["run"]["complete"] is True


@pytest.mark.parametrize("start", ["session", "static"])
def test_exit_from_inside_a_launch_does_not_hang_and_keeps_the_finished_records(script, shown, start):
    result = script(f"mode=kernels interrupt {start} +a 1 - +b 2")
    assert "exit interrupted" in result.stderr
    assert ranges(shown()) == [("a", "ok", 1)]
    assert shown()["run"]["complete"] is False


@pytest.mark.parametrize("mode", ["ranges", "kernels", "timeline"])
def test_a_forked_child_is_inert(script, tmp_path, mode):
    result = script(f"mode={mode} session +a 2 fork 3 -")
    assert "child: 0 records\nchild: status 0" in result.stdout
    assert ranges(read(tmp_path / "out.json")) == [("a", "ok", None if mode == "timeline" else 5)]


def test_a_long_run_shows_progress_on_a_terminal_only(build, script, tmp_path):
    words = "mode=kernels session 1 sleep 1"
    assert "profiled" not in script(words).stderr
    reader, terminal = pty.openpty()
    command = [build / "sim" / "run", "--", build / "bin" / "program_script", *words.split()]
    subprocess.run(command, stderr=terminal, stdout=subprocess.DEVNULL, cwd=tmp_path, check=True)
    assert b"2 launches profiled" in os.read(reader, 4096)


def test_kprof_disable_compiles_the_macro_out(native, tmp_path):
    native("program_disabled", env=OUTPUT)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("strict", ["0", "1"])
def test_a_crash_says_how_many_ranges_had_ended_unread(script, shown, strict):
    words = "session " + "+a 1 - " * 110 + "kill"
    script(words, env=OUTPUT | {"KPROF_READ_EACH_RANGE": strict}, fault="slow_start", code=-signal.SIGKILL)
    report = shown()
    unread = 110 - len(ranges(report))
    assert (f"the records of {unread} range" in said(report, "unread_ranges")) == (unread != 0)
    assert bool(said(report, "reading_in_batches")) == (strict == "0")
    assert strict == "0" or unread == 0


@pytest.mark.parametrize("mode", ["ranges", "kernels", "timeline"])
def test_exit_after_a_fatal_error_of_cupti_writes_the_report(script, tmp_path, mode):
    result = script("+a 1 -", env=OUTPUT | {"KPROF_MODE": mode}, fault="fatal_error")
    report = read(tmp_path / "out.json")
    assert ranges(report) == [("a", "unavailable", None)]
    assert report["run"]["complete"] is True
    assert result.stderr.count("[cupti_failed]") == 1


def test_a_program_with_the_static_runtime_is_told_how_to_run_on_the_simulator(sim):
    result = sim("gpu_workload_static", "window", code=87)
    assert "gpu_workload_static is linked with the static CUDA runtime" in result.stderr
    assert "-cudart shared" in result.stderr


@pytest.mark.parametrize(("mode", "device"), [("kernels", "h100"), ("timeline", "t4")])
def test_the_launches_of_thrust_and_cub_are_recorded(sim, tmp_path, mode, device):
    sim("program_auto_thrust", device=device, env=OUTPUT | {"KPROF_MODE": mode})
    kernels = [record for record in read(tmp_path / "out.json")["records"] if record["kind"] == "kernel"]
    assert {record["status"] for record in kernels} == {"ok"}
    # A million values are reduced in two steps, and a hundred in one.
    names = [record["name"] for record in kernels]
    assert names == ["DeviceReduceKernel", "DeviceReduceSingleTileKernel", "DeviceReduceSingleTileKernel"]
