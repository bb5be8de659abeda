"""One program in timeline and kernels modes, through `kprof annotate` and the trace format."""

import json
import os
import subprocess
import time
from collections import Counter, defaultdict

import pytest

PROGRAM = "program_auto_timeline"
WARPS = "sm__warps_launched.sum"


@pytest.fixture
def profile(sim, tmp_path):
    def run(mode, **variables):
        path = tmp_path / f"{mode}.json"
        sim(PROGRAM, env={"KPROF_MODE": mode, "KPROF_OUTPUT": path} | variables)
        return path

    return run


def kernels_of(report):
    return [record for record in report["records"] if record["kind"] == "kernel"]


def annotate(kprof, *arguments, **options):
    return json.loads(kprof("annotate", *arguments, "--format", "json", **options).stdout)


def test_every_launch_of_one_program_is_paired(kprof, profile, tmp_path):
    timeline, kernels = profile("timeline"), profile("kernels")
    report = annotate(kprof, timeline, kernels)
    assert report["annotation"] == {
        "paired": 9,
        "borrowed": 0,
        "unpaired_timeline": [],
        "unpaired_kernels": [],
    }
    launches = kernels_of(report)
    assert [launch["name"] for launch in launches] == ["tile", "tile", "first"] * 3
    assert [launch["values"][WARPS] for launch in launches] == [8, 8, 2, 8, 8, 2, 8, 8, 3]
    traced = kernels_of(json.loads(timeline.read_text()))
    assert [launch["values"]["kernel_time"] for launch in launches] == [
        r["values"]["kernel_time"] for r in traced
    ]

    assert (
        kprof("annotate", timeline, kernels, "-o", "both.json").stdout == "Paired 9 of 9 launches by key.\n"
    )
    assert json.loads((tmp_path / "both.json").read_text())["records"] == report["records"]


def test_with_a_filter_the_rest_are_listed_and_template_instances_stay_apart(kprof, profile):
    timeline = profile("timeline")
    kernels = profile(
        "kernels", KPROF_KERNEL="regex:tile.*64", KPROF_NAME_BASE="demangled", KPROF_LAUNCH_COUNT=1
    )
    report = annotate(kprof, timeline, kernels)
    assert [WARPS in launch["values"] for launch in kernels_of(report)] == [False, True] + [False] * 7
    assert Counter(entry["reason"] for entry in report["annotation"]["unpaired_timeline"]) == {
        "kernel": 6,
        "occurrence": 2,
    }
    text = kprof("annotate", timeline, kernels).stdout
    assert "Paired 1 of 9 launches" in text
    assert "6 launches: the other report has no launch of this kernel" in text
    assert any("tile<" in line and "64>" in line and line.endswith("2-3") for line in text.splitlines())

    report = annotate(kprof, timeline, kernels, "--by", "config")
    borrowers = [i for i, launch in enumerate(kernels_of(report)) if "borrowed" in launch.get("marks", [])]
    assert borrowers == [4, 7]
    assert kernels_of(report)[7]["values"][WARPS] == 8


def test_profiled_launches_that_the_timeline_left_out_are_listed(kprof, profile):
    report = annotate(kprof, profile("timeline", KPROF_KERNEL="first"), profile("kernels"))
    assert report["annotation"]["paired"] == 3
    assert [entry["reason"] for entry in report["annotation"]["unpaired_kernels"]] == ["kernel"] * 6


def test_annotate_fails_where_nothing_pairs_or_the_input_is_wrong(kprof, profile):
    timeline, kernels = profile("timeline", KPROF_KERNEL="first"), profile("kernels", KPROF_KERNEL="tile")
    assert "Paired 0 of 3" in kprof("annotate", timeline, kernels, code=1).stdout
    assert "timeline first" in kprof("annotate", kernels, timeline, code=2).stderr
    assert "config" in kprof("annotate", timeline, kernels, "--by", "name", code=2).stderr
    assert "KPROF_MODE=timeline" in kprof("show", kernels, "--format", "trace", code=2).stderr


def test_a_trace_has_a_track_per_stream_nested_ranges_and_counters(kprof, profile):
    path = profile("timeline")
    report = json.loads(path.read_text())
    events = json.loads(kprof("show", path, "--format", "trace").stdout)["traceEvents"]
    tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
    slices = [event for event in events if event["ph"] == "X"]
    records = {record["id"]: record for record in report["records"]}
    assert sorted(event["args"]["record"] for event in slices) == sorted(records)

    spans = defaultdict(list)
    for event in slices:
        record = records[event["args"]["record"]]
        start, length = round(event["ts"] * 1000), round(event["dur"] * 1000)
        assert event["name"] == record["name"]
        assert length == record["values"]["elapsed" if record["kind"] == "range" else "kernel_time"]
        title = "Ranges" if record["kind"] == "range" else f"Stream {record['launch']['stream']}"
        assert tracks[event["tid"]].split(" (")[0] == title
        spans[event["tid"]].append((start, start + length))
    assert not any(a < c < b < d for track in spans.values() for a, b in track for c, d in track)

    assert {event["name"] for event in events if event["ph"] == "C"} == {
        "sm_activity",
        "issue_activity",
        "tensor_activity",
        "dram_read_bandwidth",
        "dram_write_bandwidth",
    }


def test_finished_launches_reach_the_journal_while_the_program_runs(build, kprof, tmp_path):
    path = tmp_path / "killed.json"
    variables = {"KPROF_MODE": "timeline", "KPROF_OUTPUT": str(path), "KPROF_SAMPLE_INTERVAL": "0"}
    command = [build / "sim" / "run", "--", build / "bin" / PROGRAM, "linger"]

    def shown():
        result = kprof("show", path, "--format", "json", code=None)
        return json.loads(result.stdout) if result.returncode == 0 else {"records": []}

    with subprocess.Popen(command, env=os.environ | variables) as program:
        deadline = time.monotonic() + 60
        while len(shown()["records"]) < 15 and time.monotonic() < deadline:
            time.sleep(0.1)
        program.kill()
    assert Counter(record["kind"] for record in shown()["records"]) == {"kernel": 9, "range": 6}
    assert shown()["run"]["complete"] is False
