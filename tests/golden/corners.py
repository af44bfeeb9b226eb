"""Small models of odd shapes and extreme weights, which reach what no bundled model does.

Each file stays under 2,800 bytes, so that it loads in the 16 kB of the AVR that replays it.
"""

import numpy as np

from smvclass import Model
from smvclass.model import Adaptation, Context, Decision, Gmm, Inputs, Matrix, Mmcd, Svm, Vad
from smvclass.model.weights import pad_rows
from smvclass.vectors import Event
from smvclass.vectors.generate import Random, generate

QUICK_VAD = Vad(steady_frames=3, steady_db=6, hangover_frames=1, continuity_rise=150)
FEATURES = (
    *("energy_db", "reflection_0", "pitch_corr", "noise_distance", "mean_c_m", "mmcd_0", "mcd_1"),
    *("log_mel_3", "cepstrum_1", "stability_5", "glide_2", "above_floor_1", "pitch_change"),
    *("log_spectrum_127", "prediction_gain_db", "peakiness_0", "below_peak_db"),
)


def _inputs(random, names):
    count = len(names)
    gains, shifts = random.integers(-16384, 16384, count), random.integers(13, 17, count)
    return Inputs(names, random.integers(-2000, 2000, count), gains, shifts)


def _with_events(model, frames, seed, *more):
    pcm, events = generate(model, frames, seed)
    return model, pcm, sorted([*events, *more], key=lambda event: event.sample)


def corner_svm():
    """A context stage that saturates, and a gamma that swings across its whole range."""
    random = Random(1)
    shapes, bits = Context.shapes(len(FEATURES), 8, 8), (5, 9, 4, 2)
    matrices = {
        name: Matrix(fraction_bits, random.integers(-128, 127, *shape))
        for (name, shape), fraction_bits in zip(shapes.items(), bits, strict=True)
    }
    context = Context(_inputs(random, FEATURES), **matrices, bias_q10=random.integers(0, 900, 41))
    inputs = _inputs(random, (*FEATURES[:7], "context_7"))
    vectors = pad_rows(random.integers(-8191, 8191, 67, len(inputs)))
    weights = random.integers(-32767, 32767, 67)
    head = Svm(inputs, vectors, weights, 12, 13, 0.25, 0, Adaptation(2, 0.5, -0.2))
    mmcd = Mmcd(((20, 20), (40, 140)), hop_ms=20, order=5, window_ms=160)
    model = Model(head, QUICK_VAD, mmcd, context, Decision(40, 1, 2, 0.25), "corner: svm")
    model = model.replace(floor_db=-30)
    extremes = Event(4400, "gamma_q24", 1), Event(4900, "gamma_q24", 2**31 - 1)
    return _with_events(model, 60, 1, *extremes, Event(5400, "gamma_q24", 2**22))


def corner_gmm():
    """A 10 ms hop, margins and biases at their limits, and both G.711 laws."""
    random = Random(2)
    inputs = _inputs(random, FEATURES)
    components = random.integers(-32767, 32767, 4, Gmm.row_words(len(inputs)))
    components[:, 1] = 23, 0, 23, 24
    components[:, 0] >>= 8
    # Two rows of the unshifted component follow its mean's signs, and so pass 32 bits each way.
    mean, first, second = np.split(components[1, 2:], len(inputs) + 1)[:3]
    first[:], second[:] = np.sign(mean) * 32767, np.sign(mean) * -32767
    mmcd = Mmcd(((10, 30), (50, 50), (20, 90)), hop_ms=10, order=16, window_ms=120)
    model = Model(Gmm(inputs, 2, components), QUICK_VAD, mmcd, description="corner: gmm")
    laws = Event(2800, "encoding", 1), Event(3300, "encoding", 2), Event(3800, "encoding", 0)
    biases = Event(900, "bias_q16", 2**30), Event(1400, "bias_q16", -(2**30))
    return _with_events(model, 50, 2, *laws, *biases, Event(2000, "bias_q16", 0))


def corner_rule():
    """The slow counters: steady noise, a long silence, and a tone that hides in it."""
    random = Random(3)
    model = Model(vad=QUICK_VAD, description="corner: rule")
    model = model.replace(c_pr=0.5, c_m=300, energy_snr_db=14, residual_snr_db=14)

    def noise(frames, peak):
        return random.integers(-peak, peak, frames * 160)

    def buzz(frames, slope):
        return (np.arange(frames * 160) % 57 - 28) * slope

    # These are too near the noise's level for that alone to make them active.
    faint = (
        noise(4, 130),
        np.diff(noise(3, 130), prepend=0),
        noise(8, 60),
        buzz(22, 2),
        buzz(5, 5),
    )
    parts = (buzz(33, 300), noise(10, 900), noise(58, 60), *faint)
    return model, np.concatenate(parts).astype(np.int16), []


CORNERS = {"corner-svm": corner_svm, "corner-gmm": corner_gmm, "corner-rule": corner_rule}
