"""Signals, random models and comparisons that several test files share."""

from importlib.resources import files

import numpy as np
import soundfile

from smvclass import Model
from smvclass.model import Adaptation, Context, Decision, Gmm, Inputs, Matrix, Mmcd, Svm
from smvclass.model.weights import head_input_limit, pad_rows
from smvclass.record import ANALYSIS, FIELDS, Feature, Stage

DEMO = files("smvclass") / "data/demo.flac"


def demo_pcm():
    return soundfile.read(DEMO, dtype="int16")[0]


def to_pcm(samples):
    return np.clip(np.rint(samples), -32768, 32767).astype(np.int16)


def at_level(samples, dbfs):
    samples = np.asarray(samples, float)
    return samples * 32768 * 10 ** (dbfs / 20) / np.sqrt(np.mean(samples**2))


def extreme_signals(samples=8000):
    n = np.arange(samples)
    rng = np.random.default_rng(0)
    signals = {
        f"square-{half}": np.where(n // half % 2, -32768, 32767) for half in (1, 2, 7, 40, 400)
    }
    signals |= {
        "most-negative": np.full(samples, -32768),
        "dc-step": np.where(n > 1000, 32767, 0),
        "impulses": np.where(n % 997 == 0, -32768, 0),
        "one-bit-impulses": np.where(n % 333 == 0, 1, 0),
        "silence": np.zeros(samples),
        "sine": 32767 * np.sin(n * 0.3),
        "sweep": 32767 * np.sin(np.pi * n * n / samples / 2),
        "full-noise": rng.choice([-32768, 32767], samples),
        "dither": rng.integers(-1, 2, samples),
    }
    return {name: to_pcm(signal) for name, signal in signals.items()}


def random_signal(rng, pieces=6):
    """Noise, buzz, tones and silence, at levels from one bit to clipping."""
    parts = []
    for _ in range(pieces):
        n = np.arange(rng.integers(50, 4000))
        shapes = (
            rng.standard_normal(len(n)),
            n * rng.uniform(0.007, 0.05) % 1 - 0.5,
            np.sin(n * rng.uniform(0, np.pi)),
            np.cumsum(rng.standard_normal(len(n))) / 20,
            n * 0.0,
        )
        parts.append(shapes[rng.integers(len(shapes))] * 2 ** rng.uniform(0, 17))
    return to_pcm(np.concatenate(parts))


def _random_inputs(rng, count, extra=()):
    names = [
        Feature(field, index).name
        for field in FIELDS.values()
        if field.group is not None and field.stage & ANALYSIS
        for index in range(1 if field.stage == Stage.MMCD else min(field.size, 8))
    ]
    return Inputs(
        tuple(rng.choice(names, count - len(extra)).tolist()) + tuple(extra),
        rng.integers(-2000, 2000, count),
        rng.integers(-16384, 16385, count),
        rng.integers(10, 19, count),
    )


def random_model(rng, head):
    """A model of any legal shape, whose weights run to their limits."""
    hop_ms = int(rng.choice([10, 20]))
    ranges = np.sort(rng.integers(1, 30, (rng.integers(1, 17), 2))) * hop_ms
    mmcd = Mmcd(
        ranges.tolist(), hop_ms, int(rng.integers(1, 17)), int(rng.integers(30, 70)) * hop_ms
    )
    count, hidden, units = int(rng.integers(1, 97)), *(8 * rng.integers(1, 9, 2)).tolist()
    matrices = {
        name: Matrix(int(rng.integers(2, 15)), rng.integers(-128, 128, shape))
        for name, shape in Context.shapes(count, hidden, units).items()
    }
    bias_q10 = rng.integers(-32767, 32768, hidden + 4 * units + 1) >> rng.integers(8)
    bias_q10[-1] = abs(bias_q10[-1])
    context = Context(_random_inputs(rng, count), **matrices, bias_q10=bias_q10)
    context = context if rng.random() < 0.6 else None
    decision = Decision(
        int(rng.integers(300)), rng.uniform(0, 4), int(rng.integers(12)), rng.random()
    )
    model = Model(mmcd=mmcd, context=context, decision=decision, extra_stages=ANALYSIS)

    width = int(rng.choice([2, 6, 8, 16, 17, 64]))
    inputs = _random_inputs(rng, width, ["context_7"] if context else [])
    if head == "svm":
        limit, vectors = head_input_limit(width), int(rng.integers(1, 150))
        gamma = 2 ** rng.uniform(-18, 6)
        return model.replace(
            head=Svm(
                inputs,
                pad_rows(rng.integers(-limit, limit + 1, (vectors, width))),
                rng.integers(-32767, 32768, vectors),
                int(np.clip(13 + np.log2(gamma) / 2 + rng.normal(), 0, 14)),
                int(rng.integers(1, 20)),
                gamma,
                rng.normal(),
                Adaptation(int(rng.integers(5)), gamma * 0.5, -gamma * 0.7),
            )
        )
    if head == "gmm":
        components = rng.integers(-32767, 32768, (5, Gmm.row_words(width)))
        components[:, 0] >>= 7
        components[:, 1] = rng.integers(5, 28) + rng.integers(0, 2, 5)
        return model.replace(head=Gmm(inputs, 2, components))
    return model.replace(c_pr=rng.uniform(0, 3), c_m=rng.uniform(0, 60))


def assert_same_records(ours, reference):
    """Names the first stage that differs, and the first frame at which it does."""
    assert len(ours) == len(reference)
    for field in sorted(FIELDS.values(), key=lambda field: field.stage):
        wrong = np.argwhere(ours[field.name] != reference[field.name])
        if len(wrong):
            at = tuple(wrong[0].tolist())
            raise AssertionError(
                f"stage {field.stage.name}, frame {at[0]}, {field.name}{list(at[1:])}: "
                f"the core has {ours[field.name][at]}, the reference {reference[field.name][at]}"
            )


def assert_same_frames(a, b):
    np.testing.assert_array_equal(a.labels, b.labels)
    np.testing.assert_array_equal(a.scores, b.scores)
    np.testing.assert_array_equal(a.active, b.active)
