"""A range does nothing while torch.compile is at work."""

import importlib.util
import sys
import types
from pathlib import Path

from installed import WARPS, installed, same


def pretend_torch(**answers):
    """Stands in for PyTorch: torch.compiler gets a function for each keyword, which gives that answer."""
    compiler = types.SimpleNamespace(**{name: lambda a=answer: a for name, answer in answers.items()})
    sys.modules["torch"] = types.ModuleType("torch")
    sys.modules["torch"].compiler = compiler


@installed()
def test_no_form_of_range_does_anything_while_torch_compiles():
    import driver

    import kprof

    made_before = kprof.range("made before")
    decorated = kprof.range("decorated")(driver.launch)
    with kprof.Session() as session, kprof.range("outside"):
        assert "torch" not in sys.modules
        for traced in False, True:
            pretend_torch(is_compiling=True, is_dynamo_compiling=traced)
            with made_before, kprof.range("made inside", n=1):
                decorated("work", 2)
        pretend_torch()  # Before 2.3, torch.compiler has neither function.
        decorated("work", 3)
    same([(r.full_name, r[WARPS]) for r in session.report()], [("outside/decorated", 3), ("outside", 7)])


@installed()
def test_a_compilation_that_begins_or_ends_inside_a_range_leaves_ranges_balanced():
    """Another thread's can, because `is_compiling` answers for the whole process."""
    import driver

    import kprof

    step = kprof.range("step")
    driver.start()
    with kprof.Session() as session:
        with step:
            pretend_torch(is_compiling=True, is_dynamo_compiling=False)
            with step:
                pretend_torch(is_compiling=False, is_dynamo_compiling=False)
                with kprof.range("inner"):
                    driver.launch("work", 1)
            driver.launch("work", 2)
            pretend_torch(is_compiling=True, is_dynamo_compiling=False)
        driver.launch("work", 100)
    same(
        [(r.full_name, r.status, r[WARPS]) for r in session.report()],
        [("step/inner", "ok", 1), ("step", "ok", 3)],
    )


def test_the_real_torch_compile_gives_the_same_graphs_with_ranges_as_without(build, sim):
    import pytest

    if importlib.util.find_spec("torch") is None:
        pytest.skip("PyTorch is not installed")
    env = {"PYTHONPATH": build / "python", "PYTHONDONTWRITEBYTECODE": 1}
    sim(sys.executable, Path(__file__).parent / "real_torch_compile.py", env=env, timeout=600)
