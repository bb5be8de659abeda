"""Variables that have no effect, and paths and names as people write them."""

import json

import pytest

WORK = ["+a", "1", "-"]


@pytest.fixture
def remarks(sim):
    """Runs the words with these variables, and gives the lines that remark on a setting."""

    def run(*words, **variables):
        env = {f"KPROF_{name}": value for name, value in variables.items()}
        lines = sim("program_script", *words, env=env).stderr.splitlines()
        return [line for line in lines if "[unused_option]" in line]

    return run


def test_each_variable_that_starts_no_session_gets_a_line(remarks):
    first, second = remarks(*WORK, *WORK, RANGE="a", LABELS="n=1", UNMEASURED="skip")
    assert "KPROF_RANGE starts no session; unless the program starts one itself" in first
    assert "KPROF_LABELS" in second


def test_follow_forks_is_a_variable_like_the_others_but_code_cannot_set_it(remarks, sim):
    (slip,) = remarks(*WORK, FOLLOW_FORK="0")
    assert "Did you mean KPROF_FOLLOW_FORKS?" in slip
    bad = sim("program_script", *WORK, env={"KPROF_OUTPUT": "out.json", "KPROF_FOLLOW_FORKS": "maybe"})
    assert "KPROF_FOLLOW_FORKS: follow_forks cannot be" in bad.stderr
    assert 'there is no option "follow_forks"' in sim("program_script", "follow_forks=0", code=1).stdout


def test_variables_that_do_their_job_get_none(remarks):
    assert remarks(*WORK, RANGE="a", LABELS="n=1", OUTPUT="out.json") == []
    assert remarks("session", *WORK, "stop", *WORK, RANGE="a") == []
    same = {"METRICS": "Overview", "MODE": "ranges", "OUTPUT": "out.json"}
    assert remarks("metrics=overview", "output=out.json", "session", *WORK, "stop", **same) == []


@pytest.mark.parametrize(
    ("option", "variable", "value"),
    [
        ("mode=ranges", "MODE", "kernels"),
        ("mode=ranges", "METRIC", "basic"),
        ("metrics=overview", "METRICS", "basic"),
        ("output=mine.json", "OUTPUT", "out.json"),
        ("from_start=1", "FROM_START", "0"),
        ("ranges=a", "RANGE", "b"),
        ("labels=n=1", "LABELS", "n=2,m=3"),
        ("mode=ranges", "SAMPLE_INTERVAL", "50us"),
        ("mode=ranges", "REPLAY_STATE", "state"),
        ("mode=ranges", "LAUNCH_COUNT", "1"),
        ("mode=kernels", "REPLAY", "loop"),
        ("mode=timeline", "METRICS", "basic"),
    ],
)
def test_a_variable_that_sessions_ignore_gets_one_line(remarks, option, variable, value):
    (line,) = remarks(option, "session", "stop", "session", "stop", **{variable: value})
    assert f"KPROF_{variable}" in line


def test_the_variables_that_replay_sets_unasked_get_none(sim, build):
    words = ["metrics=overview", "output=mine.json", "session", *WORK, "stop"]
    result = sim("kprof", "replay", "--", build / "bin" / "program_script", *words, code=None)
    assert "finished" in result.stderr
    assert "[unused_option]" not in result.stderr


def test_a_set_with_a_capital_and_a_path_in_the_home_folder(sim, tmp_path):
    env = {"KPROF_METRICS": "Overview", "KPROF_OUTPUT": "~/x.html", "HOME": tmp_path / "home"}
    assert sim("program_script", *WORK, env=env).stderr.count("[output_is_json]") == 1
    assert json.loads((tmp_path / "home/x.html").read_text())["records"][0]["status"] == "ok"


def test_a_preloaded_session_writes_where_the_program_started(sim, build, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    env = {"KPROF_OUTPUT": "out.json", "LD_PRELOAD": build / "lib" / "libkprof_auto.so"}
    sim("program_change_folder", "elsewhere", env=env)
    assert json.loads((tmp_path / "out.json").read_text())["records"][0]["name"] == "moved"
    assert list((tmp_path / "elsewhere").iterdir()) == []


def test_a_rerun_keeps_what_a_crashed_run_measured(sim, kprof):
    env = {"KPROF_OUTPUT": "out.json"}
    sim("program_script", "+lost", "1", "-", "kill", env=env, code=-9)
    assert "out.json.crashed-1.journal" in sim("program_script", *WORK, env=env).stderr
    assert "lost" in kprof("show", "out.json.crashed-1.journal").stdout
