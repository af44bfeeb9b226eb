import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count
from threading import Barrier

import numpy as np
import pytest

import smvclass
from smvclass import batch

from .support import DEMO, assert_same_frames, demo_pcm


def check_a_batch(executor=None, **settings):
    model = smvclass.Model.load("default").replace(hangover_ms=300)
    work = partial(smvclass.segment, rate=8000, model=model)
    items = [np.tile(demo_pcm(), 20), "missing.wav", DEMO, demo_pcm()[:9000], DEMO]
    outcomes = list(batch.run(work, items, executor, **settings))
    assert all(outcome.item is item for outcome, item in zip(outcomes, items, strict=True))
    with pytest.raises(smvclass.AudioError, match=r"missing\.wav"):
        outcomes.pop(1).result()
    assert [outcome.result() for outcome in outcomes] == [work(o.item) for o in outcomes]


@pytest.mark.parametrize("jobs", [None, 1, 3])
def test_order_and_errors_on_this_machine(jobs):
    check_a_batch(jobs=jobs)


def test_an_executor_is_left_running():
    with ThreadPoolExecutor(3) as pool:
        check_a_batch(pool)
        check_a_batch(pool)


def test_a_dask_cluster():
    distributed = pytest.importorskip("distributed")
    settings = {"host": "127.0.0.1", "dashboard_address": None, "worker_dashboard_address": None}
    with (
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            **settings,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        check_a_batch(client.get_executor())
        outcomes = batch.run(lambda _: os.getpid(), range(40), client.get_executor())
        workers = {outcome.result() for outcome in outcomes}
        assert workers <= set(client.run(os.getpid).values())


def test_endless_items_are_taken_as_they_are_needed():
    items = count()
    with ThreadPoolExecutor(2) as pool, closing(batch.run(abs, items, pool, jobs=2)) as outcomes:
        assert [next(outcomes).value for _ in range(100)] == list(range(100))
    assert next(items) <= 100 + 32


def frames_and_process(path):
    return len(smvclass.classify(path, 8000, raw="ulaw")), os.getpid()


def test_small_files_share_a_task_and_keep_their_own_outcomes(tmp_path):
    frames = [*range(1, 11), 2000, 2001, 11, 12]
    paths = [tmp_path / str(length) for length in frames]
    for path, length in zip(paths, frames, strict=True):
        path.write_bytes(b"\xff" * 160 * length)
    paths.insert(3, tmp_path / "missing")

    class Counting(ThreadPoolExecutor):
        def submit(self, work, task):
            task_sizes.append(len(task))
            return super().submit(work, task)

    task_sizes = []
    with Counting(2) as threads:
        for executor in (threads, None):
            outcomes = list(batch.run(frames_and_process, paths, executor, jobs=2, file_of=str))
            assert [outcome.item for outcome in outcomes] == paths
            assert "missing" in str(outcomes.pop(3).error)
            assert [outcome.value[0] for outcome in outcomes] == frames
    assert task_sizes == [8, 3, 1, 1, 2]
    assert os.getpid() not in {outcome.value[1] for outcome in outcomes}


def test_leaving_early_stops_work_in_progress():
    with closing(batch.run(time.sleep, [0, 3600, 3600, 3600], jobs=2)) as outcomes:
        assert next(outcomes).item == 0


def test_a_bug_is_raised_and_a_killed_worker_is_an_error():
    with pytest.raises(TypeError):
        list(batch.run(abs, [1, "two"], jobs=2))
    with pytest.raises(smvclass.Error, match="worker was killed"):
        list(batch.run(signal.raise_signal, [signal.SIGKILL] * 2, jobs=2))


@pytest.mark.parametrize(("items", "jobs"), [("a.wav", 1), (["a.wav"], 0), (["a.wav"], 1.5)])
def test_bad_arguments(items, jobs):
    with pytest.raises(smvclass.ArgumentError):
        batch.run(smvclass.segment, items, jobs=jobs)


def test_a_thousand_streams_on_threads_share_one_model():
    model, pcm, streams = smvclass.Model.load("default").replace(), demo_pcm(), 1000
    all_open = Barrier(streams, timeout=120)

    def call(index, wait=lambda: None):
        stream = smvclass.Stream(model, lookahead_ms=index % 5 * 100, bias=index % 3 / 10)
        wait()
        packets = np.array_split(pcm[index * 170 :][:16000], 5 + index % 17)
        return smvclass.Frames.join([*map(stream.push, packets), stream.flush()])

    with ThreadPoolExecutor(streams) as pool:
        together = list(pool.map(partial(call, wait=all_open.wait), range(streams)))
    for index, frames in enumerate(together):
        assert_same_frames(frames, call(index))


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_forked_worker_can_free_its_parents_resampler():
    program = """if True:
        import gc, os, signal, numpy, smvclass
        gc.disable()
        smvclass.classify(numpy.zeros(9000, "int16"), 44100)
        if os.fork() == 0:
            signal.alarm(10)
            gc.collect()
            os._exit(0)
        raise SystemExit(os.wait()[1])
    """
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
