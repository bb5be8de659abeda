"""One kprof per process."""

import json
import shutil
from pathlib import Path

import pytest
from installed import WARPS

NEST = f"""
import driver
with kprof.Session() as session, kprof.range("python"):
    driver.launch("first", 2)
    extension.call_in_range(lambda: driver.launch("second", 5))
report = session.report()
print([(record.full_name, record[{WARPS!r}]) for record in report], report.diagnostics)
"""
AROUND_TASKS = """
import asyncio, extension, kprof
async def request(name):
    async with kprof.range(name):
        await asyncio.sleep(0)
async def serve():
    await asyncio.gather(request("A"), request("B"))
with kprof.Session() as session, kprof.range("python"):
    extension.call_in_range(lambda: asyncio.run(serve()))
print(*(record.full_name for record in session.report()))
"""


@pytest.fixture
def ask(python, native):
    return lambda function: native(python, "-c", f"import kprof; print(kprof.{function}())").stdout.strip()


def test_an_extensions_range_nests_in_pythons_whichever_is_imported_first(python, ask, native, simulate):
    cmake = shutil.which("cmake")
    source = Path(__file__).parent / "extension"
    native(cmake, "-S", source, "-B", ".", f"-Dkprof_DIR={ask('cmake_dir')}", f"-DPython_EXECUTABLE={python}")
    native(cmake, "--build", ".")
    for imports in "import kprof, extension", "import extension, kprof":
        assert simulate("-c", imports + NEST).stdout == "[('python/native', 5.0), ('python', 7.0)] []\n"
    assert simulate("-c", AROUND_TASKS).stdout == "python/native/A python/native/B python/native python\n"


def test_a_library_links_with_only_the_two_folders(ask, native, simulate, tmp_path):
    (tmp_path / "mark.c").write_text('#include <kprof/kprof.h>\nvoid mark(void) { KPROF_RANGE("c"); }\n')
    flags = f"-I{ask('get_include')}", f"-L{ask('get_library_dir')}", "-lkprof"
    native(shutil.which("cc"), "-std=c99", "-shared", "-fPIC", "mark.c", "-o", "mark.so", *flags)
    script = """
import ctypes, kprof
with kprof.Session() as session, kprof.range("python"):
    ctypes.CDLL("./mark.so").mark()
print([record.full_name for record in session.report()])
"""
    assert simulate("-c", script).stdout == "['python/c', 'python']\n"


def test_a_second_copy_of_the_library_is_diagnosed(ask, simulate, tmp_path):
    (library,) = Path(ask("get_library_dir")).glob("libkprof.so.*")
    shutil.copy(library, tmp_path / "libkprof-vendored.so")
    script = """
import ctypes, kprof
ctypes.CDLL("./libkprof-vendored.so")
kprof.Session(output="out.json").stop()
"""
    simulate("-c", script)
    diagnostics = json.loads((tmp_path / "out.json").read_text())["diagnostics"]
    (second,) = [entry for entry in diagnostics if entry["code"] == "second_copy"]
    assert "libkprof-vendored.so" in second["message"]
