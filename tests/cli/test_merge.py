"""`kprof merge`, and the files of a job's ranks."""

import json
import os
import shutil

import pytest


@pytest.fixture
def mpirun(build, native):
    """Runs four ranks on this machine's simulator."""
    program = shutil.which("mpirun")
    if program is None:
        (pytest.fail if "CI" in os.environ else pytest.skip)("Open MPI's mpirun is not installed")
    ranks = [build / "sim/run", "--", build / "bin/program_auto_rank"]
    settings = {"OMPI_ALLOW_RUN_AS_ROOT": 1, "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM": 1, "OMPI_MCA_plm": "isolated"}
    return lambda output: native(
        program, "--oversubscribe", "-n", 4, *ranks, env=settings | {"KPROF_OUTPUT": output}
    )


@pytest.fixture
def rank_file(tmp_path):
    def write(name, rank):
        report = {"format": "kprof", "version": 1, "run": {"rank": rank}, "records": [{"name": name}]}
        (tmp_path / name).write_text(json.dumps(report))
        return name

    return write


def warps_by_rank(report):
    return [(record["rank"], record["values"]["sm__warps_launched.sum"]) for record in report["records"]]


def test_four_ranks_give_four_files_that_merge(mpirun, kprof, tmp_path):
    mpirun("out-%r.json")
    files = sorted(path.name for path in tmp_path.iterdir())
    assert files == ["out-0.json", "out-1.json", "out-2.json", "out-3.json"]
    kprof("merge", *reversed(files), "-o", "job.json")
    job = json.loads((tmp_path / "job.json").read_text())
    assert warps_by_rank(job) == [(0, 1), (1, 2), (2, 3), (3, 4)]
    assert [device["rank"] for device in job["devices"]] == [0, 1, 2, 3]


def test_four_ranks_given_one_path_say_so_and_lose_nothing(mpirun, kprof, tmp_path):
    assert mpirun("out.json").stderr.count("[output_taken]") == 3
    job = json.loads(kprof("merge", *tmp_path.iterdir()).stdout)
    assert warps_by_rank(job) == [(0, 1), (1, 2), (2, 3), (3, 4)]


def test_the_merged_report_is_printed_unless_a_path_is_given(kprof, rank_file):
    job = json.loads(kprof("merge", rank_file("b", 1), rank_file("a", 0)).stdout)
    assert [(record["name"], record["rank"]) for record in job["records"]] == [("a", 0), ("b", 1)]


def test_the_journal_of_a_rank_that_died_is_not_left_out_in_silence(sim, kprof):
    for rank, code, ending in (0, 0, "exit"), (1, -9, "kill"):
        env = {"OMPI_COMM_WORLD_RANK": rank, "OMPI_COMM_WORLD_SIZE": 2, "KPROF_OUTPUT": "out-%r.json"}
        sim("program_script", "+a", rank + 1, "-", ending, env=env, code=code)
    assert '"out-1.json.journal" is not merged' in kprof("merge", "out-0.json").stderr
    for name in "out-1.json", "out-1.json.journal":
        result = kprof("merge", "out-0.json", name)
        assert (warps_by_rank(json.loads(result.stdout)), result.stderr) == ([(0, 1), (1, 2)], "")


def test_bad_input_is_named_and_nothing_is_written(kprof, rank_file, tmp_path):
    assert (
        "both hold rank 1" in kprof("merge", rank_file("a", 1), rank_file("b", 1), "-o", "job", code=2).stderr
    )
    assert '"missing"' in kprof("merge", "a", "missing", "-o", "job", code=2).stderr
    assert not (tmp_path / "job").exists()
