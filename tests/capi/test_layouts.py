"""Each struct is pinned by static assertions, and the Python package lays it out the same way."""

import json
import re
import sys

import pytest
from c_headers import INCLUDE, STRUCTS

PINS = (INCLUDE.parent / "capi" / "layouts.cpp").read_text()
SIZES = {name: int(size) for name, size in re.findall(r"KPROF_PIN_SIZE\((\w+), (\d+)\)", PINS)}
OFFSETS = {
    (name, field): int(at) for name, field, at in re.findall(r"KPROF_PIN\((\w+), (\w+), (\d+)\)", PINS)
}

DESCRIBE = """
import ctypes, json, sys
import kprof

described = {}
for module in [module for name, module in sys.modules.items() if name.startswith("kprof.")]:
    for name, layout in vars(module).items():
        if isinstance(layout, kprof._layout.Layout):
            body = getattr(layout.ctype, "_type_", layout.ctype)
            if hasattr(body, "_fields_"):
                offsets = {field: getattr(body, field).offset for field, _ in body._fields_}
                described["kprof_" + name.lower()] = ctypes.sizeof(body), offsets
print(json.dumps(described))
"""


def test_every_struct_and_field_is_pinned():
    assert SIZES.keys() == STRUCTS.keys()
    assert OFFSETS.keys() == {(name, field) for name, fields in STRUCTS.items() for field in fields}


def test_only_the_smallest_structs_have_no_size():
    fixed = {name for name, fields in STRUCTS.items() if fields[0] != "size"}
    assert fixed == {"kprof_curve_sample", "kprof_dim3", "kprof_label", "kprof_span", "kprof_value"}


def test_python_lays_each_struct_out_as_c_does(build, native):
    if not (build / "python").exists():
        pytest.skip("this build has no Python package")
    described = json.loads(
        native(sys.executable, "-c", DESCRIBE, env={"PYTHONPATH": build / "python"}).stdout
    )
    assert STRUCTS.keys() - described.keys() == {"kprof_launch"}  # Python has no predicates.
    for name, (size, offsets) in described.items():
        counts = {f"{field}_count" for field in offsets}  # One field in Python, with their pointers.
        assert size == SIZES[name], name
        assert offsets == {field: OFFSETS[name, field] for field in STRUCTS[name] if field not in counts}, (
            name
        )
