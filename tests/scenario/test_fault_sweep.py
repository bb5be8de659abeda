"""Fails each of kprof's CUDA, CUPTI and NVPERF calls in turn, at each of its occurrences."""

import functools
import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

WARPS = "sm__warps_launched.sum"
SCENARIOS = {
    "ranges": "context session +outer 1 +inner 2 - - measure",
    "replay": "context metrics=sm__inst_executed.sum,smsp__sass_inst_executed.sum session measure",
    "kernels": "context mode=kernels session +outer 1 +inner 2 - -",
    "timeline": "context mode=timeline sample_interval=10ms session +outer 1 +inner 2 - -",
}
# Freeing a host object, in a destructor. Its failure can cost memory, but no value.
SILENT = (
    "NVPW_CounterDataCombiner_Destroy",
    "NVPW_MetricsEvaluator_Destroy",
    "cuptiProfilerHostDeinitialize",
)
# A measurement stays ok without the compiler's facts, since its counters and times are whole.
ATTRIBUTE_CALLS = ("cuFuncGetAttribute", "cuKernelGetAttribute")


def own_calls(log):
    """(function, nth) of each call that kprof made."""
    rows = [line.split("\t") for line in log.read_text().splitlines()]
    return [
        (row[0], row[1]) for row in rows if row[2] == "direct" and "kprof" in row[3] and "sim" not in row[3]
    ]


def identity(record):
    return (record["kind"], record["name"], tuple(record["path"]))


def is_count(name):
    return (
        name.startswith("launch__") or name == "kernel_time" or (name.endswith(".sum") and "time" not in name)
    )


def is_compiler_fact(name):
    return name.startswith(("launch__", "sm__maximum_warps_"))


def wrong_values(report, healthy, failed):
    """Where a readable record differs from the healthy run's. Only an incomplete one may lack a value."""
    known = {identity(record): record["values"] for record in healthy["records"]}
    statuses = {record["status"] for record in report["records"]}
    # A range that was lost takes its boundaries' time with it, and a timeline runs on the host's clock.
    same_time = healthy["run"]["mode"] != "timeline" and statuses == {"ok"}
    for record in report["records"]:
        values = record.get("values", {})
        expected = known.get(identity(record), {})
        names = {"ok": set(expected), "incomplete": set(expected) & set(values)}.get(record["status"], ())
        if record["name"] == "measured" and failed in ATTRIBUTE_CALLS:
            names = [name for name in names if name in values or not is_compiler_fact(name)]
        if record["status"] == "ok" and not expected:
            yield f"{record['name']} is not in the healthy run"
        for name in names:
            if (same_time or is_count(name)) and values.get(name) != pytest.approx(expected[name]):
                yield f"{record['name']} has {name} = {values.get(name)}, not {expected[name]}"


def run_script(sim, tmp_path, words, name, **env):
    """The run's report and None, or None and how it failed."""
    files = {"KPROF_OUTPUT": f"{name}.json", "KPROF_SIM_LOG": f"{name}.log"}
    result = sim("program_script", *words.split(), env=files | env, code=None)
    if result.returncode != 0 or "finished" not in result.stdout:
        return None, f"exit {result.returncode}: {result.stdout} {result.stderr}"
    return json.loads((tmp_path / f"{name}.json").read_text()), None


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_any_one_call_may_fail(sim, tmp_path, scenario):
    run = functools.partial(run_script, sim, tmp_path, SCENARIOS[scenario])
    healthy, failure = run("healthy")
    assert failure is None
    assert {record["status"] for record in healthy["records"]} == {"ok"}
    calls = own_calls(tmp_path / "healthy.log")
    assert len(calls) > 150

    def problems(call):
        function, nth = call
        name = f"{function}-{nth}"
        report, failure = run(name, KPROF_SIM_FAIL=f"{function}:{nth}")
        found = [failure] if failure else list(wrong_values(report, healthy, function))
        has_failed = "\tfailed" in (tmp_path / f"{name}.log").read_text()
        if (
            report
            and has_failed
            and function not in SILENT
            and function not in json.dumps(report["diagnostics"])
        ):
            found.append("no diagnostic names the call")
        return [f"{name}: {problem}" for problem in found]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = [problem for each in pool.map(problems, calls) for problem in each]
    assert not found, "\n".join(found)
    # A timed thread's calls need not recur, but nearly all others must have been reached and failed.
    assert sum("\tfailed" in log.read_text() for log in tmp_path.glob("*.log")) > 0.9 * len(calls)


# Each scenario with the value that its kernel must have. The sweeps above cover the start of a session.
SOURCE_SCENARIOS = {
    "samples": ("context mode=source session 1000 1000 measure", "pc_samples"),
    "counts": ("context mode=source instruction_counts=on session 1000 1000", "instruction_executions"),
}
# How many occurrences of each call are failed, by the start of its name. Later ones only repeat these.
SOURCE_CALLS = {
    "cuptiPCSamplingGetNum": 1,
    "cuptiPCSamplingGetStall": 1,
    "cuptiSassMetricsGetProperties": 1,
    "cuptiPCSampling": 5,
    "cuptiSassMetrics": 3,
    "cuptiGetCubinCrc": 1,
    "cuCtxSynchronize": 4,
}


def is_swept(call):
    function, nth = call
    return int(nth) <= next((most for start, most in SOURCE_CALLS.items() if function.startswith(start)), 0)


@pytest.mark.parametrize("scenario", SOURCE_SCENARIOS)
def test_any_one_call_of_source_mode_may_fail(sim, tmp_path, scenario):
    words, value = SOURCE_SCENARIOS[scenario]
    run = functools.partial(run_script, sim, tmp_path, words)
    healthy, failure = run("healthy")
    assert failure is None
    expected = next(record for record in healthy["records"] if record["kind"] == "kernel")["values"][value]
    calls = list(filter(is_swept, own_calls(tmp_path / "healthy.log")))
    assert len(calls) > 15

    def problems(call):
        name = "-".join(call)
        report, failure = run(name, KPROF_SIM_FAIL=":".join(call))
        if failure:
            return [f"{name}: {failure}"]
        found = [] if call[0] in json.dumps(report["diagnostics"]) else ["no diagnostic names the call"]
        kernel = next(record for record in report["records"] if record["kind"] == "kernel")
        # These kernels have no -lineinfo, so even a healthy record is incomplete.
        says_why = (
            kernel["status"] == "unavailable"
            or "lacks" in kernel["reason"]
            or "no counters" in kernel["reason"]
        )
        if not says_why and kernel["values"].get(value) != pytest.approx(expected, abs=1):
            found.append(f"it has {kernel['values']}, not {value} = {expected}")
        return [f"{name}: {problem}" for problem in found]

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        found = [problem for each in pool.map(problems, calls) for problem in each]
    assert not found, "\n".join(found)
