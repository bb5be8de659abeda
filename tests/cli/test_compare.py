"""`kprof compare`: its exit codes and formats, on made-up runs and on real measurements."""

import json
from xml.etree import ElementTree

import pytest

GOOD, BAD = "transposeNoBankConflicts", "transposeCoalesced"


def save(path, records, mode="ranges", gpu="Made-up GPU", kernels=()):
    report = {
        "format": "kprof",
        "version": 1,
        "producer": {"kprof": "0.1.0"},
        "run": {"mode": mode},
        "devices": [{"index": 0, "name": gpu}],
        "kernels": list(kernels),
        "records": [{"id": i, "device": 0, "status": "ok"} | record for i, record in enumerate(records)],
    }
    path.write_text(json.dumps(report))
    return path


def timed(name, time, **more):
    return {"kind": "range", "name": name, "path": [name], "values": {"kernel_time": time}} | more


def verdicts(result):
    (record,) = json.loads(result.stdout)["records"]
    return {metric["metric"]: metric["verdict"] for metric in record["metrics"]}


@pytest.fixture
def base(tmp_path):
    return save(tmp_path / "base.json", [timed("attn", 100_000), timed("mlp", 50_000)])


@pytest.fixture
def recorded(corpus, tmp_path):
    """A file of the corpus's launches/ as a kprof report."""

    def convert(name):
        source = json.loads((corpus / "launches" / f"{name}.json").read_text())
        kernels = [
            {key: each[key] for key in ("mangled", "demangled", "function")} for each in source["launches"]
        ]
        records = [
            {
                "kind": "kernel",
                "name": each["function"],
                "path": [],
                "launch": {"kernel": i, "id": i, "grid": each["grid"], "block": each["block"]},
                "values": each["values"],
            }
            for i, each in enumerate(source["launches"])
        ]
        return save(tmp_path / f"{name}.json", records, "kernels", source["device"]["display_name"], kernels)

    return convert


@pytest.mark.parametrize(
    ("records", "options", "code", "says"),
    [
        ([timed("attn", 101_000), timed("mlp", 50_000)], [], 0, "passed: 2 unchanged"),
        ([timed("attn", 80_000), timed("mlp", 50_000)], [], 0, "passed: 1 improved, 1 unchanged"),
        ([timed("attn", 110_000), timed("mlp", 50_000)], [], 1, "attn regressed in kernel_time"),
        (
            [timed("attn", 110_000), timed("mlp", 50_000)],
            ["--tolerance", "kernel_time=15%"],
            0,
            "2 unchanged",
        ),
        ([timed("attn", 100_000)], [], 1, "mlp is missing\nfailed: 1 problem (1 unchanged)"),
        ([timed("attn", 100_000), timed("mlp", 50_000, status="suspect")], [], 1, "mlp is now suspect"),
        ([timed("attn", 100_000), timed("ffn", 50_000)], ["--pair", "mlp=ffn"], 0, "-> ffn"),
        (
            [timed("attn", 100_000), timed("mlp", 50_000)],
            ["--require", "instructions"],
            1,
            "lacks the required",
        ),
        ([timed("other", 1)], [], 2, "nothing could be compared"),
        ([timed("attn", 100_000)], ["--tolerance", "kernel_time=5"], 2, "it takes a percentage"),
    ],
)
def test_the_exit_code_tells_the_outcome(kprof, base, tmp_path, records, options, code, says):
    result = kprof("compare", *options, base, save(tmp_path / "new.json", records), code=code)
    assert says in (result.stderr if code == 2 else result.stdout)


def test_two_points_of_a_sweep_pair_by_the_names_that_a_table_prints(kprof, tmp_path):
    points = [timed("sgemm", time, labels={"tile": tile}) for tile, time in (("64", 9e5), ("128", 6e5))]
    sweep = save(tmp_path / "sweep.json", points)
    table = kprof("show", sweep, "--format", "table").stdout
    small, large = (line.split()[0] for line in table.splitlines() if line.startswith("sgemm"))
    assert small == "sgemm{tile=64}"
    assert "-33.3%" in kprof("compare", sweep, sweep, "--pair", f"{small}={large}").stdout
    assert "+50.0%" in kprof("compare", sweep, sweep, "--pair", f"{large}={small}", code=1).stdout


def test_inconclusive_fails_only_on_request(kprof, tmp_path):
    noisy = save(tmp_path / "noisy.json", [timed("attn", time) for time in (60_000, 100_000, 140_000)])
    assert "1 inconclusive" in kprof("compare", noisy, noisy).stdout
    kprof("compare", noisy, noisy, "--fail-on", "inconclusive", code=1)


def test_another_gpu_is_refused_unless_allowed(kprof, base, tmp_path):
    other = save(tmp_path / "other.json", [timed("attn", 100_000), timed("mlp", 50_000)], gpu="Other GPU")
    assert "Other GPU" in kprof("compare", base, other, code=2).stderr
    kprof("compare", base, other, "--allow-different", "gpu")


def test_names_stay_text_in_every_format(kprof, tmp_path):
    name = 'a|b <img src=x> *c* "d"\n\x1b[2J'
    before, after = (
        save(tmp_path / "a.json", [timed(name, 10_000)]),
        save(tmp_path / "b.json", [timed(name, 20_000)]),
    )
    output = {
        form: kprof("compare", before, after, "--format", form, code=1).stdout
        for form in ("text", "json", "markdown")
    }

    (record,) = json.loads(output["json"])["records"]
    assert (record["name"], record["metrics"][0]["change"]) == (name, 1)
    assert "\x1b" not in output["text"] + output["markdown"]
    assert "<img" not in output["markdown"].replace("\\<", "")
    rows = [line.replace("\\|", "") for line in output["markdown"].splitlines() if line.startswith("|")]
    assert len(rows) == 3
    assert len({row.count("|") for row in rows}) == 1


@pytest.fixture
def mixed(tmp_path):
    """Two runs with a record of each outcome."""
    noisy = timed("noisy", 100_000, samples={"kernel_time": [60_000, 100_000, 140_000]})
    before = [timed("gone", 1000), timed("same", 1000), noisy, timed("slow", 100_000, labels={"n": "4"})]
    after = [timed("same", 1000), noisy, timed("slow", 120_000, labels={"n": "4"}), timed("fresh", 1)]
    return save(tmp_path / "before.json", before), save(tmp_path / "after.json", after)


def junit_outcomes(result):
    (suite,) = ElementTree.fromstring(result.stdout)
    cases = {case.get("name"): case[0].tag for case in suite.iter("testcase")}
    outcomes = list(cases.values())
    totals = [int(suite.get(total)) for total in ("tests", "failures", "skipped")]
    assert totals == [len(outcomes), outcomes.count("failure"), outcomes.count("skipped")]
    return cases


def test_junit_has_a_case_for_each_pair_and_for_each_other_failure(kprof, mixed):
    result = kprof("compare", *mixed, "--format", "junit", code=1)
    expected = {
        "same": "system-out",
        "noisy": "skipped",
        "slow [n=4]": "failure",
        "gone is missing": "failure",
    }
    assert junit_outcomes(result) == expected
    assert "(+20.0%; allowed 5.0%)" in ElementTree.fromstring(result.stdout).find(".//failure").text
    strict = kprof("compare", *mixed, "--format", "junit", "--fail-on", "inconclusive", code=1)
    assert junit_outcomes(strict) == expected | {"noisy": "failure"}


def test_junit_tells_pairs_of_one_name_apart(kprof, tmp_path):
    def layers(name, *counts):
        values = [{"smsp__inst_executed.sum": count} for count in counts]
        return save(tmp_path / name, [timed("layer", 0, values=each) for each in values])

    result = kprof(
        "compare", layers("a.json", 1000, 5000), layers("b.json", 1000, 6000), "--format=junit", code=1
    )
    assert junit_outcomes(result) == {"layer": "system-out", "layer #2": "failure"}


def test_github_gets_an_error_for_each_failure_and_a_warning_for_each_doubt(kprof, mixed):
    slow, gone, noisy, summary = kprof("compare", *mixed, "--format", "github", code=1).stdout.splitlines()
    assert slow.startswith("::error title=kprof%3A slow [n=4]::slow [n=4] regressed in kernel_time")
    assert slow.endswith("(+20.0%25; allowed 5.0%25)")
    assert gone == "::error title=kprof compare::gone is missing"
    assert noisy.startswith("::warning title=kprof%3A noisy::kernel_time inconclusive")
    assert summary.startswith(
        "::notice title=kprof compare::failed: 1 regressed, 1 inconclusive, 1 unchanged%0A"
    )
    assert "new, so not compared: fresh" in summary


def test_names_stay_text_in_xml_and_in_workflow_commands(kprof, tmp_path):
    plain = "k<int> & \"a\" 'b' ]]></failure> &amp; 100%0A, \u00e9\uff21"
    name = plain + "\r\n::notice::x\x00\x1b\uffff"
    runs = [save(tmp_path / f"{time}.json", [timed(name, time)]) for time in (10_000, 20_000)]
    outcomes = junit_outcomes(kprof("compare", *runs, "--format", "junit", code=1))
    assert outcomes == {plain + r"\x0d\x0a::notice::x\x00\x1b\xef\xbf\xbf": "failure"}

    error, summary = kprof("compare", *runs, "--format", "github", code=1).stdout.splitlines()
    assert "100%250A%2C" in error.split("::")[1]
    assert summary.startswith("::notice title=kprof compare::failed")


def test_a_long_comparison_fits_a_pull_request_comment(kprof, tmp_path):
    before = save(tmp_path / "a.json", [timed(f"layer{i}", 10_000) for i in range(2000)])
    after = save(tmp_path / "b.json", [timed(f"layer{i}", 20_000) for i in range(2000)])
    markdown = kprof("compare", before, after, "--format", "markdown", code=1).stdout
    assert "2000 regressed" in markdown
    assert len(markdown) < 65_536


@pytest.mark.parametrize(
    ("old", "new", "code", "verdict"), [(GOOD, BAD, 1, "regressed"), (BAD, GOOD, 0, "improved")]
)
def test_real_transposes_differ_in_time_and_bank_conflicts_alone(kprof, recorded, old, new, code, verdict):
    files = recorded(f"a4500_{old}"), recorded(f"a4500_{new}")
    assert verdicts(kprof("compare", *files, "--pair", f"{old}={new}", "--format", "json", code=code)) == {
        "kernel_time": verdict,
        "bank_conflicts": verdict,
        "instructions": "unchanged",
        "l2_sectors": "unchanged",
        "dram_bytes": "unchanged",
    }


@pytest.mark.parametrize(
    ("launches", "export"),
    [
        ("a10g_cublas_cutlass", "a10g_cublas_cutlass.raw_base_units.csv"),
        ("h800_sglang", "h800_sglang.raw.csv"),
    ],
)
def test_either_side_may_be_an_export_of_nsight_compute(kprof, recorded, corpus, launches, export):
    files = [recorded(launches), corpus / "ncu-csv" / export]
    count = len(json.loads(files[0].read_text())["records"])
    for order in (files, files[::-1]):
        result = json.loads(kprof("compare", *order, "--direction", "equal", "--format", "json").stdout)
        assert result["verdict"] == "unchanged"
        assert sum(len(record["base_ids"]) for record in result["records"]) == count


def test_a_misspelt_metric_to_ignore_or_require_gets_one_line(kprof, tmp_path):
    run = save(tmp_path / "run.json", [timed("a", 1000)])
    assert kprof("compare", run, run, "--ignore", "dram_bytes,elapsed").stderr == ""
    for flag, code in ("--ignore", 0), ("--require", 1):
        (line,) = kprof("compare", run, run, flag, "kernel_tim", code=code).stderr.splitlines()
        assert 'did you mean "kernel_time"' in line
