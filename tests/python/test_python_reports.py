"""Reports, and what works on them."""

import gc
import html
import json
import pickle
from pathlib import Path

from installed import WARPS, installed, raises, same


def profile(launches, **options):
    import driver

    import kprof

    with kprof.Session(**options) as session, kprof.range("step", n=2):
        for name, blocks in launches:
            driver.launch(name, blocks)
    return session.report()


@installed(device="a100")
def test_a_report_agrees_with_its_json():
    import kprof

    report = profile([("small", 2), ("large", 500)], mode="kernels")
    report.save(Path("out.json"))
    stored = json.loads(Path("out.json").read_text())

    same([record.values for record in report], [record["values"] for record in stored["records"]])
    same(report.producer, kprof.Producer(**stored["producer"]))
    same(report.producer.kprof, kprof.__version__)
    (device,) = report.devices
    same((device.chip, device.compute_major, device.sm_count, device.rank), ("GA100", 8, 108, None))
    assert "small_grid" in [finding.id for finding in report["small"].findings]
    same({info.name: info.unit for info in report.metrics}["gpu__time_duration.sum"], "ns")
    same(report["step"].marks, {"summed"})

    for copy in (
        kprof.Report.load("out.json"),
        kprof.Report.parse(report.to_string("json")),
        pickle.loads(pickle.dumps(report)),
    ):
        same(copy.to_dicts(), report.to_dicts())
    same([record.name for record in report.select("large") if record.kind == "kernel"], ["large"])

    record = report["large"]
    del report
    gc.collect()
    same(record[WARPS], 500)


@installed()
def test_a_printed_name_picks_launches_and_finds_records():
    launches = [("_Z4gemmILi64EEvv", 2), ("_Z4gemmILi128EEvv", 5), ("_Z4gemmILi256EEvv", 9)]
    report = profile(launches, mode="kernels", filter="gemm<64>,gemm<128>")
    same(report["step{n=2}"][WARPS], 7)
    same(report["step/gemm<128>"][WARPS], 5)
    assert "step{n=3}" not in report


@installed()
def test_to_dicts_gives_flat_rows():
    rows = profile([("first", 3)], mode="kernels").to_dicts(WARPS, "no_such_metric")
    assert rows[0].pop("stream") >= 0
    common = {"status": "ok", "device": 0, "rank": None, WARPS: 3, "no_such_metric": None}
    kernel = {"id": 0, "kind": "kernel", "name": "first", "full_name": "step/first", "launch_id": 0}
    step = {"id": 1, "kind": "range", "name": "step", "full_name": "step", "label.n": "2"}
    same(rows, [kernel | common | {"grid": (3, 1, 1), "block": (32, 1, 1)}, step | common])


@installed()
def test_a_value_that_was_not_measured_raises_with_the_reason():
    import kprof

    report = profile([])
    record = report["step"]
    same((record.status, record.get(WARPS), WARPS in record, record.launch), ("empty", None, False, None))
    with raises(kprof.Error, record.reason):
        record[WARPS]
    assert "stpe" not in report
    with raises(kprof.Error, "stpe"):
        report["stpe"]
    with raises(kprof.Error, "markdown"):
        report.to_string("pdf")


@installed()
def test_names_stay_text_in_a_notebook():
    import driver

    import kprof

    name = 'größe "></iframe><img src=x>'
    with kprof.Session() as session, kprof.range(name):
        driver.launch("first")
    report = session.report()
    same(report.records[0].name, name)
    frame = report._repr_html_()
    same(frame.count("<"), 2)
    same(html.unescape(frame.split('"')[1]), report.to_string("html"))


@installed()
def test_compare_tells_a_regression_and_takes_a_tolerance():
    import kprof

    base, doubled, renamed = (
        profile([launch], mode="kernels") for launch in [("k", 1000), ("k", 2000), ("new", 1000)]
    )
    assert kprof.compare(base, base)
    assert not kprof.compare(base, renamed)
    assert kprof.compare(base, renamed, pair={"k": "new"})
    assert kprof.compare(base, doubled, tolerance={"": "500%"})

    comparison = kprof.compare(base, doubled, tolerance={WARPS: "10%"})
    same((comparison.passed, comparison.verdict), (False, "regressed"))
    assert comparison.failures and "regressed" in str(comparison)
    assert "<failure " in comparison.to_string("junit") and "::error " in comparison.to_string("github")
    with raises(kprof.Error, "only a comparison"):
        base.to_string("junit")
    (pair,) = [pair for pair in comparison.records if pair.name == "step/k"]
    (warps,) = [metric for metric in pair.metrics if metric.metric == "warps_launched"]
    same(
        (warps.base, warps.current, warps.change, warps.allowed, warps.verdict),
        (1000, 2000, 1, 100, "regressed"),
    )
    with raises(TypeError, "Report.load"):
        kprof.compare("base.json", base)


@installed()
def test_annotate_puts_counters_on_a_timeline():
    import kprof

    launches = [("first", 3), ("second", 4)]
    timeline = profile(launches, mode="timeline", sample_interval="10us")
    assert timeline["first"].span.end <= timeline["second"].span.start
    assert all(span.start < span.end for curve in timeline.curves for span, _ in curve.samples)

    annotation = kprof.annotate(timeline, profile(launches, mode="kernels", filter="second"))
    same((annotation.paired, annotation.report["second"][WARPS]), (1, 4))
    same([(entry.record.name, entry.reason) for entry in annotation.unpaired_timeline], [("first", "kernel")])


@installed(device="a100")
def test_a_diff_takes_reports_records_or_names():
    import kprof

    before = profile([("small", 200), ("large", 5000)], mode="kernels")
    after = profile([("small", 200), ("large", 20000), ("extra", 1)], mode="kernels")
    changes = kprof.diff(before, after)
    same(([record.name for record in changes.added], changes.removed), (["extra"], []))
    assert "simulated" in changes.notes[0]
    assert "&lt;h1&gt;kprof diff" in changes._repr_html_()

    (pair,) = kprof.diff(before, after, only="large").pairs
    same(pair.launch_changes, ["grid 5000 to 20000"])
    same(pair.speedup, before["large"]["duration"] / after["large"]["duration"])
    assert pair.time_changed
    rows = {row["label"]: (row["before"], row["after"]) for row in pair.table("values").to_dicts()}
    same(rows["Grid size"], (5000, 20000))

    by_name = kprof.diff(after, "large", "extra")
    same(by_name.summary, kprof.diff(after["large"], after["extra"]).summary)
    assert "small_grid" in [finding.id for finding in by_name.pairs[0].findings_gained]
    with raises(TypeError, "two Reports"):
        kprof.diff(before, after["large"])


@installed(device="a100")
def test_a_report_is_written_with_chosen_columns_in_a_chosen_order():
    import kprof

    report = profile([("small", 2), ("large", 500)], mode="kernels")
    rows = report.to_string("csv", columns=["grid_size"], sort="grid_size").splitlines()
    same([row.split(",")[-1] for row in rows], ["grid_size", "500", "2", ""])
    with raises(kprof.Error, 'did you mean "grid_size"'):
        report.to_string(columns="duration,grid_sise")
