"""`python -m kprof`."""

import json
import signal

import pytest
from installed import WARPS


@pytest.fixture
def profile(simulate, tmp_path):
    def run(script, *options, arguments=(), **more):
        (tmp_path / "app").mkdir(exist_ok=True)
        (tmp_path / "app" / "script.py").write_text(script)
        return simulate("-m", "kprof", "-o", "out.json", *options, "app/script.py", *arguments, **more)

    return run


@pytest.fixture
def warps(tmp_path):
    def read():
        records = json.loads((tmp_path / "out.json").read_text())["records"]
        return [(record["name"], record["values"][WARPS]) for record in records]

    return read


def test_the_script_keeps_its_arguments_name_output_and_exit_code(profile, warps, tmp_path):
    script = """
import os, sys, driver
print(__name__, sys.argv, __file__, sys.path[0], end=" ")
print(sys.modules["__main__"].__dict__ is globals(), driver.has_started())
os.chdir("app")
driver.launch("foo_a", 2, 64)
driver.launch("bar", 3)
sys.exit(5)
"""
    arguments = ["--", "-k", "--help", "a b"]
    result = profile(script, "-k", "regex:foo", arguments=arguments, code=5)
    own, report = result.stdout.split("\n", 1)
    folder = tmp_path / "app"
    assert own == f"__main__ {['app/script.py', *arguments]} {folder / 'script.py'} {folder} True False"
    assert all(section in report for section in ("foo_a", "Speed Of Light", "Launch Statistics", "Occupancy"))
    assert warps() == [("foo_a", 4)]


def test_nsight_computes_long_flags_pick_launches(profile, warps):
    script = "import driver\nfor n in 1, 2, 3:\n    driver.launch('a', n)\n    driver.launch('b')"
    profile(script, "--kernel-name", "a", "--launch-skip", "1", "--launch-count", "1")
    assert warps() == [("a", 2)]


def test_the_flags_are_those_of_kprof_run(profile, warps, tmp_path):
    script = """
import driver, kprof
for name, blocks in ("a", 1), ("b", 2), ("b", 3):
    with kprof.range(name):
        driver.launch("k", blocks)
"""
    profile(script, "--range", "b", "--range-skip", "1", "--label", "n=1,m=2", "--no-nvtx")
    assert warps() == [("b", 3)]
    run = json.loads((tmp_path / "out.json").read_text())["run"]
    assert (run["mode"], run["labels"]) == ("ranges", {"m": "2", "n": "1"})
    profile(script, "--inside", "b", "--filter-mode", "global", "-c", "1", "--set", "overview")
    records = json.loads((tmp_path / "out.json").read_text())["records"]
    assert [record["values"][WARPS] for record in records if record["kind"] == "kernel"] == [2]
    assert "key=value" in profile(script, "--label", "n", code=2).stderr


def test_a_crash_shows_the_scripts_own_traceback(profile, simulate, warps):
    result = profile("import driver\ndriver.launch('first', 2)\n{}['key']", "--quiet", code=1)
    assert result.stderr == simulate("app/script.py", code=1).stderr
    assert result.stdout == ""
    assert warps() == [("first", 2)]


def test_ctrl_c_still_gives_the_report(profile, warps):
    script = "import driver\ndriver.launch('first', 2)\nraise KeyboardInterrupt"
    assert "first" in profile(script, code=-signal.SIGINT).stdout
    assert warps() == [("first", 2)]


def test_threads_and_exit_handlers_are_profiled_and_a_forked_child_prints_nothing(profile, warps):
    script = """
import atexit, os, sys, threading, driver
if os.fork() == 0:
    sys.exit()
os.wait()
atexit.register(driver.launch, "handler", 3)
threading.Timer(0.05, driver.launch, ("thread", 2)).start()
"""
    assert (
        json.loads(profile(script, "--format", "json", "--metrics", "overview").stdout)["format"] == "kprof"
    )
    assert warps() == [("thread", 2), ("handler", 3)]


def test_a_module_runs_as_python_m_runs_it(simulate, warps, tmp_path):
    (tmp_path / "tool.py").write_text(
        "import sys, driver\nprint(__name__, sys.argv[1:])\ndriver.launch('k', 2)"
    )
    assert simulate("-m", "kprof", "-qo", "out.json", "-m", "tool", "-x").stdout == "__main__ ['-x']\n"
    assert warps() == [("k", 2)]


def test_bad_input_exits_with_2_before_the_script_runs(profile, simulate):
    result = profile("print('ran')", "-k", "regex:(", code=2)
    assert result.stdout == ""
    assert result.stderr.startswith("kprof: ")
    assert "missing.py" in simulate("-m", "kprof", "missing.py", code=2).stderr
