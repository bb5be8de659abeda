"""Wheels whose CUPTI only traces."""

import json
import shutil

import pytest


@pytest.fixture
def wheel_folder(tmp_path):
    folder = tmp_path / "site/nvidia/cuda_cupti/lib"
    folder.mkdir(parents=True)
    return folder


def test_an_old_cupti_that_pytorch_has_loaded_gives_times(simulate, build, wheel_folder, tmp_path):
    cupti = shutil.copy(build / "sim" / "libcupti.so.11.4", wheel_folder / "libcupti.so.11.8")
    script = f"""
import ctypes
ctypes.CDLL("{cupti}")
import driver, kprof
with kprof.Session(mode="kernels", output="out.json"):
    driver.launch("first", 3)
"""
    simulate("-c", script, fault="cupti_11")
    report = json.loads((tmp_path / "out.json").read_text())
    assert report["records"][0]["values"]["launch__grid_size"] == 3
    assert "cu126" in report["diagnostics"][0]["fix"]


def test_the_command_is_not_tied_to_a_wheel_that_only_traces(simulate, wheel_folder, tmp_path):
    """The driver is CUDA 12's, so the wheel is of its major version."""
    cupti = wheel_folder / "libcupti.so.12"
    script = "from kprof import _cupti\nprint(_cupti.for_another_process())"
    for function, expected in ("cuptiSubscribe", None), ("cuptiRangeProfilerEnable", cupti):
        cupti.write_text(function)
        chosen = simulate("-c", script, fault="old_driver", env={"PYTHONPATH": tmp_path / "site"})
        assert chosen.stdout == f"{expected}\n"
