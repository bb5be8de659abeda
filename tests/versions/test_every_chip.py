"""Every built-in set on every chip that the toolkit's CUPTI lists."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest


@pytest.fixture
def chips(kprof):
    return json.loads(kprof("metrics", "--format", "json").stdout)["chips"]


@pytest.mark.parametrize("name", ["overview", "basic", "memory", "compute", "stalls", "roofline", "full"])
def test_the_set_resolves_on_every_chip(kprof, chips, name):
    def plan(chip):
        return json.loads(kprof("plan", "--chip", chip, "--metrics", name, "--format", "json").stdout)

    with ThreadPoolExecutor(2) as pool:
        plans = list(pool.map(plan, chips))
    assert {"TU104", "GA100", "GA10B", "AD102", "GH100"} <= set(chips)
    for found in plans:
        chip = found["chip"]
        assert found["passes"] == 1 if name == "overview" else found["passes"] >= 1, chip
        assert found["one_pass"][:2] == ["gpu__time_duration.sum", "sm__warps_launched.sum"], chip
        assert set(found["one_pass"]) <= set(found["metrics"]), chip
        # Tegra has no DRAM counters, and one pass of Volta or Turing is too small for all of overview.
        for dropped in found["dropped"]:
            tegra_dram = chip[-1].isalpha() and dropped["name"].startswith("dram_")
            no_room = name == "overview" and chip.startswith(("GV", "TU")) and "no room" in dropped["reason"]
            assert tegra_dram or no_room, (chip, dropped)
