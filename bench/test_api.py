"""The ways in from Python."""

import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import smvclass
from bench.recordings import resampled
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


def in_bytes(samples):
    return [packet.tobytes() for packet in samples]


# The stream's settings, the samples, and what makes packets of their rows.
PACKETS = {
    "PCM bytes": ({}, np.asarray, in_bytes),
    "an int16 array": ({}, np.asarray, list),
    "a float32 array": ({}, ARRAYS["float32"], list),
    "mu-law": ({"encoding": "ulaw"}, ulaw, in_bytes),
    "PCM bytes at 16 kHz": ({"rate": 16000}, lambda pcm: resampled(pcm, 16000), in_bytes),
    "stereo at 48 kHz": (
        {"rate": 48000},
        lambda pcm: np.outer(resampled(pcm, 48000), np.int16([1, 1])),
        list,
    ),
}


@pytest.mark.parametrize("kind", PACKETS)
def test_packets(race, report, libopus, pcm, kind):
    settings, convert, pack = PACKETS[kind]
    packets = pack(np.split(convert(pcm), len(pcm) // FRAME_SAMPLES))

    def push_all():
        stream = smvclass.Stream(**settings)
        for packet in packets:
            stream.push(packet)

    ours, theirs = race(push_all, libopus)
    report.ratio(f"`Stream.push`, 20 ms of {kind}", "time against libopus", ours / theirs, most=0.5)


@pytest.mark.parametrize("stored", [False, True])
def test_short_clips(race, report, pcm, tmp_path, stored):
    clips, model = list(pcm.reshape(-1, RATE_HZ)), "default"
    if stored:
        smvclass.Model.load("default").save(model := tmp_path / "mine.smv")
    short, long = race(
        lambda: [smvclass.classify(clip, RATE_HZ, model) for clip in clips],
        lambda: classify(pcm),
        rounds=25,
    )
    path = "`classify`, 1 s clip" + ", model by its path" * stored
    report.ratio(path, "time a frame against a long array", short / long, most=2)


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
