"""The ways in from Python."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import smvclass
from smvclass import binding, reference
from smvclass.types import FRAME_SAMPLES, RATE_HZ

ARRAYS = {
    "float32": lambda pcm: (pcm / 32768).astype(np.float32),
    "float64": lambda pcm: pcm / 32768,
    "non-contiguous": lambda pcm: np.repeat(pcm, 2)[::2],
}


def classify(samples):
    return smvclass.classify(samples, RATE_HZ)


@pytest.mark.parametrize("kind", ARRAYS)
def test_other_arrays(race, report, pcm, kind):
    samples = ARRAYS[kind](pcm)
    other, plain = race(lambda: classify(samples), lambda: classify(pcm), rounds=25)
    report.ratio(f"`classify`, {kind} array", "time against int16", other / plain, most=1.3)


def ulaw(pcm):
    levels = binding.decode(binding.ENCODINGS.index("ulaw"), bytes(range(256)))
    codes = np.argsort(levels).astype(np.uint8)
    return codes[np.searchsorted(levels[codes], pcm).clip(max=255)]


@pytest.mark.parametrize("kind", ["PCM bytes", "an int16 array", "mu-law"])
def test_packets(race, report, libopus, pcm, kind):
    encoding = "ulaw" if kind == "mu-law" else "pcm16"
    frames = (ulaw(pcm) if kind == "mu-law" else pcm).reshape(-1, FRAME_SAMPLES)
    packets = [frame if "array" in kind else frame.tobytes() for frame in frames]

    def push_all():
        stream = smvclass.Stream(encoding=encoding)
        for packet in packets:
            stream.push(packet)

    ours, theirs = race(push_all, libopus)
    report.ratio(f"`Stream.push`, 20 ms of {kind}", "time against libopus", ours / theirs, most=0.5)


def test_short_clips(race, report, pcm):
    clips = list(pcm.reshape(-1, RATE_HZ))
    short, long = race(lambda: list(map(classify, clips)), lambda: classify(pcm), rounds=25)
    report.ratio("`classify`, 1 s clip", "time a frame against a long array", short / long, most=2)


def test_svm_batch(race, report, pcm):
    rows = smvclass.features(pcm, RATE_HZ, "svm").matrix(smvclass.SMV_FEATURES)
    classes = np.random.default_rng(0).integers(2, size=500)  # so that most become vectors
    svc = make_pipeline(StandardScaler(), SVC(gamma=0.1)).fit(rows[::12], classes)
    model, scaled = smvclass.Model.from_sklearn(svc, smvclass.SMV_FEATURES), svc[0].transform(rows)

    ours, theirs = race(
        lambda: model.decision_function(rows), lambda: svc[1].decision_function(scaled)
    )
    path = f"`decision_function`, {len(model.head.vectors)} vectors"
    report.ratio(path, "speed against scikit-learn", theirs / ours, least=10)


def test_reference(race, report, pcm):
    slow, core = race(lambda: reference.classify(pcm, RATE_HZ), lambda: classify(pcm), rounds=3)
    report.ratio("The C core", "speed against `smvclass.reference`", slow / core)
    seconds = len(pcm) / RATE_HZ
    report.ratio("`smvclass.reference`", "speed against real time", seconds / slow, least=20)


def test_two_threads(race, report, pcm):
    work = [np.tile(pcm, 10)] * 4
    with ThreadPoolExecutor(2) as pool:
        two, one = race(
            lambda: list(pool.map(classify, work)),
            lambda: list(map(classify, work)),
            clock=time.perf_counter,
        )
    report.ratio("`classify`, two threads", "wall-clock speed against one", one / two, least=1.8)
