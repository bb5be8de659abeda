"""Hosts that fork, that exit from a signal handler, or that never use CUDA at all."""

import json
import os
import subprocess

import pytest

MODES = ["ranges", "kernels", "timeline"]


@pytest.fixture
def preloaded(build):
    return {"LD_PRELOAD": build / "lib" / "libkprof_auto.so", "KPROF_OUTPUT": "out.json"}


def grids(path):
    """The grid of each kernel in the profiler window."""
    (window,) = (record for record in json.loads(path.read_text())["records"] if record["kind"] == "range")
    assert window["status"] == "ok"
    return [kernel["grid"][0] for kernel in window["kernels"]]


@pytest.mark.parametrize("mode", MODES)
def test_workers_forked_before_cuda_starts_are_measured_in_files_of_their_own(sim, tmp_path, preloaded, mode):
    result = sim("program_unmarked_server", "early", env=preloaded | {"KPROF_MODE": mode})
    assert sorted(grids(path) for path in tmp_path.iterdir()) == [[2, 2], [3, 3]]
    assert not (tmp_path / "out.json").exists()
    assert "[forked]" not in result.stderr


def test_a_variable_keeps_children_inert(sim, tmp_path, preloaded):
    result = sim("program_unmarked_server", "early", env=preloaded | {"KPROF_FOLLOW_FORKS": "0"})
    assert result.stderr == ""
    assert list(tmp_path.iterdir()) == []


def test_a_child_forked_after_cuda_has_started_says_once_that_it_is_not_measured(sim, tmp_path, preloaded):
    result = sim("program_unmarked_server", "late", env=preloaded)
    assert result.stderr.count("[forked]") == 1
    assert [grids(path) for path in tmp_path.iterdir()] == [[1, 1]]


def test_a_child_forked_while_another_thread_loads_cupti_does_not_hang(sim):
    result = sim(
        "program_script", "metrics=sm__inst_executed.sum", "busy_forks", env={"KPROF_MODE": "ranges"}
    )
    assert set(result.stdout.splitlines()) == {"child: status 0", "finished"}
    assert "[forked]" in result.stderr


def test_a_child_of_a_process_with_no_session_may_start_its_own(sim, tmp_path):
    sim("program_script", "+a", "-", "worker", "output=out.json", "session", "+b", "2", "-", "end")
    (record,) = json.loads((tmp_path / "out.json").read_text())["records"]
    assert (record["name"], record["status"]) == ("b", "ok")


def test_a_child_of_an_explicit_session_says_so_once_too(sim):
    assert sim("program_script", "session", "+a", "2", "fork", "-").stderr.count("[forked]") == 1


@pytest.mark.parametrize("on_simulator", [False, True])
def test_a_preloaded_program_without_cuda_leaves_a_good_report_alone(
    build, tmp_path, preloaded, on_simulator
):
    (tmp_path / "out.json").write_text("a good report")
    simulator = [build / "sim" / "run", "--fault", "no_gpu", "--"] if on_simulator else []
    variables = [f"{name}={value}" for name, value in preloaded.items()]
    subprocess.run([*simulator, "env", *variables, "ls"], cwd=tmp_path, check=True, capture_output=True)
    assert os.listdir(tmp_path) == ["out.json"]
    assert (tmp_path / "out.json").read_text() == "a good report"


def test_a_preloaded_cuda_program_with_no_gpu_gets_a_report_that_says_so(sim, tmp_path, preloaded):
    sim("program_auto_no_ranges", env=preloaded, fault="no_gpu", code=None)
    assert [entry["code"] for entry in json.loads((tmp_path / "out.json").read_text())["diagnostics"]] == [
        "no_gpu"
    ]


@pytest.mark.parametrize("mode", MODES)
def test_exit_from_a_signal_handler_at_a_quiet_moment_writes_the_whole_report(sim, tmp_path, mode):
    sim(
        "program_script",
        "+a",
        "2",
        "-",
        "alarm:200000",
        "sleep",
        "kill",
        env={"KPROF_OUTPUT": "out.json", "KPROF_MODE": mode},
    )
    report = json.loads((tmp_path / "out.json").read_text())
    assert (report["records"][-1]["name"], report["run"]["complete"]) == ("a", True)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("microseconds", [3000, 7100, 13300])
def test_exit_from_a_signal_handler_at_any_moment_does_not_hang(sim, kprof, mode, microseconds):
    words = ["+a", "2", "wait", "-", "sleep", f"alarm:{microseconds}", "spin"]
    sim("program_script", *words, env={"KPROF_OUTPUT": "out.json", "KPROF_MODE": mode}, timeout=60)
    records = json.loads(kprof("show", "out.json", "--format", "json").stdout)["records"]
    assert "a" in [record["name"] for record in records]


def test_exit_from_a_signal_handler_that_interrupted_malloc_does_not_hang(sim, kprof):
    sim(
        "program_script", "+a", "2", "-", "alarm:200000", "heap", env={"KPROF_OUTPUT": "out.json"}, timeout=60
    )
    records = json.loads(kprof("show", "out.json", "--format", "json").stdout)["records"]
    assert [record["name"] for record in records] == ["a"]


def names_by_file(folder):
    reports = [json.loads(path.read_text()) for path in folder.glob("*.json")]
    return sorted([record["name"] for record in report["records"]] for report in reports)


def test_a_static_object_may_join_a_thread_that_is_only_then_measured(sim, tmp_path):
    sim("program_script", "+early", "-", "pool", env={"KPROF_OUTPUT": "out.json"}, timeout=60)
    assert names_by_file(tmp_path) == [["early", "late"]]


@pytest.mark.parametrize(("follow", "expected"), [("1", [["a"], ["b"]]), ("0", [])])
def test_workers_of_a_parent_that_has_not_used_kprof_get_a_file_each(sim, tmp_path, follow, expected):
    words = "worker +a 1 - end worker +b 1 - end"
    sim("program_script", *words.split(), env={"KPROF_OUTPUT": "out.json", "KPROF_FOLLOW_FORKS": follow})
    assert names_by_file(tmp_path) == expected


def test_a_worker_may_run_a_session_of_its_own_before_the_inherited_one(sim, tmp_path):
    words = "+parent - worker session +own 1 - stop +inherited 1 - end"
    result = sim("program_script", *words.split(), env={"KPROF_OUTPUT": "out.json"})
    assert names_by_file(tmp_path) == [["own", "inherited"], ["parent"]]
    assert "in use" not in result.stderr


def test_a_forked_worker_that_is_killed_keeps_every_finished_range_of_a_burst(sim, kprof, tmp_path):
    words = ["worker", *["+task", "1", "wait", "-"] * 200, "kill", "end"]
    sim("program_script", *words, env={"KPROF_OUTPUT": "out.json", "KPROF_MODE": "timeline"})
    (journal,) = tmp_path.glob("out.*.journal")
    report = json.loads(kprof("show", journal.name, "--format", "json").stdout)
    tasks = sum(record["name"] == "task" for record in report["records"])
    assert tasks == 200 or "reading_in_batches" in [entry["code"] for entry in report["diagnostics"]]
