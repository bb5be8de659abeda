"""The rows of assumptions.md, which is the kit's only list of what to settle."""

from __future__ import annotations

import re
from dataclasses import dataclass

import check

ROW = re.compile(r"^\| `(\w+)` \| (.*?) \|(?:.*\|)? ([^|]*) \|$", re.MULTILINE)
MAIN_SECTION = re.compile(r"^## The main job$(.*?)^## ", re.MULTILINE | re.DOTALL)


@dataclass
class Claim:
    id: str
    text: str
    checks: list[str]
    main: bool


def read_claims(page: str, names: list[str]) -> list[Claim]:
    """A row's last cell names its checks in backquotes, each by a start that no other has."""

    def full_name(start):
        found = [name for name in names if name.startswith(start)]
        check.require(len(found) == 1, f"assumptions.md names `{start}`, which fits {len(found)} checks")
        return found[0]

    section = MAIN_SECTION.search(page)
    check.require(section, 'assumptions.md has no section "The main job"')
    main = [id for id, _, _ in ROW.findall(section[1])]
    claims = [
        Claim(id, text, [full_name(start) for start in re.findall("`([^`]+)`", cell)], id in main)
        for id, text, cell in ROW.findall(page)
    ]
    for claim in claims:
        check.require(claim.checks, f"assumptions.md gives `{claim.id}` no check")
    return claims


def verdict(outcomes: list[str]) -> str:
    """Of a claim, from its checks. It is confirmed only if every one of them passed on a GPU."""
    for decisive in (check.FAILED, check.VIOLATION, check.NEEDS_HARDWARE, check.REHEARSED):
        if decisive in outcomes:
            return decisive
    settled = [outcome for outcome in outcomes if outcome in (check.PASSED, check.ANSWERED)]
    if not settled:
        return check.BLOCKED if check.BLOCKED in outcomes else "open"
    word = "answered" if check.ANSWERED in settled else "confirmed"
    return word if settled == outcomes else f"partly {word}"
