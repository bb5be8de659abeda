import json


def listed(kprof, *arguments):
    found = json.loads(kprof("metrics", *arguments, "--format", "json").stdout)["metrics"]
    return {metric["name"]: metric for metric in found}


def test_a_chip_lists_all_its_metrics(kprof):
    lines = kprof("metrics", "--chip", "gh100").stdout.splitlines()
    assert len(lines) > 2000
    assert any(line.split()[:2] == ["dram__bytes", "byte"] for line in lines)


def test_a_pattern_is_a_part_of_a_name_or_a_regular_expression(kprof):
    assert list(listed(kprof, "dram__bytes_", "--chip", "a100")) == ["dram__bytes_read", "dram__bytes_write"]
    assert list(listed(kprof, "regex:^(sm|lts)__throughput$", "--chip", "a100")) == [
        "lts__throughput",
        "sm__throughput",
    ]


def test_a_base_name_and_a_dot_lists_the_suffixes(kprof):
    assert listed(kprof, "dram__bytes.", "--chip", "a100")["dram__bytes.sum.per_second"]["unit"] == "byte/s"


def test_with_no_chip_come_the_sets_and_short_names(kprof):
    assert {"overview", "dram_bytes", "kernel_time", "launch__grid_size"} <= set(listed(kprof))
    assert "GH100" in kprof("metrics").stdout


def test_a_pattern_with_no_chip_searches_them_all(kprof):
    assert {"sm__inst_executed_pipe_fp16", "sm__inst_executed_pipe_tma"} <= set(
        listed(kprof, "sm__inst_executed_pipe")
    )


def test_no_match_is_never_silent(kprof):
    assert '"nothing"' in kprof("metrics", "nothing", "--chip", "a100", code=2).stderr
    assert "(" in kprof("metrics", "regex:(", "--chip", "a100", code=2).stderr


def test_without_cupti_the_fix_is_named(kprof, tmp_path):
    result = kprof("metrics", "--chip", "a100", env={"KPROF_CUPTI_LIBRARY": tmp_path / "absent.so"}, code=2)
    assert "KPROF_CUPTI_LIBRARY" in result.stderr
