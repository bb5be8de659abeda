"""Which CUPTI is loaded. The wheels here hold copies of the simulator's, whose driver is CUDA 13's."""

import json
import shutil
from pathlib import Path

import pytest
from installed import WARPS

CU13 = "nvidia/cu13/lib"
CU12 = "nvidia/cuda_cupti/lib"
LIST_COPIES = """
paths = {line.split()[-1] for line in open("/proc/self/maps") if "/site/" in line}
print(*sorted(path.split("/site/")[1] for path in paths))
"""


@pytest.fixture
def site(build, tmp_path):
    for folder, name in (CU13, "libcupti.so.13"), (CU12, "libcupti.so.12"):
        (tmp_path / "site" / folder).mkdir(parents=True)
        shutil.copy(build / "sim" / "libcupti.so.13", tmp_path / "site" / folder / name)
        shutil.copy(build / "sim" / "libnvperf_host.so", tmp_path / "site" / folder)
    return tmp_path / "site"


@pytest.fixture
def searching(python, sim, site):
    """Runs a program of the installed wheel on the simulator, with nothing to say where CUPTI is."""
    env = {"PYTHONPATH": f"{site}:{Path(__file__).parent}", "PYTHONDONTWRITEBYTECODE": 1}
    unset = (shutil.which("env"), "-u", "KPROF_CUPTI_LIBRARY")
    return lambda program, *arguments, code=0: sim(
        *unset, python.with_name(program), *arguments, env=env, code=code
    )


def install_torch(site, cuda):
    """Like PyTorch, it loads its own wheel's CUPTI when it is imported."""
    (site / "torch").mkdir()
    (site / "torch" / "version.py").write_text(f"__version__ = '2.8.0'\ncuda: 'str | None' = {cuda!r}\n")
    (site / "torch" / "__init__.py").write_text(
        f"import ctypes\nctypes.CDLL('{site / CU12}/libcupti.so.12')\n"
    )


@pytest.fixture
def profile(searching, tmp_path):
    def run(imports):
        (tmp_path / "script.py").write_text(f"import {imports}\ndriver.launch('first', 3)\n{LIST_COPIES}")
        copies = searching("python", "-m", "kprof", "-qo", "out.json", "script.py").stdout.split()
        (record,) = json.loads((tmp_path / "out.json").read_text())["records"]
        assert record["values"][WARPS] == 3
        return copies

    return run


def test_the_wheel_that_matches_the_driver_is_taken_with_its_nvperf(profile):
    assert profile("driver") == [f"{CU13}/libcupti.so.13", f"{CU13}/libnvperf_host.so"]


def test_pytorchs_cupti_is_taken_before_the_script_imports_it(profile, site):
    install_torch(site, "12.8")
    assert profile("torch, driver") == [f"{CU12}/libcupti.so.12", f"{CU12}/libnvperf_host.so"]


@pytest.mark.parametrize("cuda", [None, "12.1"])
def test_a_pytorch_with_no_usable_cupti_is_passed_over(profile, site, cuda):
    install_torch(site, cuda)
    assert profile("driver")[0] == f"{CU13}/libcupti.so.13"


def test_a_cupti_that_is_already_loaded_wins(searching, site):
    script = f"import ctypes, kprof\nctypes.CDLL('{site / CU12}/libcupti.so.12')\nkprof.list_chips()"
    assert searching("python", "-c", script + LIST_COPIES).stdout.split()[0] == f"{CU12}/libcupti.so.12"


def test_the_command_takes_the_wheels_cupti_too(searching, site):
    (site / CU13 / "libcupti.so.13").write_text("broken, so that the command has to name it")
    assert f"site/{CU13}/libcupti.so.13" in searching("kprof", "plan", "--chip", "h100", code=2).stderr
