"""Packs the GPU kit, moves it, and rehearses a few of its checks on the simulator."""

import itertools
import os
import re
import shutil
import signal
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="module")
def kit(build, tmp_path_factory):
    folder = tmp_path_factory.mktemp("kit")
    subprocess.run(
        [HERE / "pack", folder / "packed"], env=os.environ | {"KPROF_BUILD": str(build)}, check=True
    )
    return (folder / "packed").rename(folder / "moved here")


@pytest.fixture
def rehearse(kit, build, native, tmp_path):
    def rehearsal(*only, options=(), env=None, code=0):
        chosen = [f"--only={word}" for word in only]
        variables = {"OUT": tmp_path / "out"} | (env or {})
        return native(
            kit / "run", "--rehearse", build / "sim", *chosen, *options, env=variables, code=code
        ).stdout

    return rehearsal


def test_a_rehearsal_gives_verdicts_and_images_and_confirms_nothing(rehearse, tmp_path):
    output = rehearse(
        "trial_pass", "overlap", "exit_handler", "ask long names", "ask the combiner", "the Python"
    )
    assert output.startswith("REHEARSAL")
    verdicts = dict(
        re.findall(r"^(\w+): ([\w ]+)\. ", (tmp_path / "out/verdicts.txt").read_text(), re.MULTILINE)
    )
    assert verdicts["trial_pass"] == verdicts["exit_handler"] == verdicts["Q8"] == "rehearsed"
    assert verdicts["overlap"] == "needs hardware"
    assert verdicts["Q2"] == "simulator violation"
    assert not re.search(r"^ *(passed|answered)|: (partly )?(confirmed|answered)", output, re.MULTILINE)
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "log.txt",
        "summary.txt",
        "verdicts.txt",
        "images.tar.gz",
    }
    with tarfile.open(tmp_path / "out/images.tar.gz") as images:
        assert {"combiner_sum.image", "open_at_exit.json"} <= set(images.getnames())


def test_stdout_is_one_page_that_names_the_machine_and_each_verdict(rehearse, tmp_path):
    page = rehearse("main", "the cost of Start and Stop")
    assert page == (tmp_path / "out/summary.txt").read_text()
    for line in ("kprof \\d", "GPU: Simulated H100", "Driver: supports CUDA 13.0", "CUPTI: .*libcupti"):
        assert re.search(f"^{line}", page, re.MULTILINE)
    assert "The main job: needs hardware" in page
    assert re.search(r"^needs hardware \(\d\): modes, measure, known_work, overlap", page, re.MULTILINE)
    assert "Medians in ms" not in page  # the simulator's times are not figures
    assert len(page.splitlines()) < 20


def test_on_a_gpu_the_page_has_figures_and_only_the_first_few_failures(kit, native):
    script = """
import page
from check import FAILED, PASSED, Result
from claims import Claim
results = {f"bad {i}": Result(FAILED, ["why " * 100]) for i in range(8)}
results["good"] = Result(PASSED, ["a detail"], ["Start takes 3 ms"], ended_after=41)
claims = [Claim("works", "", ["good"], True), Claim("half", "", ["good", "unselected"], False)]
claims.append(Claim("broken", "", ["good", "bad 7"], False))
print(page.main_job(claims, results), *page.body(claims, results), sep="\\n")
"""
    lines = native(sys.executable, "-B", "-c", script, cwd=kit / "runner").stdout.splitlines()
    assert lines[:4] == [
        "The main job: confirmed, after 41 s",
        "FAILED (1): broken",
        "confirmed (1): works",
        "partly confirmed (1): half",
    ]
    assert lines[-4:] == ["- 2 more, which verdicts.txt lists", "", "Figures:", "- Start takes 3 ms"]
    assert len(lines) < 25


def test_the_main_job_comes_first_then_the_frameworks_and_the_experiments_last(kit, native):
    groups = [line.split()[0] for line in native(kit / "run", "--list").stdout.splitlines()]
    in_turn = [group for group, _ in itertools.groupby(groups)]
    assert in_turn[:2] == ["main", "frameworks"]
    assert in_turn.index("questions") == len(in_turn) - 1


@pytest.mark.parametrize(
    ("fault", "claim"),
    [
        ("no_push_in_auto_range", "push_in_auto_range"),
        ("no_row_under_push", "push_in_auto_range"),
        ("no_restart", "rewind"),
        ("graphs_do_not_run", "graph_runs"),
        ("fatal_error", "fatal_errors"),
        ("lose_counts", "first_warps"),
        ("drop_activity", "measure"),
        ("pm_overflow", "sample_in_capture"),
        ("pm_overflow", "exit_order"),
    ],
)
def test_a_gpu_that_breaks_an_assumption_fails_its_row(rehearse, fault, claim):
    page = rehearse(claim, env={"KPROF_SIM_FAULT": fault}, code=1)
    assert re.search(rf"^FAILED \(\d+\):.* {claim}\b", page, re.MULTILINE)
    assert "Failed checks:\n- " in page


def test_a_machine_without_counter_permission_blames_no_assumption(rehearse):
    page = rehearse(
        "rewind", "trace_in_callback", "kprof doctor", env={"KPROF_SIM_FAULT": "no_permission"}, code=1
    )
    assert "[permission_denied]" in page
    assert "blocked (1): rewind\n" in page
    assert "rehearsed (1): trace_in_callback\n" in page


@pytest.mark.parametrize("fault", ["", "cupti_12"])
def test_the_main_job_and_graphs_rehearse_on_either_major_version(rehearse, fault):
    page = rehearse("main", "graph_runs", "graph_overflow", env={"KPROF_SIM_FAULT": fault})
    assert ("API version 26" in page) == (fault == "cupti_12")
    assert "rehearsed (1): push_in_auto_range\n" in page


def test_the_doctor_is_tried_with_the_other_cuptis(rehearse):
    page = rehearse("other_cupti", "old_cupti", "cupti_11_4")
    assert re.search(r"^rehearsed \(\d\): other_cupti, old_cupti, .*cupti_11_4$", page, re.MULTILINE)


def test_the_toolkits_and_wheels_of_the_machine_are_searched(kit, native, tmp_path):
    wheel = tmp_path / "site/nvidia/cuda_cupti/lib/libcupti.so.12"
    toolkit = tmp_path / "cuda/extras/CUPTI/lib64/libcupti.so.11.8"
    for library in wheel, toolkit:
        library.parent.mkdir(parents=True)
        library.touch()
    (tmp_path / "link").symlink_to(tmp_path / "cuda")
    variables = {
        "PYTHONPATH": f"{kit}/runner:{tmp_path}/site",
        "CUDA_HOME": tmp_path / "link",
        "CUDA_PATH": tmp_path / "cuda",
    }
    script = "import installed; print(*installed.cupti_libraries(), sep='\\n')"
    found = native(sys.executable, "-B", "-c", script, env=variables).stdout.splitlines()
    assert [path for path in found if str(tmp_path) in path] == [str(wheel), str(toolkit)]


def test_the_checks_of_whole_programs_rehearse(rehearse):
    page = rehearse("forked_child", "signal_exit", "static_runtime")
    assert "rehearsed (2): signal_exit, forked_child\n" in page
    assert "needs hardware (1): static_runtime\n" in page


def test_nsight_compute_runs_only_on_request(rehearse):
    assert "ncu_agrees (it needs --with-ncu)" in rehearse("ncu_agrees")
    assert "needs hardware (1): ncu_agrees" in rehearse("ncu_agrees", options=["--with-ncu"])


def test_ctrl_c_still_gives_the_page(kit, build, tmp_path):
    with subprocess.Popen(
        [kit / "run", "--rehearse", build / "sim"],
        env=os.environ | {"OUT": str(tmp_path)},
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        # A job in the background inherits an ignored SIGINT.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as run:
        next(line for line in run.stderr if "kprof doctor finds nothing" in line)
        run.send_signal(signal.SIGINT)
        page, _ = run.communicate()
    assert run.returncode == 1
    assert re.search("To finish: run .*--only questions", page)


@pytest.mark.parametrize(
    ("nvidia_smi", "message"),
    [
        ("exit 9", "./dev verify --rehearse"),
        ("echo 'GPU 0: T4'; echo 'CUDA Version: 11.8'", "need a driver for CUDA 12"),
        ("if [ $# = 2 ]; then echo 7.0; else echo 'GPU 0: V100'; fi", "compute capability 7.0"),
    ],
)
def test_verify_says_why_it_cannot_run_before_it_builds(native, tmp_path, nvidia_smi, message):
    if Path("/dev/nvgpu").exists():
        pytest.skip("a Jetson has a GPU whatever nvidia-smi says")
    (tmp_path / "nvidia-smi").write_text(f"#!/bin/sh\n{nvidia_smi}\n")
    (tmp_path / "nvidia-smi").chmod(0o755)
    variables = {"PATH": f"{tmp_path}:{os.environ['PATH']}", "KPROF_BUILD": tmp_path / "build"}
    assert message in native(HERE.parent.parent / "dev", "verify", env=variables, code=1).stderr
    assert not (tmp_path / "build").exists()


def test_checks_that_find_no_time_fail_the_run(rehearse):
    assert "run --only gpu_checks" in rehearse("rewind", options=["--seconds", "1"], code=1)


def test_with_no_gpu_the_kit_fails(kit, build, native, tmp_path):
    command = [build / "sim" / "run", "--fault", "no_gpu", "--", kit / "run"]
    assert "FAILED: there is no GPU" in native(*command, env={"OUT": tmp_path}, code=1).stdout
    assert "no_gpu" in (tmp_path / "log.txt").read_text()


def test_a_kit_for_a_newer_cuda_than_the_drivers_says_how_to_get_another(rehearse):
    output = rehearse(env={"KPROF_SIM_FAULT": "old_driver"}, code=1)
    assert "built for CUDA 13, and the driver supports CUDA 12.2. Run ./dev verify" in output


def test_the_simulator_cannot_pass_for_a_gpu(kit, build, native, tmp_path):
    command = [build / "sim" / "run", "--", kit / "run"]
    assert "this GPU is simulated" in native(*command, env={"OUT": tmp_path}, code=1).stdout
    assert not (tmp_path / "verdicts.txt").exists()


def test_the_kit_holds_every_library_but_the_systems_own(kit, native):
    folders = f"{kit}/lib:{kit}/cudart"
    listing = native(shutil.which("ldd"), *(kit / "bin").iterdir(), env={"LD_LIBRARY_PATH": folders}).stdout
    outside = {name for name, path in re.findall(r"(\S+)\.so\S* => (.*)", listing) if str(kit) not in path}
    assert outside <= {
        "libc",
        "libm",
        "libdl",
        "librt",
        "libpthread",
        "libstdc++",
        "libgcc_s",
        "libasan",
        "libubsan",
    }


@pytest.mark.parametrize(
    ("replacement", "problem"), [("`a dead profiler", "fits 0 checks"), ("`the trial pass", "does not name")]
)
def test_the_page_and_the_checks_cannot_drift_apart(kit, native, replacement, problem):
    page = kit / "assumptions.md"
    original = page.read_text()
    page.write_text(original.replace("`a live profiler starts over", replacement))
    try:
        assert problem in native(kit / "run", "--list", code=2).stderr
    finally:
        page.write_text(original)
