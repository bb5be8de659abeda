"""kprof built as part of another project."""

import subprocess

import consumers
import pytest
from support import checkout


@pytest.fixture(scope="module", params=["add_subdirectory", "FetchContent"])
def project(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp(request.param)
    return folder, {"HOW": request.param, "FROM": checkout.copy_to(folder / "kprof")}


@pytest.mark.parametrize("linkage", ["shared", "static"])
def test_a_parent_project_gets_both_targets(build, project, linkage, sim, tmp_path):
    folder, variables = project
    programs = consumers.build_consumer(build, folder, KPROF_SHARED=linkage == "shared", **variables)
    consumers.check_consumer(build, sim, tmp_path, programs, linkage)


def test_missing_dependencies_are_all_named_with_their_packages(tmp_path):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("nlohmann_json", "CLI11")]
    command = ["cmake", "-S", checkout.ROOT, "-B", tmp_path, *hidden]
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    assert result.returncode != 0
    assert "apt-get install nlohmann-json3-dev libcli11-dev" in result.stderr
    assert "conda-forge nlohmann_json cli11" in result.stderr
