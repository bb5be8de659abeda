"""Starts the kit's programs, each in a process group of its own and under a deadline."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import tempfile
import time
from dataclasses import dataclass, field
from pathlib import Path

import installed

KIT = Path(__file__).resolve().parent.parent
KEPT_VARIABLES = ("KPROF_CUPTI_LIBRARY", "KPROF_SIM_")
LONGEST_LOGGED = 32 << 10


@dataclass
class Process:
    status: int | None  # None if it ran out of time
    stdout: str
    stderr: str
    seconds: float

    @property
    def ending(self) -> str:
        if self.status is None:
            return f"was stopped after {self.seconds:.0f} s"
        return f"died of signal {-self.status}" if self.status < 0 else f"exited with status {self.status}"


@dataclass
class Machine:
    simulator: Path | None  # the folder that holds its `run`
    folder: Path  # where programs run; what they leave there is archived
    deadline: float = 0
    started: float = field(default_factory=time.monotonic)
    with_ncu: bool = False  # whether the user has asked for the checks that run Nsight Compute
    cupti: Path | None = None  # set where kprof does not find CUPTI by itself
    checkups: list[dict] = field(default_factory=list)  # what `kprof doctor` found
    other_checkups: dict[str, list[dict]] = field(default_factory=dict)  # the same, for each other CUPTI
    transcript: list[str] = field(default_factory=list)

    def run(self, *command, variables=None, seconds=None, plain=False) -> Process:
        """A `plain` program gets no help in finding NVIDIA's libraries."""
        words = [str(word) for word in command]
        if variables:  # for the program alone, and not the simulator's script
            words = ["env", *(f"{key}={value}" for key, value in variables.items()), *words]
        if self.simulator:
            words = [str(self.simulator / "run"), "--", *words]
        limit = max(0, min(self.deadline - time.monotonic(), seconds or float("inf")))
        process = _run_bounded(words, self._environment(plain), self.folder, limit)
        output = process.stdout + process.stderr
        if len(output) > LONGEST_LOGGED:
            output = output[: LONGEST_LOGGED // 2] + "\n[...]\n" + output[-LONGEST_LOGGED // 2 :]
        self.transcript.append(f"$ {' '.join(words)}\n{output}[it {process.ending}]")
        return process

    def _environment(self, plain) -> dict[str, str]:
        environment = {
            key: value
            for key, value in os.environ.items()
            if not key.startswith("KPROF_") or key.startswith(KEPT_VARIABLES)
        }
        folders = [KIT / "lib"] if plain else [KIT / "lib", KIT / "cudart"]
        folders += filter(None, [environment.get("LD_LIBRARY_PATH")])
        environment["LD_LIBRARY_PATH"] = ":".join(map(str, folders))
        environment["GPU_KIT_IMAGES"] = str(self.folder)
        # No check uses a third GPU, and each visible one adds to the start of every process.
        environment.setdefault("CUDA_VISIBLE_DEVICES", "0,1")
        if cublas := installed.cublas_libraries():
            environment.setdefault("GPU_KIT_CUBLAS", ":".join(map(str, cublas)))
        if plain:
            environment.pop("KPROF_CUPTI_LIBRARY", None)
        elif self.cupti:
            environment["KPROF_CUPTI_LIBRARY"] = str(self.cupti)
        return environment


def _run_bounded(words, environment, folder, limit) -> Process:
    # Files, not pipes: a grandchild that hangs in the driver would hold a pipe open.
    with tempfile.TemporaryFile() as stdout, tempfile.TemporaryFile() as stderr:
        start = time.monotonic()
        child = subprocess.Popen(
            words,
            cwd=folder,
            env=environment,
            stdin=subprocess.DEVNULL,
            stdout=stdout,
            stderr=stderr,
            start_new_session=True,
        )
        try:
            status = child.wait(limit)
        except subprocess.TimeoutExpired:
            status = None
        finally:
            seconds = time.monotonic() - start
            if child.returncode is None:
                os.killpg(child.pid, signal.SIGKILL)
                with contextlib.suppress(subprocess.TimeoutExpired):
                    child.wait(3)
        stdout.seek(0)
        stderr.seek(0)
        return Process(status, *(file.read().decode(errors="replace") for file in (stdout, stderr)), seconds)
