"""Hosts with signals, threads and ways to end of their own, and kernels with few registers."""

import json

import pytest

HOST = "program_auto_host"


def variables(mode):
    return {"KPROF_MODE": mode, "KPROF_OUTPUT": "out.json"}


def of_kind(report, kind):
    return [record for record in report["records"] if record["kind"] == kind]


@pytest.mark.parametrize("mode", ["ranges", "timeline"])
def test_no_thread_of_kprof_takes_a_signal(sim, mode):
    assert sim(HOST, "sigwait", env=variables(mode)).stdout == "clean shutdown\n"


@pytest.mark.parametrize("mode", ["ranges", "timeline"])
def test_the_process_ends_with_its_last_thread_and_the_report_is_written(sim, tmp_path, mode):
    assert sim(HOST, "pthread_exit", env=variables(mode), timeout=60).stdout == "last thread ends\n"
    report = json.loads((tmp_path / "out.json").read_text())
    assert report["run"]["complete"]
    assert [record["status"] for record in of_kind(report, "range")] == ["ok"] * 4


def test_a_worker_that_skips_exit_handlers_keeps_its_finished_ranges(sim, kprof):
    sim(HOST, "worker", env=variables("timeline"))
    report = json.loads(kprof("show", "out.json", "--format", "json").stdout)
    assert [record["status"] for record in of_kind(report, "range")] == ["ok"] * 3
    assert len(of_kind(report, "kernel")) == 3
    assert any("1 range " in entry["message"] for entry in report["diagnostics"])


def test_a_busy_worker_keeps_its_first_ranges_and_says_that_it_lacks_the_rest(sim, kprof):
    sim(HOST, "busy_worker", env=variables("timeline") | {"KPROF_SAMPLE_INTERVAL": 0})
    shown = kprof("show", "out.json", "--format", "json").stdout
    kept = len(of_kind(json.loads(shown), "range"))
    assert kept >= 32
    assert kept == 200 or "unread_ranges" in shown


def test_read_each_range_keeps_every_range_of_a_busy_worker(sim, kprof):
    strict = {"KPROF_SAMPLE_INTERVAL": 0, "KPROF_READ_EACH_RANGE": 1}
    sim(HOST, "busy_worker", env=variables("timeline") | strict)
    assert len(of_kind(json.loads(kprof("show", "out.json", "--format", "json").stdout), "range")) == 200


@pytest.mark.parametrize("interval", ["0", "1ms"])
def test_the_session_ends_before_the_exit_handlers_of_tracing_and_sampling(sim, tmp_path, interval):
    # The simulator ends the process if CUPTI is called after one of them.
    sim(HOST, env=variables("timeline") | {"KPROF_SAMPLE_INTERVAL": interval})
    assert len(of_kind(json.loads((tmp_path / "out.json").read_text()), "kernel")) == 3


@pytest.mark.parametrize("mode", ["kernels", "timeline"])
def test_registers_read_at_least_16(sim, corpus, tmp_path, mode):
    recorded = json.loads(min((corpus / "launches").glob("*.json")).read_text())
    recorded["launches"] = [
        {
            "mangled": "first",
            "function": "first",
            "grid": [1, 1, 1],
            "block": [32, 1, 1],
            "values": {"launch__registers_per_thread": 4},
        }
    ]
    (tmp_path / "few.json").write_text(json.dumps(recorded))
    sim(HOST, playback=tmp_path / "few.json", env=variables(mode))
    kernels = of_kind(json.loads((tmp_path / "out.json").read_text()), "kernel")
    assert [kernel["values"]["launch__registers_per_thread"] for kernel in kernels] == [16] * 3
