"""Sessions, ranges and filters."""

import os
import sys
import threading
import warnings

from installed import WARPS, installed, raises, same


@installed()
def test_nested_ranges_have_exact_warps_and_cuda_starts_after_the_session():
    import driver

    import kprof

    @kprof.range("mlp")
    def mlp(blocks):
        """Its own."""
        driver.launch("third", blocks, 64)
        return "result"

    with kprof.Session(labels={"commit": "abc"}) as session:
        assert not driver.has_started()
        with kprof.range("step", n=4096, name="fused"):
            with kprof.range("attn"):
                driver.launch("first", 3, 128)
            driver.launch("second", 5)
            same(mlp(7), "result")
    report = session.report()

    same([(r.full_name, r[WARPS]) for r in report], [("step/attn", 12), ("step/mlp", 14), ("step", 31)])
    same(report["step"].labels, {"n": "4096", "name": "fused"})
    same(report["step"].launches, 3)
    same(report["attn"].path, ["step", "attn"])
    same(
        report["attn"].kernels,
        [kprof.KernelCount(kprof.Kernel("first", "first", "first"), (3, 1, 1), (128, 1, 1), 1)],
    )
    same((report.run.mode, report.run.labels, report.run.rank), ("ranges", {"commit": "abc"}, None))
    same((mlp.__name__, mlp.__doc__), ("mlp", "Its own."))


@installed()
def test_kprof_may_be_imported_after_cuda_has_started():
    import driver

    driver.launch("before")
    import kprof

    with kprof.Session(mode="kernels", metrics="basic", filter="regex:gemm") as session, kprof.range("attn"):
        driver.launch("softmax", 2)
        driver.launch("_ZN2nn4gemmILi64EEEvPf", 6, 256)
    report = session.report()

    gemm = report["attn/gemm"]
    same((gemm.kind, gemm.status, gemm.replay, gemm[WARPS]), ("kernel", "ok", "kernel", 48))
    same((gemm.launch.id, gemm.launch.grid, gemm.launch.block), (1, (6, 1, 1), (256, 1, 1)))
    assert gemm["kernel_time"] > 0
    same((report["attn"].selected_launches, report["attn"].launches), (1, 2))
    assert "Speed Of Light" in str(report)


@installed()
def test_a_range_counts_launches_from_another_thread_as_autograd_makes_them():
    import driver

    import kprof

    def on_a_thread(function, *arguments):
        thread = threading.Thread(target=function, args=arguments)
        thread.start()
        thread.join()

    driver.start()
    with kprof.Session() as session:
        with kprof.range("backward"):
            driver.launch("main", 2)
            on_a_thread(driver.launch, "worker", 9)
        on_a_thread(kprof.range("own")(driver.launch), "worker", 4, 96)
    same([(record.name, record[WARPS]) for record in session.report()], [("backward", 11), ("own", 12)])


@installed()
def test_filters_take_their_options_as_keywords():
    import driver

    import kprof

    kernels = kprof.KernelFilter("regex:^k", exclude=["k2"], skip=1, count=2)
    with kprof.Session(mode="kernels", filter=kernels) as session:
        for blocks, name in enumerate(["other", "k1", "k2", "k3", "k4", "k5"], 1):
            driver.launch(name, blocks)
    same([(record.name, record[WARPS]) for record in session.report()], [("k3", 4), ("k4", 5)])

    with kprof.Session(ranges=kprof.RangeFilter("step", skip=2)) as session:
        for blocks in 1, 2, 3:
            with kprof.range("step"):
                driver.launch("k1", blocks)
        same([record[WARPS] for record in session.take_report()], [3])
        same(len(session.report()), 0)


@installed()
def test_an_exception_ends_the_range_and_the_session():
    import driver

    import kprof

    with raises(ZeroDivisionError), kprof.Session(output="out.json"), kprof.range("doomed"):
        driver.launch("first", 2)
        raise ZeroDivisionError
    same(kprof.Report.load("out.json")["doomed"][WARPS], 2)
    kprof.Session().stop()


@installed()
def test_mistakes_raise_with_the_librarys_message():
    import kprof

    with raises(kprof.Error, '"kernel"', "kernels"):
        kprof.Session(mode="kernel")
    with raises(kprof.Error, "(gemm"):
        kprof.KernelFilter("regex:(gemm")
    with raises(kprof.Error, "skip", "-1"):
        kprof.RangeFilter(skip=-1)
    with raises(kprof.Error, "did you mean", "dram__bytes"):
        kprof.MetricSet("dram__byte.sum").plan("h100")
    with kprof.Session(), raises(kprof.Error, "already running"):
        kprof.Session()
    with raises(TypeError, "expected a str"):
        kprof.range(print)
    with raises(ValueError, "null character"):
        kprof.range("a\0b")


@installed(fault="cupti_taken")
def test_an_error_has_a_code_which_survives_pickling():
    import pickle

    import kprof

    record = kprof.occupancy(kprof.device_limits("9.0"), block=32, registers=32)
    for code, action in (
        ("bad_options", lambda: kprof.Session(mode="kernel")),
        ("not_measured", lambda: record["dram_bytes"]),
        ("cupti_taken", lambda: kprof.Session(require_counters=True)),
    ):
        with raises(kprof.Error) as caught:
            action()
        same(pickle.loads(pickle.dumps(caught[0])).code, code)
    same(kprof.Error("my own").code, "bad_options")


@installed()
def test_a_forked_child_is_inert():
    import driver

    import kprof

    with kprof.Session(output="out.json") as session, kprof.range("parent"):
        driver.launch("first", 3)
        warnings.simplefilter("ignore", DeprecationWarning)  # Python 3.12 warns of a fork with threads.
        child = os.fork()
        if child == 0:
            with kprof.range("child"):
                pass
            sys.exit(7)  # Through both `with` blocks and the exit handlers.
        same(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), 7)
        assert not os.path.exists("out.json") or not kprof.Report.load("out.json").run.complete
        driver.launch("second", 4)
    for report in session.report(), kprof.Report.load("out.json"):
        same([(record.name, record.status, record[WARPS]) for record in report], [("parent", "ok", 7)])


@installed(fault="cupti_taken")
def test_a_taken_cupti_points_to_torch_profiler():
    import driver

    import kprof

    with kprof.Session() as session:
        driver.launch("first")
    (taken,) = [entry for entry in session.report().diagnostics if entry.code == "cupti_taken"]
    assert "torch.profiler" in taken.fix
    with raises(kprof.Error, "torch.profiler"):
        kprof.Session(require_counters=True)


@installed(fault="no_permission")
def test_doctor_gives_each_finished_check_with_its_trouble():
    import kprof

    checkups = kprof.doctor()
    (driver,) = [checkup for checkup in checkups if checkup.name == "driver"]
    same((driver.health, driver.device, driver.trouble), ("ok", None, None))
    same({(c.device, c.trouble.code) for c in checkups if c.health == "failed"}, {(0, "permission_denied")})


def test_variables_start_a_session_at_the_first_range(simulate):
    script = "import driver, kprof\nwith kprof.range('implicit'): driver.launch('first', 5)"
    simulate("-c", script, env={"KPROF_OUTPUT": "out.json"})
    same(
        simulate("-c", f"import kprof; print(kprof.Report.load('out.json')['implicit'][{WARPS!r}])").stdout,
        "5.0\n",
    )


def test_a_session_that_is_never_stopped_still_writes_its_file(simulate):
    simulate(
        "-c",
        "import driver, kprof\ns = kprof.Session(mode='kernels', output='out.json')\ndriver.launch('k', 2)",
    )
    read = f"import kprof; r = kprof.Report.load('out.json'); print(r.run.complete, r['k'][{WARPS!r}])"
    same(simulate("-c", read).stdout, "True 2.0\n")
