"""Runs a function on many recordings, in order, on this machine's cores or on a cluster."""

from __future__ import annotations

import os
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import partial
from itertools import chain, groupby, islice
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Generic, TypeVar, cast

from .errors import ArgumentError, Error

if TYPE_CHECKING:
    from concurrent.futures import Executor, Future

Item = TypeVar("Item")
Value = TypeVar("Value")
Attempt = tuple[Value | None, Error | None]

_QUEUED_A_JOB = 16  # so that the other jobs stay busy while one has a long file
# Handing a task to a process costs a quarter of a short clip's work, so short clips share one.
_SMALL_BYTES = 256 << 10
_SMALL_FILES_A_TASK = 8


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
    file_of: Callable[[Item], str | os.PathLike[str]] | None = None,
) -> Generator[Outcome[Item, Value], None, None]:
    """Yields an outcome for each item, in the items' order.

    A `smvclass.Error` becomes that item's outcome, and the rest go on. With no `executor`, `jobs`
    processes do the work (all cores by default), or the calling thread if one job or item is all
    there is. An executor is left running, and `jobs` then says how many workers it has. At most 16
    tasks a job are in flight or waiting, and closing the generator cancels them. A task is one
    item, or up to 8 whose files are small if `file_of` names each item's.
    """
    if jobs is not None and not (isinstance(jobs, Integral) and jobs >= 1):
        raise ArgumentError(f"jobs must be a whole number from 1, not {jobs!r}")
    if isinstance(items, str | bytes | os.PathLike):
        raise ArgumentError(f"a batch takes a list of items, not the one path {items!r}")
    jobs = jobs or available_cores()
    tasks = _tasks(items, file_of if jobs > 1 else None)
    work = partial(_attempt_each, function)
    if executor is not None:
        return _submitted(partial(executor.submit, work), tasks, jobs)
    return _local(work, tasks, jobs)


def _tasks(
    items: Iterable[Item], file_of: Callable[[Item], str | os.PathLike[str]] | None
) -> Iterator[list[Item]]:
    def is_small(item: Item) -> bool:
        try:
            return file_of is not None and Path(file_of(item)).stat().st_size < _SMALL_BYTES
        except (OSError, ValueError):  # reading it will say why
            return True

    for small, alike in groupby(items, is_small):
        while task := list(islice(alike, _SMALL_FILES_A_TASK if small else 1)):
            yield task


def _attempt_each(function: Callable[[Item], Value], task: list[Item]) -> list[Attempt[Value]]:
    attempts: list[Attempt[Value]] = []
    for item in task:
        try:
            attempts.append((function(item), None))
        except Error as error:
            attempts.append((None, error))
    return attempts


def _outcomes(task: list[Item], attempts: list[Attempt[Value]]) -> Iterator[Outcome[Item, Value]]:
    return (Outcome(item, *attempt) for item, attempt in zip(task, attempts, strict=True))


def _local(
    work: Callable[[list[Item]], list[Attempt[Value]]], tasks: Iterator[list[Item]], jobs: int
) -> Generator[Outcome[Item, Value], None, None]:
    first = list(islice(tasks, jobs))
    if len(first) < 2:
        for task in chain(first, tasks):
            yield from _outcomes(task, work(task))
        return
    from .workers import process_pool

    with (
        process_pool(work, len(first)) as submit,
        closing(_submitted(submit, chain(first, tasks), jobs)) as outcomes,
    ):
        yield from outcomes


def _submitted(
    submit: Callable[[list[Item]], Future[list[Attempt[Value]]]],
    tasks: Iterator[list[Item]],
    jobs: int,
) -> Generator[Outcome[Item, Value], None, None]:
    pending: deque[tuple[list[Item], Future[list[Attempt[Value]]]]] = deque()
    try:
        while True:
            for task in islice(tasks, jobs * _QUEUED_A_JOB - len(pending)):
                pending.append((task, submit(task)))
            if not pending:
                return
            outcomes = _outcomes(pending[0][0], pending[0][1].result())
            pending.popleft()
            yield from outcomes
    finally:
        for _, future in pending:
            future.cancel()
