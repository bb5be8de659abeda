"""docs/report.schema.json describes all that kprof writes, and nothing else."""

import json
from pathlib import Path

import jsonschema
import pytest

HERE = Path(__file__).parent
SCHEMA = json.loads((HERE / "../../docs/report.schema.json").read_text())


def closed(schema):
    """The published schema allows new fields. This one does not, so an undocumented field fails the tests."""
    if not isinstance(schema, dict):
        return schema
    inside = {key: closed(value) for key, value in schema.items()}
    return inside | {"additionalProperties": False} if "required" in schema else inside


STRICT = jsonschema.Draft202012Validator(closed(SCHEMA))


def version_1():
    return json.loads((HERE / "version_1.json").read_text())


def test_the_schema_is_one():
    jsonschema.Draft202012Validator.check_schema(SCHEMA)


def test_a_report_with_every_field_is_valid_before_and_after_kprof_rewrites_it(kprof):
    STRICT.validate(version_1())
    STRICT.validate(json.loads(kprof("show", HERE / "version_1.json", "--format", "json").stdout))


@pytest.mark.parametrize("mode", ["ranges", "kernels", "timeline"])
@pytest.mark.parametrize("fault", [None, "no_permission"])
def test_a_sessions_file_is_valid(sim, tmp_path, mode, fault):
    sim("program_auto_rank", fault=fault, env={"KPROF_OUTPUT": "out.json", "KPROF_MODE": mode})
    report = json.loads((tmp_path / "out.json").read_text())
    assert report["records"]
    STRICT.validate(report)


def test_a_converted_export_is_valid(kprof):
    STRICT.validate(
        json.loads(kprof("show", HERE / "../fuzz/seeds/ncu_csv/raw.csv", "--format", "json").stdout)
    )


@pytest.mark.parametrize(
    "change", [{"status": "fine"}, {"values": {"elapsed": None}}, {"path": "a/b"}, {"id": -1}]
)
def test_a_wrong_record_is_not_valid(change):
    report = version_1()
    report["records"][0] |= change
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(report, SCHEMA)
