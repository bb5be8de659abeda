"""The `kprof` fixture of pytest. Each measurement is named for its test, and a run gives one report."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import pytest

import kprof as package

_OUTPUT = pytest.StashKey[Path]()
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
            # A session's output is a pattern, in which a percent sign is written twice.
            output = str(self._config.stash[_OUTPUT]).replace("%", "%%")
            options: dict[str, Any] = {"output": output, **self._options}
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


def _parts_of(report: Path) -> list[Path]:
    """Each worker of pytest-xdist is a process, and writes a part of its own."""
    start = f"{report.name}.gw"
    names = os.listdir(report.parent) if report.parent.is_dir() else []
    return [
        report.with_name(name)
        for name in sorted(names)
        if name.startswith(start) and name[len(start) :].isdigit()
    ]


def pytest_configure(config: pytest.Config) -> None:
    name = config.getoption("kprof_output") or os.environ.get("KPROF_OUTPUT") or "kprof-pytest.json"
    report = config.invocation_params.dir / os.path.expanduser(name)
    if worker := getattr(config, "workerinput", None):
        report = report.with_name(f"{report.name}.{worker['workerid']}")
    else:
        for stale in _parts_of(report):
            stale.unlink()
    config.stash[_OUTPUT] = report


def pytest_sessionfinish(session: pytest.Session) -> None:
    report = session.config.stash[_OUTPUT]
    if parts := _parts_of(report):
        package.Report.merge(package.Report.load(part) for part in parts).save(str(report).replace("%", "%%"))
        session.config.stash[_HAS_WRITTEN] = True
        for part in parts:
            part.unlink()


def pytest_terminal_summary(terminalreporter: Any, config: pytest.Config) -> None:
    if config.stash.get(_HAS_WRITTEN, False):
        terminalreporter.write_line(f"kprof: wrote {config.stash[_OUTPUT]}")
