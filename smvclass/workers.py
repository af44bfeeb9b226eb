"""A process pool that stops in mid-task when its owner is interrupted, leaves early or dies."""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import contextmanager
from multiprocessing.connection import Connection, wait
from typing import Any

from .errors import Error

_GRACE_SECONDS = 3  # for a stopped task to remove its unfinished files

# Each worker's own.
_busy = _stopped = False
_function: Callable[[Any], Any]


@contextmanager
def process_pool(
    function: Callable[[Any], Any], jobs: int
) -> Iterator[Callable[[Any], Future[Any]]]:
    """Yields a call that submits one item. Leaving the block abandons unfinished ones.

    Processes, since decoding holds the GIL. Each gets `function`, and any model in it, only once.
    """
    listen, tell = multiprocessing.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(function, listen))
    with listen, tell:
        try:
            yield lambda item: pool.submit(_run_task, item)
        except BrokenExecutor:
            raise Error("a worker was killed, perhaps for lack of memory; use fewer jobs") from None
        finally:
            tell.send_bytes(b"")
            pool.shutdown(cancel_futures=True)


def _start_worker(function: Callable[[Any], Any], listen: Connection) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, _stop)
    signal.signal(signal.SIGTERM, _stop)
    threading.Thread(target=_watch, args=(listen,), daemon=True).start()


def _watch(listen: Connection) -> None:
    owner = multiprocessing.parent_process()
    assert owner is not None
    orphaned = listen not in wait([listen, owner.sentinel])
    os.kill(os.getpid(), signal.SIGINT)
    _exit_soon(orphaned)


def _exit_soon(orphaned: bool) -> None:
    """An owner that lives will usually dismiss this worker first."""
    deadline = time.monotonic() + _GRACE_SECONDS
    while time.monotonic() < deadline and (_busy or not orphaned):
        time.sleep(0.02)
    os._exit(1)


def _stop(number: int, _: object) -> None:
    """Interrupts only a task, and only once: a half-sent result would hang the pool."""
    global _stopped
    first, _stopped = not _stopped, True
    if number == signal.SIGTERM:
        threading.Thread(target=_exit_soon, args=(False,), daemon=True).start()
    if first and _busy:
        raise KeyboardInterrupt


def _run_task(item: object) -> Any:
    global _busy
    try:
        _busy = True
        if _stopped:
            raise KeyboardInterrupt
        return _function(item)
    finally:
        _busy = False
