"""What a run leaves behind: every verdict in full, and an archive of under 16 MiB."""

from __future__ import annotations

import collections
import tarfile
import zlib
from pathlib import Path

from check import NOT_RUN, Result
from claims import Claim, verdict

MOST_ARCHIVED = 15 << 20
UNSELECTED = Result(NOT_RUN, ["not selected"])


def results_of(claim: Claim, results: dict[str, Result]) -> dict[str, Result]:
    return {name: results.get(name, UNSELECTED) for name in claim.checks}


def verdicts(claims: list[Claim], results: dict[str, Result]) -> list[str]:
    """Each claim that a check was selected for, then whatever else went wrong or was left out."""
    lines = []
    shown = set()

    def show(name, result):
        lines.append(f"    {result.outcome}: {name}")
        if name not in shown:
            lines.extend(f"        {note}" for note in result.notes + result.figures)
        shown.add(name)

    for claim in claims:
        if any(name in results for name in claim.checks):
            own = results_of(claim, results)
            lines.append(f"{claim.id}: {verdict([result.outcome for result in own.values()])}. {claim.text}")
            for name, result in own.items():
                show(name, result)
    others = [name for name, result in results.items() if name not in shown and result.notes]
    if others:
        lines.append("Other checks:")
    for name in others:
        show(name, results[name])
    return lines


def tally(results: dict[str, Result]) -> str:
    counts = collections.Counter(result.outcome for result in results.values())
    return ", ".join(f"{count} {outcome}" for outcome, count in counts.most_common())


def archive(folder: Path, target: Path) -> list[str]:
    """Packs the folder's files, the smallest first. Returns the names of those that did not fit."""
    files = sorted(
        (len(zlib.compress(path.read_bytes())), path) for path in folder.iterdir() if path.is_file()
    )
    room = MOST_ARCHIVED
    left_out = []
    with tarfile.open(target, "w:gz", compresslevel=6) as bundle:
        for size, path in files:
            if size > room:
                left_out.append(path.name)
                continue
            room -= size + tarfile.BLOCKSIZE
            bundle.add(path, path.name)
    return left_out
