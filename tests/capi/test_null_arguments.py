"""Each pointer of each C function is null in turn."""

import ctypes

import pytest
from c_headers import FUNCTIONS

ERROR_ARGUMENT = -2
CALLBACKS = ("kprof_callback", "kprof_observer", "kprof_predicate", "kprof_point_callback")
MAY_BE_NULL = {
    "kprof_compare": {"options"},
    "kprof_doctor": {"user"},
    "kprof_inspect": {"options"},
    "kprof_kernel_filter_where": {"user"},
    "kprof_list_metrics": {"pattern"},
    "kprof_measure_options_setup": {"user"},
    "kprof_metric_set_create": {"names"},
    "kprof_metric_set_derive": {"unit"},
    "kprof_report_diff": {"options"},
    "kprof_report_with_source": {"source_roots"},
    "kprof_session_create": {"options"},
    "kprof_session_measure": {"user", "options", "measurement"},
    "kprof_session_sweep": {"user", "options", "sweep"},
    "kprof_sweep_options_check": {"user"},
    "kprof_sweep_options_setup": {"user"},
}


@pytest.fixture(scope="module")
def library(build):
    path = build / "lib" / "libkprof.so"
    if not path.exists():
        pytest.skip("this build has no shared library")
    loaded = ctypes.CDLL(str(path))
    loaded.kprof_last_error.restype = ctypes.c_char_p
    return loaded


def stand_in(ctype):
    """Nothing may look at it, because the arguments are checked before any is used."""
    if ctype == "double":
        return ctypes.c_double()
    return ctypes.create_string_buffer(8) if "*" in ctype or ctype in CALLBACKS else ctypes.c_int64()


def test_a_null_pointer_is_an_error_that_names_it(library):
    tried = 0
    for function, (result, parameters) in FUNCTIONS.items():
        pointers = {name for ctype, name in parameters if "*" in ctype or ctype in CALLBACKS}
        for null in pointers - MAY_BE_NULL.get(function, set()) if result == "kprof_result" else ():
            arguments = [None if name == null else stand_in(ctype) for ctype, name in parameters]
            assert getattr(library, function)(*arguments) == ERROR_ARGUMENT, (function, null)
            assert library.kprof_last_error().decode() == f"{function}: `{null}` is null"
            tried += 1
    assert tried > 200


def test_releasing_null_does_nothing(library):
    library.kprof_session_stop(None)
    for function, (result, parameters) in FUNCTIONS.items():
        if result == "void" and parameters and "*" in parameters[0][0]:
            getattr(library, function)(None)
    assert library.kprof_last_error() == b"kprof_session_stop: `session` is null"
