"""`kprof show --columns` and `--sort`, and the counters of a summary."""

import csv
import io
import re

import pytest
from sample_reports import kernel_record, range_record, save_idle_report, save_report

OCCUPANCY = "sm__warps_active.avg.pct_of_peak_sustained_active"


def launch(name, time, read=None, *path, occupancy=50):
    values = {"gpu__time_duration.sum": time, "launch__registers_per_thread": 32}
    if read is not None:
        values |= {"dram__bytes_read.sum": read, "dram__bytes_write.sum": 0, OCCUPANCY: occupancy}
    return kernel_record(name, *path, values=values)


@pytest.fixture
def few(tmp_path):
    kernels = [launch("mid", 3e3, 2e6, "step"), launch("bare", 9e3, None, "step"), launch("big", 1e3, 5e6)]
    return save_report(tmp_path / "few.json", [*kernels[:2], range_record("step"), kernels[2]])


@pytest.fixture
def many(tmp_path):
    records = [launch("copy", 1e3, 4e6) for _ in range(20)]
    records += [launch("gemm", 9e5, 1e6, occupancy=20), launch("gemm", 1e5, 2e6, occupancy=70)]
    return save_report(tmp_path / "many.json", [*records, launch("rare", 2e3, 7e3), launch("rare", 2e3)])


def table_after(text, first_title):
    """The rows of the table whose first column has this title, as lists of the cells that are not empty."""
    block = next(block for block in text.split("\n\n") if block.startswith(first_title + " "))
    return [re.split(r"  +", line) for line in block.splitlines()]


def test_columns_replace_the_usual_figures_under_either_name(kprof, few):
    text = kprof("show", few, "--format", "table", "--columns", "dram__bytes.sum,registers").stdout
    rows = table_after(text, "name")
    assert rows[0][:5] == ["name", "grid", "block", "dram__bytes.sum", "registers"]
    assert "kernel time" not in rows[0]
    assert rows[-1][:5] == ["big", "1024", "256", "5.00 MB", "32"]


@pytest.mark.parametrize(
    ("sort", "order"),
    [
        ("dram_bytes", ["big", "step/mid", "step", "step/bare"]),
        ("dram_bytes:asc", ["step/mid", "big", "step", "step/bare"]),
        ("kernel_time", ["step/bare", "step/mid", "big", "step"]),
        ("name", ["big", "step", "step/bare", "step/mid"]),
        ("name:desc", ["step/mid", "step/bare", "step", "big"]),
    ],
)
def test_sorted_records_have_full_names_and_those_without_the_value_come_last(kprof, few, sort, order):
    text = kprof("show", few, "--sort", sort).stdout
    assert [row[0] for row in table_after(text, "name")[1:]] == order
    assert re.findall(r"^== (\S+)", text, re.MULTILINE) == order


def test_the_value_that_sorts_gets_a_column_once(kprof, few):
    assert "registers" in table_after(kprof("show", few, "--sort", "registers").stdout, "name")[0]
    assert "dram_bytes" not in table_after(kprof("show", few, "--sort", "dram_bytes").stdout, "name")[0]


def test_csv_keeps_its_identity_columns_and_base_units(kprof, few):
    flags = ("--columns", "duration", "--columns", "dram_bytes", "--sort", "duration:asc")
    rows = list(csv.DictReader(io.StringIO(kprof("show", few, "--format", "csv", *flags).stdout)))
    assert list(rows[0])[-3:] == ["findings", "duration", "dram_bytes"]
    assert [(row["name"], row["duration"], row["dram_bytes"]) for row in rows] == [
        ("big", "1000", "5000000"),
        ("mid", "3000", "2000000"),
        ("bare", "9000", ""),
        ("step", "", ""),
    ]


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--columns", "dram_byte"], 'did you mean "dram_bytes"'),
        (["--sort", "dram__bytes_reed.sum"], 'did you mean "dram__bytes_read.sum"'),
        (["--columns", "bank_conflicts"], 'the metric set "memory" collects it'),
        (["--sort", "axis.tile"], "the report holds no sweep"),
        (["--columns", ","], "one or more names"),
        (["--sort", "duration:up"], "asc"),
        (["--sort", "duration", "--format", "json"], "apply only to"),
    ],
)
def test_a_wrong_name_is_refused_before_anything_is_printed(kprof, few, flags, message):
    result = kprof("show", few, *flags, code=2)
    assert message in result.stderr
    assert result.stdout == ""


def test_a_summary_totals_counts_and_weights_percentages_by_time(kprof, many):
    rows = table_after(kprof("show", many).stdout, "kernel")
    assert rows[0][7:9] == ["DRAM traffic", "occupancy"]
    # gemm's occupancy is 20% for nine tenths of its time, and 70% for the rest.
    assert [(row[0], *row[7:9]) for row in rows[1:]] == [
        ("gemm", "3.00 MB", "25.0%"),
        ("copy", "80.00 MB", "50.0%"),
        ("rare", "7.00 kB in 1 of 2", "50.0%"),
    ]


def test_a_summary_is_sorted_by_its_totals(kprof, many):
    text = kprof(
        "show", many, "--format", "markdown", "--sort", "dram_bytes", "--columns", "registers"
    ).stdout
    assert "| max | registers | dram\\_bytes |" in text
    assert re.findall(r"^\| (copy|gemm|rare) \|", text, re.MULTILINE) == ["copy", "gemm", "rare"]


def test_a_table_is_arranged_by_its_own_columns(kprof, tmp_path):
    command = ("show", save_idle_report(tmp_path / "t.json"), "--table", "api_calls", "--format", "csv")
    assert kprof(*command, "--columns", "end,name", "--sort", "start").stdout.split() == [
        "end,name",
        "1005,cudaLaunchKernel",
        "950,cudaMalloc",
        "5,cudaLaunchKernel",
    ]
    assert "launch_id" in kprof(*command, "--sort", "launch", code=2).stderr


def save_sweep(path, tiles):
    """A larger tile is faster, and its layout comes earlier in the alphabet."""
    points = [{"tile": tile, "layout": f"={9999 - tile}"} for tile in tiles]
    records = [
        range_record("gemm", axes=point, sweep=1, values={"kernel_time": 1e6 / point["tile"]})
        for point in points
    ]
    return save_report(path, [range_record("other"), *records])


@pytest.mark.parametrize("tiles", [[64, 8, 1024], range(1, 31)])
@pytest.mark.parametrize(
    ("sort", "descending"), [("axis.tile", True), ("tile:asc", False), ("layout", True), ("time", False)]
)
def test_an_axis_is_a_column_and_sorts_by_its_type(kprof, tmp_path, tiles, sort, descending):
    command = ("show", save_sweep(tmp_path / "r.json", tiles), "--columns", "tile", "--sort", sort)
    wanted = [str(tile) for tile in sorted(tiles, reverse=descending)]
    titles, *rows, last = table_after(kprof(*command).stdout, "name")
    assert (titles[1], [row[1] for row in rows], last) == ("tile", wanted, ["other"])
    rows = list(csv.DictReader(io.StringIO(kprof(*command, "--format", "csv").stdout)))
    assert [row["axis.tile"] for row in rows] == [*wanted, ""]


def test_a_wrong_axis_is_refused_with_the_right_ones(kprof, tmp_path):
    report = save_sweep(tmp_path / "r.json", [8])
    assert "the axes are layout, tile" in kprof("show", report, "--sort", "axis.block", code=2).stderr
    assert 'did you mean "layout"' in kprof("show", report, "--columns", "layot", code=2).stderr
