"""Replay::application, `kprof replay`, and the preloading that it rests on."""

import json

import pytest

BY_HAND = {"KPROF_REPLAY": "application", "KPROF_METRICS": "basic", "KPROF_OUTPUT": "out.json"}
COMPUTE = "sm__throughput.avg.pct_of_peak_sustained_elapsed"


@pytest.fixture
def records(tmp_path):
    return lambda: json.loads((tmp_path / "out.json").read_text())["records"]


def test_kernels_that_wait_for_each_other_get_all_of_basic(sim, kprof, build, tmp_path, records):
    program = build / "bin" / "program_auto_handshake"
    result = sim("kprof", "replay", "--metrics", "basic", "-o", "out.json", "--", program)
    plan = json.loads(kprof("plan", "--chip", "h100", "--metrics", "basic", "--format", "json").stdout)
    (window,) = records()
    assert (window["name"], window["status"], window["replay"]) == ("profiler", "ok", "application")
    assert window["passes"] == plan["passes"] == (result.stdout + result.stderr).count("met: ")
    assert window["values"]["sm__warps_launched.sum"] == 2
    assert set(plan["metrics"]) <= set(window["values"])
    assert [path.name for path in tmp_path.iterdir()] == ["out.json"]


def test_nested_ranges_get_every_metric_and_json_stays_json(sim, build):
    words = ["+a", "1", "+b", "2", "-", "-", "4", "+c", "8", "-"]
    result = sim("kprof", "replay", "--format", "json", "--", build / "bin" / "program_script", *words)
    found = json.loads(result.stdout)["records"]
    assert [(r["name"], r["values"]["sm__warps_launched.sum"]) for r in found] == [
        ("b", 2),
        ("a", 3),
        ("c", 8),
    ]
    assert all(COMPUTE in record["values"] for record in found)


def test_a_run_says_how_many_passes_are_in(sim, records):
    for passes in (1, 2):
        sim("program_auto_handshake", env=BY_HAND)
        assert records()[0]["status"] == "incomplete"
        assert f"{passes} of its 9 passes" in records()[0]["reason"]


@pytest.mark.parametrize(
    ("arguments", "options", "cause"),
    [
        (["other"], {"env": BY_HAND}, "another program"),
        ([], {"env": BY_HAND, "device": "a100"}, "another GPU"),
        ([], {"env": BY_HAND | {"KPROF_METRICS": "memory"}}, "another metric set"),
    ],
)
def test_state_from_elsewhere_is_refused_and_kept(sim, records, arguments, options, cause):
    sim("program_auto_handshake", env=BY_HAND)
    assert cause in sim("program_auto_handshake", *arguments, **options).stderr
    assert records()[0]["status"] == "unavailable"
    sim("program_auto_handshake", env=BY_HAND)
    assert "2 of its 9 passes" in records()[0]["reason"]


def test_damaged_state_is_refused(sim, tmp_path):
    sim("program_auto_handshake", env=BY_HAND)
    (state,) = (tmp_path / "kprof-replay").iterdir()
    state.write_bytes(state.read_bytes()[:-1])
    assert "is damaged" in sim("program_auto_handshake", env=BY_HAND).stderr


def test_a_run_that_launches_something_else_is_unstable(sim, records):
    sim("program_auto_handshake", env=BY_HAND)
    sim("program_auto_handshake", env=BY_HAND | {"HANDSHAKE_EXTRA": "1"})
    assert records()[0]["status"] == "unstable"


def test_replay_names_what_went_wrong(sim, build):
    script = build / "bin" / "program_script"
    assert "cannot run" in sim("kprof", "replay", "--", "./missing", code=2).stderr
    assert "signal 9" in sim("kprof", "replay", "--", script, "+a", "1", "kill", code=1).stderr
    assert "nothing was measured" in sim("kprof", "replay", "--", script, "1", code=1).stderr
    assert "did you mean" in sim("kprof", "replay", "--metrics", "basik", "--", script, code=2).stderr


def test_a_report_that_cannot_be_saved_is_still_printed(sim, build, tmp_path):
    (tmp_path / "file").touch()
    flags = ["--metrics", "overview", "--format", "json", "-o", "file/out.json"]
    result = sim("kprof", "replay", *flags, "--", build / "bin" / "program_script", "+a", "3", "-", code=2)
    assert json.loads(result.stdout)["records"][0]["values"]["sm__warps_launched.sum"] == 3


def test_preloading_through_a_shell_script_leaves_the_file_to_the_program(sim, build, tmp_path, records):
    preload = f"LD_PRELOAD={build / 'lib' / 'libkprof_auto.so'}"
    wrapper = f"/bin/true; {build / 'bin' / 'program_script'} +a 3 -; /bin/true; /bin/true"
    sim("/usr/bin/env", preload, "KPROF_OUTPUT=out.json", "bash", "-c", wrapper)
    assert [path.name for path in tmp_path.iterdir()] == ["out.json"]
    assert [(record["name"], record["status"]) for record in records()] == [("a", "ok")]


def test_state_that_cannot_be_saved_leaves_the_records_within_reach(sim, records):
    words = ["session", "+a", "1", "-", "report", "report"]
    result = sim("program_script", *words, env=BY_HAND | {"KPROF_REPLAY_STATE": "/proc/self/no such folder"})
    assert "[replay_state]" in result.stderr
    assert "finished" in result.stdout
    assert [record["name"] for record in records()] == ["a"]
