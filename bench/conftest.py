"""`python -m pytest bench` prints the tables of docs/performance.md. A miss fails nothing."""

from __future__ import annotations

import os
import resource
import statistics
import time
from collections.abc import Callable

import pytest
from pytest_benchmark.plugin import get_cpu_info
from threadpoolctl import threadpool_limits

from bench import peers, recordings
from bench.report import Report
from smvclass.audio.samples import Pcm

_REPORT = pytest.StashKey[Report]()


def cpu_seconds() -> float:
    """Of this process and of the children that have ended."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


@pytest.fixture(scope="session", autouse=True)
def _steady_processes() -> None:
    """An idle BLAS pool spins, which would count as CPU time. Installed code has its bytecode."""
    threadpool_limits(1)
    os.environ["OMP_NUM_THREADS"] = os.environ["OPENBLAS_NUM_THREADS"] = "1"
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@pytest.fixture
def race(benchmark: Callable[..., object]) -> Callable[..., list[float]]:
    """Gives each call's median seconds. They take turns, so a busy spell slows all alike.

    pytest-benchmark records the first.
    """

    def run(
        *calls: Callable[[], object], rounds: int = 9, clock: Callable[[], float] = cpu_seconds
    ) -> list[float]:
        times: list[list[float]] = [[] for _ in calls]

        def turns(indices: range) -> None:
            for index in indices:
                start = clock()
                own = calls[index]()
                times[index].append(own if isinstance(own, peers.OwnSeconds) else clock() - start)

        others = range(1, len(calls))
        benchmark.pedantic(lambda: turns(range(1)), setup=lambda: turns(others), rounds=rounds)
        return list(map(statistics.median, times))

    return run


@pytest.fixture(scope="session")
def report(pytestconfig: pytest.Config) -> Report:
    return pytestconfig.stash.setdefault(_REPORT, Report())


@pytest.fixture(scope="session")
def pcm() -> Pcm:
    return recordings.sound(120)


@pytest.fixture(scope="session")
def libopus(pcm: Pcm, tmp_path_factory: pytest.TempPathFactory) -> Callable[[], float]:
    return peers.libopus(pcm, tmp_path_factory.mktemp("opus"))


@pytest.hookimpl(trylast=True)
def pytest_terminal_summary(
    terminalreporter: pytest.TerminalReporter, config: pytest.Config
) -> None:
    if report := config.stash.get(_REPORT, None):
        terminalreporter.section("for docs/performance.md")
        for line in report.lines(get_cpu_info().get("brand_raw", "Unknown processor")):
            terminalreporter.line(line)
