"""NVTX in whole programs: ranges that kprof hears with no code of its own, and ranges that it emits."""

import json
import sys
from pathlib import Path

import pytest

WARPS = "sm__warps_launched.sum"
PYTHON_PROGRAM = """
import nvtx
import driver

@nvtx.annotate("step")
def step():
    with nvtx.annotate("attn", domain="model"):
        driver.launch("k1", blocks=3)
    started = nvtx.start_range("mlp")
    driver.launch("k2", blocks=5)
    nvtx.end_range(started)

step()
"""


@pytest.fixture
def preloaded(sim, build, tmp_path):
    """Runs a program with kprof preloaded and asked for NVTX, and gives its report."""

    def run(*command, **variables):
        base = {"LD_PRELOAD": build / "lib/libkprof_auto.so", "KPROF_NVTX": 1, "KPROF_OUTPUT": "r.json"}
        sim(*command, env=base | variables)
        return json.loads((tmp_path / "r.json").read_text())

    return run


def warps_by_path(report):
    return {"/".join(record["path"]): record["values"][WARPS] for record in report["records"]}


def test_an_unchanged_program_gets_counters_for_the_range_that_is_named(preloaded):
    assert warps_by_path(preloaded("program_unmarked_nvtx", KPROF_RANGE="attn")) == {"step/attn": 3}


def test_the_nvtx_package_is_heard_with_its_domains_and_started_ranges(preloaded):
    driver = Path(__file__).parent.parent / "python"
    report = preloaded(
        sys.executable,
        *("-c", PYTHON_PROGRAM),
        KPROF_RANGE="model@attn,mlp",
        PYTHONPATH=driver,
        PYTHONDONTWRITEBYTECODE=1,
    )
    assert warps_by_path(report) == {"step/attn": 3, "step/mlp": 5}


@pytest.mark.parametrize(
    ("words", "variables"), [(["emit_nvtx=1", "session"], {}), ([], {"KPROF_EMIT_NVTX": 1})]
)
def test_ranges_reach_another_nvtx_tool_with_a_session_or_without(sim, build, words, variables):
    tool = {"NVTX_INJECTION64_PATH": build / "lib/libnvtx_printer.so"}
    printed = sim("program_script", *words, "+step", "+attn", "1", "-", "-", env=tool | variables).stdout
    assert printed.splitlines()[:4] == ["push kprof@step", "push kprof@attn", "pop kprof", "pop kprof"]


def test_ranges_are_not_emitted_unless_asked_for(sim, build):
    tool = {"NVTX_INJECTION64_PATH": build / "lib/libnvtx_printer.so"}
    assert sim("program_script", "session", "+step", "1", "-", env=tool).stdout == "finished\n"
