"""Which of NVIDIA's libraries kprof opens, and that it keeps them."""

import re
from pathlib import Path

import pytest

PLAN = ("plan", "--chip", "h100", "--metrics", "dram_bytes")


def loaded(result):
    """The CUPTI and NVPERF host libraries that the loader reports starting."""
    return re.findall(r"calling init: (\S*/lib(?:cupti|nvperf_host)\.so\S*)", result.stderr)


@pytest.fixture
def elsewhere(kprof, tmp_path):
    """A folder on no search path that has the real CUPTI, and the two paths in it."""
    folder = tmp_path / "elsewhere"
    folder.mkdir()
    originals = [Path(path) for path in loaded(kprof(*PLAN, env={"LD_DEBUG": "libs"}))]
    for original in originals:
        (folder / original.name).symlink_to(original)
    return folder, [str(folder / original.name) for original in originals]


def test_cupti_finds_its_sibling_off_the_search_path(kprof, elsewhere):
    folder, libraries = elsewhere
    assert len(libraries) == 2
    for named in (folder, libraries[0]):
        assert loaded(kprof(*PLAN, env={"LD_DEBUG": "libs", "KPROF_CUPTI_LIBRARY": named})) == libraries


def test_a_cupti_that_is_already_in_the_process_wins(kprof, elsewhere):
    _, libraries = elsewhere
    env = {"LD_DEBUG": "libs", "LD_PRELOAD": libraries[0], "KPROF_CUPTI_LIBRARY": "/not/this/one"}
    assert loaded(kprof(*PLAN, env=env)) == libraries


def test_a_cupti_that_cannot_be_used_is_named(kprof):
    assert '"/not/there.so"' in kprof(*PLAN, env={"KPROF_CUPTI_LIBRARY": "/not/there.so"}, code=2).stderr
    assert "is not CUPTI" in kprof(*PLAN, env={"KPROF_CUPTI_LIBRARY": "libm.so.6"}, code=2).stderr
    assert "holds no libcupti" in kprof(*PLAN, env={"KPROF_CUPTI_LIBRARY": "."}, code=2).stderr


def test_nvidias_libraries_stay_loaded_after_a_session(sim):
    assert "libcheckpoint" not in sim("program_script", "maps").stdout
    maps = sim("program_script", "context", "session", "measure", "stop", "maps").stdout
    assert all(name in maps for name in ("libcupti", "libnvperf_host", "libcheckpoint"))


def test_a_cupti_that_is_taken_says_how_pytorch_lets_go_of_it(sim):
    assert "TEARDOWN_CUPTI=1" in sim("program_script", "session", "stop", fault="cupti_taken").stderr
