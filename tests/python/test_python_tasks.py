"""Ranges in tasks and threads."""

import asyncio
import inspect
import threading

from installed import WARPS, installed, raises, same


def paths(session):
    return sorted(record.full_name for record in session.report())


async def take_turns(*coroutines):
    await asyncio.gather(*coroutines)


@installed()
def test_interleaved_tasks_have_their_own_paths_and_are_marked_shared():
    import driver

    import kprof

    async def request(name):
        with kprof.range(name):
            await asyncio.sleep(0)
            with kprof.range("inner"):
                driver.launch("work", 8)
            await asyncio.sleep(0)

    driver.start()
    with kprof.Session() as session, kprof.range("serve"):
        asyncio.run(take_turns(*map(request, "ABC")))
    same(paths(session), ["serve", *(f"serve/{name}{inner}" for name in "ABC" for inner in ("", "/inner"))])
    report = session.report()
    for name in "ABC":
        assert "shared" in report[name].marks, name
        same(report[f"{name}/inner"][WARPS], 8)
    same((report["serve"][WARPS], "shared" in report["serve"].marks), (24, False))


@installed()
def test_async_with_and_a_decorated_coroutine_last_until_the_work_is_done():
    import driver

    import kprof

    @kprof.range("decorated", n=1)
    async def work(blocks):
        """Its own."""
        await asyncio.sleep(0)
        driver.launch("work", blocks)
        return "result"

    async def main():
        not_yet_awaited = work(5)
        async with kprof.range("block"):
            driver.launch("work", 2)
            same(await not_yet_awaited, "result")

    driver.start()
    with kprof.Session() as session:
        asyncio.run(main())
    found = [(r.full_name, r[WARPS], "shared" in r.marks) for r in session.report()]
    same(found, [("block/decorated", 5, False), ("block", 7, False)])
    same((inspect.iscoroutinefunction(work), work.__name__, work.__doc__), (True, "work", "Its own."))


@installed()
def test_a_cancelled_task_ends_its_ranges():
    import driver

    import kprof

    @kprof.range("outer")
    async def forever():
        async with kprof.range("inner"):
            driver.launch("work", 3)
            await asyncio.Event().wait()

    async def main():
        task = asyncio.create_task(forever())
        await asyncio.sleep(0)
        task.cancel()
        with raises(asyncio.CancelledError):
            await task
        driver.launch("work", 100)

    driver.start()
    with kprof.Session() as session:
        asyncio.run(main())
    same(
        [(r.full_name, r.status, r[WARPS]) for r in session.report()],
        [("outer/inner", "ok", 3), ("outer", "ok", 3)],
    )


@installed()
def test_a_task_is_inside_the_ranges_of_its_maker_while_they_are_open():
    import kprof

    def mark(name):
        with kprof.range(name):
            pass

    async def marker(name):
        mark(name)

    async def main():
        with kprof.range("outer"):
            with kprof.range("brief"):
                await asyncio.create_task(marker("awaited"))
                await asyncio.to_thread(mark, "thread")
                late = asyncio.create_task(marker("late"))
            await late

    with kprof.Session() as session:
        asyncio.run(main())
    same(paths(session), ["outer", "outer/brief", "outer/brief/awaited", "outer/brief/thread", "outer/late"])


@installed()
def test_a_range_around_the_event_loop_holds_tasks_that_are_older_than_it():
    import kprof

    @kprof.range("task")
    async def work():
        pass

    loop = asyncio.new_event_loop()
    task = loop.create_task(work())
    with kprof.Session() as session, kprof.range("step"):
        loop.run_until_complete(task)
    loop.close()
    same(paths(session), ["step", "step/task"])


@installed()
def test_tasks_that_share_a_range_object_each_end_their_own_entry():
    import driver

    import kprof

    shared = kprof.range("shared")

    async def request(name, turns):
        with kprof.range(name), shared:
            for _ in range(turns):
                await asyncio.sleep(0)
            driver.launch("work", turns)

    driver.start()
    with kprof.Session() as session:
        asyncio.run(take_turns(request("first", 1), request("second", 4)))
    same([session.report()[f"{name}/shared"][WARPS] for name in ("first", "second")], [1, 5])


@installed(device="h100,h100")
def test_threads_that_share_a_range_object_each_end_their_own_entry():
    import driver

    import kprof

    step = kprof.range("step")
    first_is_inside, second_is_inside, first_is_done = (threading.Event() for _ in range(3))

    def second():
        first_is_inside.wait()
        driver.start(1)
        with step:
            second_is_inside.set()
            first_is_done.wait()
            for _ in range(5):
                driver.launch("work", device=1)

    thread = threading.Thread(target=second, daemon=True)
    driver.start()
    with kprof.Session() as session:
        thread.start()
        with step:
            first_is_inside.set()
            second_is_inside.wait()
            driver.launch("work")
        driver.launch("work", 100)
        first_is_done.set()
        thread.join()
    same([(r.full_name, r.device, r[WARPS]) for r in session.report()], [("step", 0, 1), ("step", 1, 5)])


@installed()
def test_ranges_that_always_overlap_leave_nothing_behind():
    import gc

    import kprof

    ranges = [kprof.range(name) for name in "ab"]
    ranges[0].__enter__()
    for turn in range(1, 1000):
        ranges[turn % 2].__enter__()
        ranges[1 - turn % 2].__exit__()
    assert sum(isinstance(each, kprof._open_ranges.Entry) for each in gc.get_objects()) <= 3
    with raises(IndexError, "not open"):
        ranges[0].__exit__()


@installed()
def test_a_generator_cannot_be_decorated():
    import kprof

    async def stream():
        yield

    for generator in stream, lambda: (yield):
        with raises(TypeError, "is a generator", "inside it"):
            kprof.range("lazy")(generator)
