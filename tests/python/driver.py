"""Launches kernels through the driver API, as CuPy and Triton do."""

import ctypes
import functools

cuda = ctypes.CDLL("libcuda.so.1")


def call(name, *arguments):
    result = getattr(cuda, name)(*arguments)
    assert result == 0, f"{name} returned {result}"


@functools.cache
def _primary_context(device):
    context = ctypes.c_void_p()
    call("cuInit", 0)
    call("cuDevicePrimaryCtxRetain", ctypes.byref(context), device)
    return context


def start(device=0):
    """Starts CUDA if need be, and gives this thread the primary context."""
    call("cuCtxSetCurrent", _primary_context(device))


def has_started():
    return cuda.cuDeviceGetCount(ctypes.byref(ctypes.c_int())) == 0


@functools.cache
def function(name, _device=0):
    """Loads a kernel into the current context, once for each device."""
    module, handle = ctypes.c_void_p(), ctypes.c_void_p()
    ptx = f".version 7.0\n.target sm_75\n.address_size 64\n.visible .entry {name}() {{ ret; }}\n"
    call("cuModuleLoadData", ctypes.byref(module), ptx.encode())
    call("cuModuleGetFunction", ctypes.byref(handle), module, name.encode())
    return handle


def launch(name, blocks=1, threads=32, device=0):
    start(device)
    call("cuLaunchKernel", function(name, device), blocks, 1, 1, threads, 1, 1, 0, None, None, None)
