"""Every bundled model, and other classifiers, against libopus on the same two minutes."""

import pytest

import smvclass
from bench import peers
from smvclass.model.model import BUNDLED
from smvclass.types import FRAME_SAMPLES

LEAST_SPEED = {("default", "tuned"): 8, ("default", "portable"): 4, ("svm", "tuned"): 12}


@pytest.fixture
def against_libopus(race, report, libopus, pcm):
    def run(name, call, rounds=9):
        ours, theirs = race(call, libopus, rounds=rounds)
        microseconds = 1e6 * ours / (len(pcm) // FRAME_SAMPLES)
        report.row("peers", name, f"{microseconds:.2f} µs", f"{theirs / ours:.2f}x")
        return theirs / ours

    return run


@pytest.mark.parametrize(
    ("model", "kernels"), [*((model, "tuned") for model in BUNDLED), ("default", "portable")]
)
def test_classify(against_libopus, report, pcm, monkeypatch, model, kernels):
    monkeypatch.setenv("SMVCLASS_KERNELS", kernels)
    name = f"`{model}`" + ", portable kernels" * (kernels == "portable")
    speed = against_libopus(f"smvclass {name}", lambda: smvclass.classify(pcm, 8000, model))
    if least := LEAST_SPEED.get((model, kernels)):
        report.ratio(f"`classify`, {name}", "speed against libopus", speed, least=least)


def test_libopus(race, report, libopus, pcm):
    [seconds] = race(libopus)
    microseconds = 1e6 * seconds / (len(pcm) // FRAME_SAMPLES)
    report.row("peers", "libopus's classifier", f"{microseconds:.2f} µs", "1x")


def test_webrtc_vad(against_libopus, pcm):
    against_libopus("WebRTC VAD (activity only)", peers.webrtc_vad(pcm))


def test_silero(against_libopus, pcm):
    against_libopus("Silero VAD (speech only)", peers.silero(pcm), rounds=5)
