"""Installs kprof with pip, outside the checkout. Each pytest run compiles it once."""

import os
import subprocess
import sys
import venv
from pathlib import Path

import pytest
from support import checkout

HERE = Path(__file__).resolve().parent


def check(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, check=False, **options)
    assert result.returncode == 0, f"{command}\n{result.stdout}\n{result.stderr}"
    return result.stdout


def clean_environment(folder):
    """The Python of a new virtual environment that holds nothing at all."""
    venv.create(folder, symlinks=True)
    return folder / "bin" / "python"


@pytest.fixture(scope="session")
def outside(tmp_path_factory):
    return tmp_path_factory.mktemp("installed")


@pytest.fixture(scope="session")
def git_url(outside):
    """With a commit's id in the URL, pip keeps the wheel that it builds."""
    repository = checkout.copy_to(outside / "repository")
    return f"git+file://{repository}@{check('git', 'rev-parse', 'HEAD', cwd=repository).strip()}"


@pytest.fixture(scope="session")
def pip(outside):
    """pip(python, "install", ...) runs this Python's pip for another."""
    env = {
        name: value for name, value in os.environ.items() if name not in ("PYTHONPATH", "PIP_NO_CACHE_DIR")
    }
    env["PIP_CACHE_DIR"] = str(outside / "pip-cache")
    if "SKBUILD_BUILD_DIR" not in env:  # CTest sets it, with the flags that reuse its own build's objects.
        env.update(SKBUILD_CMAKE_BUILD_TYPE="None", SKBUILD_BUILD_DIR="build")
    return lambda python, *arguments: check(
        sys.executable, "-m", "pip", "--python", python, *arguments, cwd=outside, env=env
    )


@pytest.fixture(scope="session")
def python_from_git(outside, pip, git_url):
    python = clean_environment(outside / "from-git")
    pip(python, "install", git_url)
    return python


@pytest.fixture(scope="session")
def wheel(outside, pip, git_url, python_from_git):
    """pip kept what it built from that commit, so this compiles nothing."""
    pip(python_from_git, "wheel", "--wheel-dir", outside / "wheels", git_url)
    (built,) = (outside / "wheels").iterdir()
    return built


@pytest.fixture(scope="session")
def python(outside, pip, wheel):
    """The Python that has the wheel, and that nearly all tests use."""
    installed = clean_environment(outside / "from-wheel")
    pip(installed, "install", "--no-index", wheel)
    return installed


@pytest.fixture
def simulate(python, sim):
    """simulate("script.py", ...) runs that Python on the simulator, with this folder's modules."""
    base = {"PYTHONPATH": HERE, "PYTHONDONTWRITEBYTECODE": 1}
    return lambda *arguments, env=None, **options: sim(python, *arguments, env=base | (env or {}), **options)
