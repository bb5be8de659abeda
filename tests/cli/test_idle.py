"""The host's calls and the GPU's idle gaps, as `kprof show` gives them."""

import csv
import json
import re

from sample_reports import save_idle_report


def test_the_text_says_why_the_gpu_idled(kprof, tmp_path):
    text = kprof("show", save_idle_report(tmp_path / "r.json")).stdout
    assert re.search(r"host_late +610 ns +100.0% +1 +the host had not launched", text)
    assert re.search(r"610 ns +400 ns +host_late +cudaMalloc +late", text)


def test_the_gaps_are_a_table(kprof, tmp_path):
    printed = kprof("show", save_idle_report(tmp_path / "r.json"), "--table", "idle_gaps", "--format", "csv")
    (gap,) = csv.DictReader(printed.stdout.splitlines())
    assert (gap["start"], gap["end"], gap["cause"], gap["next_kernel"]) == (
        "400",
        "1010",
        "host_late",
        "late",
    )


def test_the_trace_has_an_arrow_from_each_launch_to_its_kernel(kprof, tmp_path):
    trace = kprof("show", save_idle_report(tmp_path / "r.json"), "--format", "trace").stdout
    events = json.loads(trace)["traceEvents"]
    slices = {(e["pid"], e["tid"], e["ts"]): e["name"] for e in events if e["ph"] == "X"}
    ends = {(e["id"], e["ph"]): slices[e["pid"], e["tid"], e["ts"]] for e in events if e["ph"] in "sf"}
    arrows = [(ends[arrow, "s"], ends[arrow, "f"]) for arrow, end in ends if end == "s"]
    assert arrows == [("cudaLaunchKernel", "early"), ("cudaLaunchKernel", "late")]
    (gap,) = (event for event in events if event.get("cat") == "idle")
    assert (gap["name"], gap["dur"], gap["args"]["culprit"]) == ("host_late", 0.61, "cudaMalloc")


def test_a_table_of_calls_with_impossible_times_is_still_shown(kprof, tmp_path):
    path = save_idle_report(tmp_path / "r.json")
    report = json.loads(path.read_text())
    report["tables"][0]["columns"]["start"]["integers"] = [-(2**53), 2**53, 2000]
    path.write_text(json.dumps(report))
    for shown_as in ("text", "trace", "html"):
        assert "early" in kprof("show", path, "--format", shown_as).stdout
