"""The seeded stress test, and programs that exit while other threads are inside kprof.

KPROF_STRESS_SEEDS=10000 makes a long run of the first.
"""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import pytest

SEEDS = int(os.environ.get("KPROF_STRESS_SEEDS", "48"))
SEEDS_OF_A_PROCESS = 8 if SEEDS < 1000 else 25
MODES = ["ranges", "kernels", "timeline", "source"]


def test_eight_threads_interleave_every_operation(sim, tmp_path):
    def run(index):
        folder = tmp_path / str(index)
        folder.mkdir()
        # Every other process has an implicit session too, which each explicit one suspends.
        implicit = {"KPROF_MODE": MODES[index // 2 % len(MODES)]} if index % 2 else {}
        first = index * SEEDS_OF_A_PROCESS + index // 2 % 2
        result = sim(
            "program_stress",
            first,
            SEEDS_OF_A_PROCESS,
            device="t4,t4",
            env=implicit | {"KPROF_NVTX": 1},
            cwd=folder,
            code=None,
            timeout=600,
        )
        if result.returncode != 0:
            return f"from seed {first} with {implicit}: exit {result.returncode}\n{result.stderr[-3000:]}"
        assert int(result.stdout.split()[0]) > 0
        for path in folder.glob("*.json"):
            json.loads(path.read_text())
            path.unlink()
        return None

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        failures = [failure for failure in pool.map(run, range(SEEDS // SEEDS_OF_A_PROCESS)) if failure]
    assert not failures, "\n".join(failures)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("milliseconds", [20, 90, 400])
def test_exit_while_threads_set_up_and_end_ranges(sim, tmp_path, mode, milliseconds):
    words = ["+first", "-", f"workers:{milliseconds}"]
    sim("program_script", *words, env={"KPROF_OUTPUT": "out.json", "KPROF_MODE": mode})
    report = json.loads((tmp_path / "out.json").read_text())
    assert report["run"]["complete"] is True
    assert report["records"][0]["name"] == "first"
    assert {record["status"] for record in report["records"][1:]} <= {"ok", "incomplete", "empty"}
