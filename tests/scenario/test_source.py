"""Source mode in whole programs: its variables, its journal and the end of the process."""

import json
import signal

import pytest


def kernel_records(report):
    return [record for record in report["records"] if record["kind"] == "kernel"]


def test_a_variable_turns_source_mode_on_and_the_exit_saves_the_tables(sim, kprof, tmp_path):
    sim(
        "program_script",
        "+step",
        "1000",
        "1000",
        "-",
        env={"KPROF_MODE": "source", "KPROF_OUTPUT": "out.json"},
    )
    report = json.loads((tmp_path / "out.json").read_text())
    (kernel,) = kernel_records(report)
    assert (report["run"]["mode"], kernel["launches"]) == ("source", 2)
    assert "offset" in kprof("show", "out.json", "--table", "instructions", "--format", "csv").stdout


def test_the_command_takes_a_sample_interval_in_source_mode(sim, build):
    command, program = build / "bin" / "kprof", build / "bin" / "program_script"

    def samples(interval):
        flags = ["--mode", "source", "--sample-interval", interval, "--format", "json"]
        printed = sim(command, "run", *flags, "--", program, "100000")
        (kernel,) = kernel_records(json.loads(printed.stdout))
        return kernel["values"]["pc_samples"]

    assert samples("16ns") == pytest.approx(4 * samples("64ns"), rel=0.02)


def test_a_killed_run_keeps_the_samples_of_at_least_half_its_launches(sim, kprof):
    words = ["output=out.json", "mode=source", "session", "500", "report", *["1000"] * 7, "kill"]
    sim("program_script", *words, code=-signal.SIGKILL)
    finished, draft = kernel_records(json.loads(kprof("show", "out.json.journal", "--format", "json").stdout))
    assert "did not finish" not in finished["reason"]
    assert (draft["launches"], draft["status"]) == (4, "incomplete")
    assert "the run did not finish" in draft["reason"]
    assert draft["values"]["pc_samples"] > 1000
