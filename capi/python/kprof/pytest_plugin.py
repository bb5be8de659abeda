"""The `kprof` fixture of pytest. Each measurement is named for its test, and a run gives one report."""

from __future__ import annotations

import os
import re
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pytest

import kprof as package

_OUTPUT = pytest.StashKey[str]()  # An output path, which may have placeholders such as %p.
_PARTS = pytest.StashKey[str]()  # The folder in which the workers of pytest-xdist write.
_HAS_WRITTEN = pytest.StashKey[bool]()
_SHORTFALLS = pytest.StashKey[set[str]]()  # Why the machine could not measure all of a test's values.


class Fixture:
    """Measures for one test. It also has the package's names, which the fixture hides: `kprof.range`."""

    def __init__(self, test: pytest.Item) -> None:
        self._test = test
        self._config = test.config
        self._options: dict[str, Any] = {"metrics": test.config.getoption("kprof_metrics")}
        self._session: package.Session | None = None

    def configure(self, **options: Any) -> None:
        """Sets options of `Session` for the rest of this test."""
        self.stop()
        self._options.update(options)

    def measure(self, work: Callable[[], object], name: str = "", **options: Any) -> package.Record:
        """As `Session.measure`. A name tells a test's measurements apart."""
        record = self._start().measure(self._name(name), work, **options)
        self._note_shortfalls([record])
        return record

    def sweep(
        self,
        axes: Mapping[str, Iterable[Any]],
        work: Callable[[dict[str, Any]], object],
        name: str = "",
        **options: Any,
    ) -> package.Sweep:
        """As `Session.sweep`."""
        sweep = self._start().sweep(self._name(name), axes, work, **options)
        self._note_shortfalls(sweep.records)
        return sweep

    def stop(self) -> None:
        """Ends the fixture's session, so that the test can start one of its own."""
        if self._session is not None:
            self._session.stop()
        self._session = None

    def __getattr__(self, name: str) -> Any:
        return getattr(package, name)

    def _name(self, own: str) -> str:
        return f"{self._test.nodeid}/{own}" if own else self._test.nodeid

    def _start(self) -> package.Session:
        if self._session is None:
            options: dict[str, Any] = {"output": self._config.stash[_OUTPUT], **self._options}
            self._session = package.Session(**options)
            self._config.stash[_HAS_WRITTEN] = True
        return self._session

    def _note_shortfalls(self, records: Iterable[package.Record]) -> None:
        reasons = (record.reason for record in records if record.status in ("unavailable", "incomplete"))
        self._test.stash.setdefault(_SHORTFALLS, set()).update(reasons)


@pytest.fixture
def kprof(request: pytest.FixtureRequest) -> Iterator[Fixture]:
    """`kprof.measure(work)["dram_bytes"]` gives a GPU counter of what `work` launches."""
    fixture = Fixture(request.node)
    yield fixture
    fixture.stop()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_makereport(item: pytest.Item, call: pytest.CallInfo[None]) -> None:
    """Skips a test that read a value which the machine could not measure, if that is allowed."""
    error = call.excinfo.value if call.excinfo else None
    if not isinstance(error, package.Error) or error.code != "not_measured":
        return
    # The error quotes its record's reason, which tells it from a mistake with another record.
    is_shortfall = any(reason in str(error) for reason in item.stash.get(_SHORTFALLS, ()))
    if is_shortfall and os.environ.get("KPROF_UNMEASURED") == "skip":
        call.excinfo = pytest.CallInfo.from_call(lambda: pytest.skip(f"kprof: {error}"), call.when).excinfo


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("kprof")
    group.addoption(
        "--kprof-output", metavar="FILE", help="the report (default: KPROF_OUTPUT, or kprof-pytest.json)"
    )
    group.addoption(
        "--kprof-metrics", metavar="LIST", help="the sets and metrics that the kprof fixture collects"
    )


def _output_in(folder: object, name: str) -> str:
    return os.path.join(str(folder).replace("%", "%%"), name)


def pytest_configure(config: pytest.Config) -> None:
    variables = pytest.MonkeyPatch()
    if worker := getattr(config, "workerinput", None):
        output = _output_in(worker["kprof_parts"], f"{worker['workerid']}-%p.json")
        # As under `kprof run`, the library then does not announce the temporary file at exit.
        variables.setenv("KPROF_SET_BY_COMMAND", "KPROF_OUTPUT", prepend=",")
    else:
        config.add_cleanup(variables.undo)
        name = config.getoption("kprof_output") or os.environ.get("KPROF_OUTPUT") or "kprof-pytest.json"
        output = _output_in(config.invocation_params.dir, os.path.expanduser(name))
    config.stash[_OUTPUT] = output
    # The variable also starts the implicit session, whose ranges belong in the same report.
    if os.environ.get("KPROF_OUTPUT"):
        variables.setenv("KPROF_OUTPUT", output)


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node: Any) -> None:
    """pytest-xdist calls this before it starts each worker."""
    if _PARTS not in node.config.stash:
        node.config.stash[_PARTS] = tempfile.mkdtemp(prefix="kprof-pytest-")
    node.workerinput["kprof_parts"] = node.config.stash[_PARTS]


# It comes after pytest-xdist has waited for its workers, whose implicit sessions write only at exit.
@pytest.hookimpl(trylast=True)
def pytest_sessionfinish(session: pytest.Session) -> None:
    stash = session.config.stash
    if _PARTS not in stash:
        return
    # A worker that crashed has left only a journal, which is found under its report's name.
    files = (str(file).removesuffix(".journal") for file in Path(stash[_PARTS]).iterdir())
    if parts := sorted({file for file in files if file.endswith(".json")}):
        package.Report.merge(package.Report.load(part) for part in parts).save(stash[_OUTPUT])
        stash[_HAS_WRITTEN] = True
    shutil.rmtree(stash[_PARTS])


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if config.stash.get(_HAS_WRITTEN, False):
        known = {"%%": "%", "%p": str(os.getpid()), "%h": os.uname().nodename}
        path = re.sub("%.", lambda found: known.get(found[0], found[0]), config.stash[_OUTPUT])
        terminalreporter.write_line(f"kprof: wrote {path}")
