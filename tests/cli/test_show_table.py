"""`kprof show --table`."""

import csv
import io
import json

import pytest
from sample_reports import columns_of, kernel_record, range_record, save_report

AWKWARD = '=SUM(1,2) "x"\ny'


@pytest.fixture
def report(tmp_path):
    sampled = columns_of([{"file": AWKWARD, "line": 7, "samples": 2**53 + 1, "drain": 0}])
    counted = columns_of([{"file": "b.cu", "line": 9, "executions": 4}])
    records = [
        kernel_record("first", "step", tables={"lines": sampled}),
        kernel_record("bare"),
        kernel_record("second", tables={"lines": counted}),
    ]
    calls = [
        {"name": "calls", "columns": {"call": {"texts": [call]}, "share": {"numbers": [share]}}}
        for call, share in (("cudaMalloc", 0.25), ("cudaFree", None))
    ]
    return save_report(tmp_path / "r.json", records, tables=calls)


def csv_rows(kprof, *arguments):
    return list(csv.DictReader(io.StringIO(kprof("show", *arguments, "--format", "csv").stdout)))


def test_the_instances_of_a_template_are_told_apart(kprof, tmp_path):
    tables = {"lines": columns_of([{"file": "a.cu", "line": 1, "samples": 5}])}
    kernels = [
        {"mangled": f"_Z5scaleILi{n}EEvPd", "demangled": f"void scale<{n}>(double*)", "function": "scale"}
        for n in (2, 8)
    ]
    launches = [{"kernel": i, "grid": [1, 1, 1], "block": [32, 1, 1]} for i in (0, 1)]
    records = [kernel_record("scale", launch=launch, tables=tables) for launch in launches]
    records.append(range_record("both", kernels=[each | {"count": 1} for each in launches], tables=tables))
    rows = csv_rows(kprof, save_report(tmp_path / "r.json", records, kernels=kernels), "--table", "lines")
    assert [row["kernel"] for row in rows] == ["scale<2>", "scale<8>", "scale<2> scale<8>"]


def test_the_tables_of_records_are_stacked_and_say_whose_each_row_is(kprof, report):
    first, second = csv_rows(kprof, report, "--table", "lines")
    assert list(first)[:3] == ["file", "line", "samples"]
    assert first["file"] == "'" + AWKWARD
    assert (first["kernel"], first["path"], first["record"], first["executions"]) == (
        "first",
        "step",
        "0",
        "",
    )
    assert (second["kernel"], second["record"], second["samples"], second["executions"]) == (
        "second",
        "2",
        "",
        "4",
    )


def test_a_filter_picks_one_records_rows_and_json_keeps_them_exact(kprof, report):
    (row,) = json.loads(kprof("show", report, "--table", "lines", "-k", "first", "--format", "json").stdout)
    assert (row["file"], row["samples"]) == (AWKWARD, 2**53 + 1)


def test_a_table_of_the_whole_run_leaves_what_was_not_measured_empty(kprof, report):
    assert csv_rows(kprof, report, "--table", "calls") == [
        {"call": "cudaMalloc", "share": "0.25"},
        {"call": "cudaFree", "share": ""},
    ]
    assert (
        json.loads(kprof("show", report, "--table", "calls", "--format", "json").stdout)[1]["share"] is None
    )
    assert "| cudaMalloc |" in kprof("show", report, "--table", "calls", "--format", "markdown").stdout


def test_text_names_the_columns_of_zeros_instead_of_printing_them(kprof, report):
    text = kprof("show", report, "--table", "lines", "-k", "first").stdout
    assert "drain" not in text.splitlines()[0]
    assert "Zero in every row: drain" in text


def test_a_missing_table_or_an_unsuitable_format_is_explained(kprof, report):
    assert (
        'it has calls, lines; did you mean "lines"' in kprof("show", report, "--table", "line", code=2).stderr
    )
    assert "source" in kprof("show", report, "--table", "lines", "-k", "bare", code=2).stderr
    assert "only as text" in kprof("show", report, "--table", "lines", "--format", "html", code=2).stderr
