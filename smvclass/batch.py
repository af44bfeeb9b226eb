"""Runs a function on many recordings, in order, on this machine's cores or on a cluster."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from numbers import Integral
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from .errors import ArgumentError, Error

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Value = TypeVar("Value")
Attempt = tuple[Value | None, Error | None]

_QUEUED_A_JOB = 16  # so that the other jobs stay busy while one has a long file


@dataclass(frozen=True)
class Outcome(Generic[Item, Value]):
    """What became of one item: a value, or the error that it caused."""

    item: Item
    value: Value | None = None
    error: Error | None = None

    def result(self) -> Value:
        """The value. If there is none, this raises the error."""
        if self.error is not None:
            raise self.error
        return cast(Value, self.value)


def available_cores() -> int:
    """Those that this process may run on."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def run(
    function: Callable[[Item], Value],
    items: Iterable[Item],
    executor: Executor | None = None,
    *,
    jobs: int | None = None,
) -> Generator[Outcome[Item, Value], None, None]:
    """Yields an outcome for each item, in the items' order.

    A `smvclass.Error` becomes that item's outcome, and the rest go on. With no `executor`, `jobs`
    processes do the work (all cores by default), or the calling thread if one job or item is all
    there is. An executor is left running, and `jobs` then says how many workers it has. At most 16
    items a job are in flight or waiting, and closing the generator cancels them.
    """
    if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
        raise ArgumentError(f"jobs must be a whole number from 1, not {jobs!r}")
    if isinstance(items, str | bytes | os.PathLike):
        raise ArgumentError(f"a batch takes a list of items, not the one path {items!r}")
    jobs = jobs or available_cores()
    if executor is not None:
        return _submitted(lambda item: executor.submit(_attempt, function, item), items, jobs)
    return _local(function, items, jobs)


def _attempt(function: Callable[[Item], Value], item: Item) -> Attempt[Value]:
    try:
        return function(item), None
    except Error as error:
        return None, error


def _local(
    function: Callable[[Item], Value], items: Iterable[Item], jobs: int
) -> Generator[Outcome[Item, Value], None, None]:
    rest = iter(items)
    first = list(islice(rest, jobs))
    if len(first) < 2:
        for item in chain(first, rest):
            yield Outcome(item, *_attempt(function, item))
        return
    from .workers import process_pool

    with (
        process_pool(partial(_attempt, function), len(first)) as submit,
        closing(_submitted(submit, chain(first, rest), jobs)) as outcomes,
    ):
        yield from outcomes


def _submitted(
    submit: Callable[[Item], Future[Attempt[Value]]], items: Iterable[Item], jobs: int
) -> Generator[Outcome[Item, Value], None, None]:
    rest = iter(items)
    pending: deque[tuple[Item, Future[Attempt[Value]]]] = deque()
    try:
        while True:
            for item in islice(rest, jobs * _QUEUED_A_JOB - len(pending)):
                pending.append((item, submit(item)))
            if not pending:
                return
            outcome = Outcome(pending[0][0], *pending[0][1].result())
            pending.popleft()
            yield outcome
    finally:
        for _, future in pending:
            future.cancel()
