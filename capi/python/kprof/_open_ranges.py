"""Keeps track of the open ranges of each thread and task, so that a path follows the task."""

from __future__ import annotations

import contextvars
import itertools
import sys
import threading
from typing import Any

from ._library import function, has_function

# A C++ extension may have loaded a library from before tasks were known. There, ranges nest by thread.
_KNOWS_TASKS = has_function("kprof_range_begin_in_task")
_begin = function("kprof_range_begin_in_task" if _KNOWS_TASKS else "kprof_range_begin_with_labels")
_id_of = function("kprof_range_id") if _KNOWS_TASKS else lambda _token: 0
_end = function("kprof_range_end")

_serials = itertools.count()


class Entry:
    """One entry into a range.

    Each entry points to the one around it, and a new task inherits the chain of the task that made it. Any
    thread may end an entry, but cannot change another's chain, so an ended entry is skipped and not removed.
    """

    __slots__ = ("id", "is_open", "outer", "owner", "serial", "token")

    def __init__(self, owner: object, outer: Entry | None) -> None:
        self.owner = owner
        self.outer = outer
        self.is_open = True
        self.serial = next(_serials)
        self.token: int | None = None
        self.id: int = outer.id if outer else 0  # Of the nearest range that the library knows.

    def end(self) -> None:
        self.is_open = False
        self.outer = _first_open(self.outer)  # So that ended entries never form a long chain.
        if self.token:
            _end(self.token)


class _Thread(threading.local):
    outside_event_loop: Entry | None = None


_innermost: contextvars.ContextVar[Entry | None] = contextvars.ContextVar("kprof.range", default=None)
_thread = _Thread()


def _first_open(entry: Entry | None) -> Entry | None:
    while entry is not None and not entry.is_open:
        entry = entry.outer
    return entry


def _in_event_loop() -> bool:
    running_loop = getattr(sys.modules.get("asyncio"), "_get_running_loop", None)
    return running_loop is not None and running_loop() is not None


def begin(owner: object, arguments: tuple[bytes, Any, int] | None) -> Entry:
    """Opens a range with this name, labels and count of labels. With None, the library is not told."""
    outer = _first_open(_innermost.get())
    if _in_event_loop():
        # A range around the event loop also holds the tasks that were made too early to inherit it.
        around = _first_open(_thread.outside_event_loop)
        entry = Entry(owner, around if around and (not outer or around.serial > outer.serial) else outer)
    else:
        entry = _thread.outside_event_loop = Entry(owner, outer)
    _innermost.set(entry)
    if arguments is not None:
        entry.token = _begin(entry.id, *arguments) if _KNOWS_TASKS else _begin(*arguments)
        if entry.token:
            entry.id = _id_of(entry.token)
    return entry


def innermost_of(owner: object) -> Entry | None:
    """The innermost open entry that `owner` has in this task."""
    entry = _first_open(_innermost.get())
    while entry is not None and entry.owner is not owner:
        entry = _first_open(entry.outer)
    return entry
