"""Compiles the released programs, as their users would have."""

import functools
import subprocess

import pytest
from released import RELEASED
from support import checkout, cmake_cache

HEADERS = {"released": RELEASED / "include", "current": checkout.ROOT / "include"}


@pytest.fixture(scope="session")
def library(build):
    if not (build / "lib/libkprof.so").exists():
        pytest.skip("this is a static build")
    return build / "lib/libkprof.so"


@pytest.fixture(scope="session")
def compiled(build, library, tmp_path_factory):
    """compiled("program.c", "released") is that program, with those headers and this build's library."""
    cache = cmake_cache.read(build)

    @functools.cache
    def compile_program(source, headers):
        program = tmp_path_factory.mktemp(headers) / "program"
        is_c = source.endswith(".c")
        compiler = (
            [cache["CMAKE_C_COMPILER"], "-std=c99"] if is_c else [cache["CMAKE_CXX_COMPILER"], "-std=c++17"]
        )
        libraries = [library, build / "sim/libcuda.so.1", f"-Wl,-rpath,{library.parent}:{build / 'sim'}"]
        inputs = [f"-I{HEADERS[headers]}", RELEASED / "programs" / source, *libraries]
        subprocess.run([*compiler, "-Wall", "-Wextra", "-Werror", *inputs, "-o", program], check=True)
        return program

    return compile_program
