"""Every public C++ name has a twin in the C API."""

import re
import subprocess

import pytest
from c_headers import ENUMERATORS, FUNCTIONS, INCLUDE, STRUCTS, without_comments

# All but the adapters for C++ test frameworks, and what they are built on.
ADAPTERS = ("benchmark.hpp", "budget.hpp", "doctest.hpp")
CPP = without_comments(path for path in (INCLUDE / "kprof").glob("*.hpp") if path.name not in ADAPTERS)

# Where the twin is not named by the rule.
RENAMED = {
    "Error::code": "kprof_last_error_code",
    "Label::Label": "kprof_label",
    "Range::Range": "kprof_range_begin",
    "Record::Record": "kprof_record_copy",
    "Record::operator[]": "kprof_record_value",
    "Report::Report": "kprof_report_copy",
    "Report::operator=": "kprof_report_copy",
    # A new scalar option needs no C function of its own.
    **dict.fromkeys(
        (
            f"Options::{name}"
            for name in (
                "read_each_range",
                "nvtx",
                "emit_nvtx",
                "graph_nodes",
                "api_calls",
                "instruction_counts",
            )
        ),
        "kprof_options_set",
    ),
    **dict.fromkeys(
        (f"InspectOptions::{name}" for name in ("arch", "block_size", "cuobjdump")),
        "kprof_inspect_options_set",
    ),
    "MeasureOptions::use_filter": "kprof_measure_options_set",
    "MeasureOptions::source": "kprof_measure_options_set",
    "MeasureOptions::instruction_counts": "kprof_measure_options_set",
    **dict.fromkeys(("MeasureOptions::precision", "MeasureOptions::time_limit"), "kprof_measure_options_set"),
    **{
        f"SweepOptions::{name}": "kprof_sweep_options_set"
        for name in ("finalists", "all_counters", "prune", "progress")
    },
    "KernelFilter::nvtx_include": "kprof_kernel_filter_set",
    "KernelFilter::nvtx_exclude": "kprof_kernel_filter_set",
    **{
        f"MetricSet::{name}": "kprof_metric_set_create"
        for name in ("overview", "basic", "memory", "compute", "stalls", "roofline", "full")
    },
}


def snake(name):
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name.replace("::", "_")).lower()


def twins_of(signature):
    """The C names, any of which would be the twin of `Class::method(...)` or `function(...)`."""
    name, parameters = re.sub(r"\[abi:\w+\]", "", signature).removeprefix("kprof::").split("(", 1)
    if name in RENAMED:
        return {RENAMED[name]}
    owner, _, member = name.rpartition("::")
    if owner:
        member = {owner: "create", f"~{owner}": "destroy", "operator=": "create"}.get(member, member)
        return {f"kprof_{snake(owner)}_{member}"}
    # A free function keeps its name, unless it is overloaded and so takes that of its subject.
    member = "write" if member == "operator<<" else member
    subject = re.search(r"kprof::(\w+)", parameters)
    twins = {f"kprof_{member}"} | ({f"kprof_{snake(subject[1])}_{member}"} if subject else set())
    return twins | {twin.replace("_write", "_to_string") for twin in twins if name == "operator<<"}


def cpp_enumerators(text):
    for enumeration, body in re.findall(r"enum class (\w+)[^{]*\{(.*?)\}", text, re.DOTALL):
        for item in filter(str.strip, body.split(",")):
            yield f"KPROF_{snake(enumeration)}_{item.split()[0]}".upper()


def cpp_members(text):
    """(C type, member) for each field of a struct, and each function that a public part defines inline."""
    scopes = []  # Of each open type: its indent, its name, and whether what follows is public.
    for line in text.splitlines():
        indent = len(line) - len(line.lstrip())
        if opening := re.match(r" *(struct|class) (?:KPROF_API )?(\w+).*\{$", line):
            scopes.append([indent, opening[2], opening[1] == "struct"])
        elif scopes and indent == scopes[-1][0] and line.strip() == "};":
            scopes.pop()
        elif scopes and line.strip() in ("public:", "private:"):
            scopes[-1][2] = "public" in line
        elif (
            scopes
            and scopes[-1][2]
            and indent == scopes[-1][0] + 2
            and not re.match(r" *(struct|friend) ", line)
        ):
            field = re.fullmatch(r"[^(=]* (\w+)( = .*|\{.*\})?; *", line)
            inline = re.match(r"[^(]* ([a-z]\w*)\(.*\{", line)
            if member := field or inline:
                yield "kprof_" + snake("::".join(scope[1] for scope in scopes)), member[1]


@pytest.fixture(scope="module")
def exported(build):
    library = build / "lib" / "libkprof.so"
    if not library.exists():
        pytest.skip("this build has no shared library")
    listing = subprocess.run(
        ["nm", "-DC", "--defined-only", library], capture_output=True, text=True, check=True
    )
    return [
        line.split(" ", 2)[2].split("@")[0] for line in listing.stdout.splitlines() if line.split()[1] == "T"
    ]


def test_each_exported_function_has_a_twin(exported):
    public = [name for name in exported if re.match(r"kprof::(?!detail::)", name)]
    assert len(public) > 100
    assert [name for name in public if not twins_of(name) & (FUNCTIONS.keys() | STRUCTS.keys())] == []


def test_the_library_defines_exactly_what_the_c_headers_declare(exported):
    declared = set(FUNCTIONS)
    assert {name for name in exported if name.startswith("kprof_") and "_detail_" not in name} == declared


def test_each_enumerator_has_a_twin():
    wanted = set(cpp_enumerators(CPP))
    assert {"KPROF_MODE_RANGES", "KPROF_MARK_GRAPH_NODE", "KPROF_COUNT_PER_CONFIG"} <= wanted
    assert wanted - ENUMERATORS == set()


def test_each_field_and_inline_function_has_a_twin():
    wanted = set(cpp_members(CPP))
    assert {("kprof_curve_sample", "span"), ("kprof_run", "complete"), ("kprof_range", "end")} <= wanted
    missing = {
        (owner, member)
        for owner, member in wanted
        if member not in STRUCTS.get(owner, ())
        and f"{owner}_{member}" not in FUNCTIONS
        # `data` leads to the library's internals, and Dim3's `size` is x * y * z.
        and member != "data"
        and (owner, member) != ("kprof_dim3", "size")
        # A template, which has a twin for each type of value.
        and (owner, member) != ("kprof_axes", "add")
    }
    assert missing == set()


def test_a_new_name_would_be_missed():
    assert not twins_of("kprof::Session::pause(int)") & FUNCTIONS.keys()
    assert not twins_of("kprof::to_string[abi:cxx11](kprof::Plan const&)") & FUNCTIONS.keys()
    assert list(cpp_members("struct Run {\n  int year = 0;\n};")) == [("kprof_run", "year")]
