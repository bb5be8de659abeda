"""A report or a journal that a released kprof saved opens whole."""

import json
import shutil

import pytest
from released import RELEASED, WARPS

SAVED = RELEASED / "saved"


def lost(saved, opened, place=""):
    """The places at which `opened` lacks or has changed something of `saved`. It may have more fields."""
    if isinstance(saved, dict) and isinstance(opened, dict):
        return [at for key in saved for at in lost(saved[key], opened.get(key, ...), f"{place}.{key}")]
    if isinstance(saved, list) and isinstance(opened, list) and len(saved) == len(opened):
        return [at for i in range(len(saved)) for at in lost(saved[i], opened[i], f"{place}[{i}]")]
    # A record that was saved with no findings is judged again, perhaps by newer rules.
    return [] if saved == opened or (saved == [] and place.endswith(".findings")) else [place]


def parse(text):
    """A file may hold a curve in several pieces, which are joined here."""
    report, curves = json.loads(text), {}
    for piece in report.get("curves", []):
        curves.setdefault(f"{piece['metric']} on {piece['device']}", []).extend(piece["samples"])
    return report | {"curves": curves}


def read(name):
    return parse((SAVED / name).read_text())


def test_a_loss_would_be_noticed():
    assert lost({"a": [1, {"b": None}], "c": [1]}, {"a": [2, {}], "c": [], "new": 1}) == [
        ".a[0]",
        ".a[1].b",
        ".c",
    ]


@pytest.mark.parametrize(
    "name", ["ranges.json", "kernels.json", "timeline.json", "no_counters.json", "merged.json"]
)
def test_a_report_opens_whole(kprof, name):
    assert read(name)["records"]
    assert lost(read(name), parse(kprof("show", SAVED / name, "--format", "json").stdout)) == []


@pytest.mark.parametrize("name", ["killed.json", "killed.json.journal"])
def test_the_journal_of_a_killed_run_opens_whole_by_either_name(kprof, tmp_path, name):
    """killed_as_shown.json is what the released command made of the journal."""
    shutil.copy(SAVED / "killed.json.journal", tmp_path)
    opened = parse(kprof("show", name, "--format", "json").stdout)
    assert lost(read("killed_as_shown.json"), opened) == []
    assert not opened["run"]["complete"]
    assert [record["values"][WARPS] for record in opened["records"]] == [3, 3, 5, 2]
