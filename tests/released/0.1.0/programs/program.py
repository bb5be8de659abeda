"""A user's program of kprof 0.1.0, which checks what it gets."""

import copy
import ctypes
import dataclasses
import pickle
import threading

import kprof

WARPS = "sm__warps_launched.sum"
PTX = b""".version 7.0
.target sm_75
.address_size 64
.visible .entry gemm() { ret; }
.visible .entry softmax() { ret; }
"""

cuda = ctypes.CDLL("libcuda.so.1")
context, module = ctypes.c_void_p(), ctypes.c_void_p()
assert cuda.cuInit(0) == cuda.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0) == 0
assert cuda.cuCtxSetCurrent(context) == cuda.cuModuleLoadData(ctypes.byref(module), PTX) == 0


def launch(kernel, warps):
    function = ctypes.c_void_p()
    assert cuda.cuModuleGetFunction(ctypes.byref(function), module, kernel.encode()) == 0
    assert cuda.cuLaunchKernel(function, warps, 1, 1, 32, 1, 1, 0, None, None, None) == 0


def refuses(action, words):
    try:
        action()
    except kprof.Error as error:
        return words in str(error) and error.args == (str(error),)
    return False


@kprof.range("attn")
def attn():
    launch("gemm", 3)
    launch("softmax", 4)


def run_step(**options):
    with kprof.Session(**options) as session, kprof.range("step", n=4096, fused=True, scale=1.0):
        attn()
        launch("gemm", 5)
    return session.report()


def ranges():
    report = run_step(metrics=kprof.MetricSet("overview"), output="python.json", labels={"run": 7})
    assert [(r.full_name, r[WARPS], r.launches) for r in report] == [("step/attn", 7, 2), ("step", 12, 3)]
    step = report["step"]
    assert step.labels == {"fused": "True", "n": "4096", "scale": "1.0"}
    assert (step.kind, step.status, step.reason, step.device, step.rank) == ("range", "ok", "", 0, None)
    assert (step.passes, step.replay, step.cache, step.launch, step.span) == (
        1,
        "none",
        "uncontrolled",
        None,
        None,
    )
    assert WARPS in step and step.get("no_such_metric") is None and step.values[WARPS] == 12
    gemm = kprof.Kernel("gemm", "gemm", "gemm")
    assert report.at("attn").kernels[0] == kprof.KernelCount(gemm, (3, 1, 1), (32, 1, 1), 1)
    assert (report.run.mode, report.run.labels, report.run.complete) == ("ranges", {"run": "7"}, True)
    assert report.devices[0].chip == "GH100" and report.producer.driver > 0 and report.metrics
    assert report.to_dicts(WARPS)[1]["label.n"] == "4096"
    for again in kprof.Report.load("python.json"), pickle.loads(pickle.dumps(report)):
        assert len(again) == 2 and "attn" in again and again.find_all("attn")[0].path == ["step", "attn"]
    for name in "text", "details", "table", "markdown", "csv", "json", "html":
        assert "attn" in report.to_string(name)
    assert len(run_step(ranges=kprof.RangeFilter("attn", count=1))) == 1


def ranges_by_hand():
    assert kprof.range is kprof.Range
    first, second, again = kprof.range("first"), kprof.range("second"), copy.deepcopy(kprof.range("again"))
    with kprof.Session() as session:
        assert first.__enter__() is None
        second.__enter__()
        launch("gemm", 1)
        first.__exit__(None, None, None)
        with kprof.range("third"):
            launch("gemm", 8)
        second.__exit__(None, None, None)

        first.__enter__()
        launch("gemm", 2)
        ender = threading.Thread(target=first.__exit__, args=(None, None, None))
        ender.start()
        ender.join()

        with again:
            with again:
                launch("gemm", 3)
            launch("gemm", 4)
    found = [(record.full_name, record[WARPS]) for record in session.report()]
    assert found[:3] == [("first", 1), ("second/third", 8), ("first/second", 9)], found
    assert found[3:] == [("first", 2), ("again/again", 3), ("again", 7)], found


def kernels_and_timeline():
    kernels = run_step(
        mode="kernels", metrics="basic", filter=kprof.KernelFilter("regex:^gemm", inside="step")
    )
    gemm = kernels["attn/gemm"]
    assert (gemm[WARPS], gemm.launch.id, gemm.launch.occurrence, gemm.launch.grid) == (3, 0, 1, (3, 1, 1))
    assert len(kernels.select(kprof.KernelFilter(min_grid_size=4)).find_all("gemm")) == 1
    timeline = run_step(mode="timeline", sample_interval="50us")
    start, end = timeline["softmax"].span
    assert start < end and all(curve.device == 0 for curve in timeline.curves)
    joined = kprof.annotate(timeline, kernels, by="key")
    assert (joined.paired, joined.borrowed, joined.report["attn/gemm"][WARPS]) == (2, 0, 3)
    assert [(left.record.name, left.reason) for left in joined.unpaired_timeline] == [("softmax", "kernel")]


def measurements():
    with kprof.Session(metrics=kprof.MetricSet("overview").derive("twice", "2 * warps_launched")) as session:

        def measure(warps):
            record = session.measure(
                "gemm", lambda: launch("gemm", warps), repeats=3, cache="warm", bytes=1e6
            )
            assert record["twice"] == 2 * warps and record.stats(WARPS).samples == [warps] * 3
            return session.take_report()

        small, same, large = measure(1000), measure(1000), measure(4000)
        assert refuses(kprof.Session, "already running")
    assert kprof.compare(small, same, ignore=["kernel_time", "elapsed"])
    worse = kprof.compare(small, large, tolerance={"instructions": "10%"})
    assert not worse.passed and worse.verdict == "regressed" and worse.failures
    assert [metric.change for metric in worse.records[0].metrics if metric.metric == "instructions"] == [3]


def without_a_gpu():
    plan = kprof.MetricSet("basic").add("dram__sectors_read.sum").plan("h100")
    assert plan.chip == "GH100" and plan.passes > 1 and "GH100" in kprof.list_chips()
    assert kprof.list_metrics("h100", "regex:^dram__bytes$")[0].name == "dram__bytes"
    # 48 registers leave room for 20 blocks of two warps, of the 64 warps that an SM holds.
    device = dataclasses.replace(kprof.device_limits("7.0"), sm_count=80)
    record = kprof.occupancy(device, block=64, registers=48, grid=(64, 1))
    assert record["sm__maximum_warps_per_active_cycle_pct"] == 62.5 and record.findings[0].advice
    assert refuses(lambda: kprof.Session(mode="sideways"), "sideways")
    assert refuses(lambda: kprof.Report.load("absent.json"), "absent.json")
    assert str(pickle.loads(pickle.dumps(kprof.Error("my own")))) == "my own"
    assert kprof.get_include() and kprof.get_library_dir() and kprof.cmake_dir() and kprof.__version__


ranges()
ranges_by_hand()
kernels_and_timeline()
measurements()
without_a_gpu()
assert [check.health for check in kprof.doctor() if check.name == "driver"] == ["ok"]
print("finished")
