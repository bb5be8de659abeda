"""Packs the GPU kit, moves it, and rehearses a few of its checks on the simulator."""

import os
import re
import shutil
import subprocess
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
        "verdicts.txt",
        "images.tar.gz",
    }
    with tarfile.open(tmp_path / "out/images.tar.gz") as images:
        assert {"combiner_sum.image", "open_at_exit.json"} <= set(images.getnames())


def test_a_step_that_cupti_refuses_fails_its_assumption(rehearse):
    output = rehearse("rewind", env={"KPROF_SIM_FAULT": "no_live_set_config"}, code=1)
    assert "rewind: FAILED" in output


def test_checks_that_find_no_time_fail_the_run(rehearse):
    assert "run --only gpu_checks" in rehearse("rewind", options=["--seconds", "1"], code=1)


def test_with_no_gpu_the_kit_fails(kit, build, native, tmp_path):
    command = [build / "sim" / "run", "--fault", "no_gpu", "--", kit / "run"]
    assert "FAILED: there is no GPU" in native(*command, env={"OUT": tmp_path}, code=1).stdout
    assert "no_gpu" in (tmp_path / "log.txt").read_text()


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
