"""Builds kprof, and the project in consumer/, outside the checkout as a user would."""

import json
import os
import shutil
import subprocess
from pathlib import Path

from support import checkout, cmake_cache

# With these as in the build under test, ccache already holds every object of the library.
INHERITED = (
    "CMAKE_BUILD_TYPE",
    "CMAKE_CXX_COMPILER",
    "CMAKE_CXX_COMPILER_LAUNCHER",
    "CMAKE_CUDA_COMPILER",
    "CMAKE_UNITY_BUILD",
    "KPROF_CUFILT",
    "KPROF_WERROR",
)


def call(*command, cwd, **env):
    env = os.environ | {"CCACHE_BASEDIR": str(cwd)} | {name: str(value) for name, value in env.items()}
    result = subprocess.run(
        [*map(str, command)], cwd=cwd, env=env, capture_output=True, text=True, check=False
    )
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def cmake_build(build, source, binary, *, within, **variables):
    cache = cmake_cache.read(build)
    variables = {name: cache[name] for name in INHERITED if name in cache} | variables
    definitions = [f"-D{name}={value}" for name, value in variables.items()]
    # Make, unlike Ninja, compiles a subproject from its own build folder, which ccache's relative paths need.
    call("cmake", "-S", source, "-B", binary, "-G", "Unix Makefiles", *definitions, cwd=within)
    call("cmake", "--build", binary, "--parallel", os.cpu_count(), cwd=within)
    return binary


def build_consumer(build, folder, **variables):
    """Builds in folder/consumer/build. A second call for one folder changes only the variables."""
    source = folder / "consumer"
    if not source.exists():
        shutil.copytree(Path(__file__).parent / "consumer", source)
    return cmake_build(build, source, source / "build", within=folder, **variables)


def needed_libraries(path):
    lines = call("readelf", "--dynamic", path, cwd=checkout.ROOT).splitlines()
    return [line.split("[")[1].rstrip("]") for line in lines if "(NEEDED)" in line]


def check_linkage(program, linkage):
    assert any(name.startswith("libkprof") for name in needed_libraries(program)) == (linkage == "shared")


def check_marked(sim, program):
    assert sim(program).stdout == "6 warps\ncaught\n"


def check_unmarked(sim, tmp_path, *command):
    """kprof::auto measures the program when a variable asks, and leaves no trace when none does."""
    folder = tmp_path / f"run-{Path(command[-1]).name}"
    folder.mkdir()
    assert sim(*command, cwd=folder).stderr == ""
    assert list(folder.iterdir()) == []

    sim(*command, cwd=folder, env={"KPROF_OUTPUT": "out.json"})
    records = json.loads((folder / "out.json").read_text())["records"]
    assert [(r["name"], r["values"]["sm__warps_launched.sum"]) for r in records] == [("profiler", 5)]


def check_consumer(build, sim, tmp_path, programs, linkage):
    check_marked(sim, programs / "marked")
    check_unmarked(sim, tmp_path, programs / "unmarked")
    check_unmarked(sim, tmp_path, programs / "unmarked_indirectly")
    assert (
        call(programs / "plain_c", cwd=tmp_path).strip() == cmake_cache.read(build)["CMAKE_PROJECT_VERSION"]
    )
    for name in ("marked", "unmarked", "plain_c"):
        check_linkage(programs / name, linkage)
