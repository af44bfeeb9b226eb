"""Rebuilds the bundled `default` model: python -m recipes.default CACHE OUT.smv

CACHE comes from `python -m recipes.data`. docs/default-model.md gives the whole method.
"""

from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import Any

import click
import numpy as np
import torch
from numpy.typing import NDArray
from scipy.ndimage import binary_closing, maximum_filter1d
from tqdm import tqdm

import smvclass
from smvclass.model import Decision, Mmcd, Model
from smvclass.model.quantise import quantise_svm
from smvclass.record import FIELDS
from smvclass.training import BudgetSVC, context

from .data import MUSIC, SPEECH, Pool, Programme, programme

FRONT_END = Model(
    mmcd=Mmcd(((20, 20), (40, 40), (40, 140), (60, 240)), hop_ms=20, order=6, window_ms=260),
    decision=Decision(hangover_ms=20, hysteresis=0, lead_frames=2, lookahead_cost=0.4),
    description="SMV, MMCD and spectral-stability features, a recurrent context and an RBF SVM",
)
_STABILITY = ("peakiness", "stability", "recurrence", "glide", "shifted")
_LEVELS = ("rise", "fall", "above_floor", "above_dip")
FEATURES = (
    *(f"{name}_{index}" for name in _STABILITY + _LEVELS for index in range(FIELDS[name].size)),
    *("below_peak_db", "pitch_change", "pitch_lag", "pitch_corr"),
    *("prediction_gain_db", "mean_pitch_corr"),
    *(f"mcd_{index}" for index in range(4)),
    *(f"cepstrum_{index}" for index in range(6)),
)
HIDDEN, UNITS, HEAD_UNITS, VECTORS = 32, 40, 16, 20
GAMMA = 0.1
HEAD_SCALE = 0.7  # of the state, so that the paper's gamma is the best one
HEAD_PROGRAMMES = 400
SPEECH_WEIGHT = 1.1  # real talk is more varied than the training set's
GATE_WEIGHT = 0.5
LOSSY_SHARE = 0.1

AUDIBLE_DB = -20  # against the segment's 95th percentile
PAUSE_DB, PAUSE_FRAMES = -30, 10

_pool = cache(Pool)


def _recent_maximum(values: NDArray[Any], frames: int) -> Any:
    return maximum_filter1d(values, frames, origin=(frames - 1) // 2)


def targets_and_weights(made: Programme) -> tuple[NDArray[np.float16], NDArray[np.float16]]:
    """The gate must close in the pauses of talk, but may ride over music's rests and decays."""
    speech, music = made.label == SPEECH, made.label == MUSIC
    audible, loud = made.level_db > AUDIBLE_DB, made.level_db > PAUSE_DB
    talking = speech & (loud | binary_closing(loud, np.ones(PAUSE_FRAMES)))
    lately_db = partial(_recent_maximum, made.level_db)
    # Pauses are a small share of talk, so they and the speech round them weigh more.
    sound_weight = np.select(
        [audible & speech, audible, talking, music & (lately_db(10) > -28)], [1.8, 1.2, 0.8, 0.3]
    )
    noise_weight = np.select(
        [sound_weight > 0, music, _recent_maximum(music, 8), _recent_maximum(speech, 40)],
        [0, 0.35 * (lately_db(25) < -40), 0, 3.5],
        default=1,
    )
    # A label outlasts its sound by a few frames, and must not change class in them.
    gap = ~(speech | music)
    is_speech = speech | (gap & _recent_maximum(speech, 6))
    class_weight = np.select(
        [audible, lately_db(6) > AUDIBLE_DB, ~gap & (lately_db(15) > AUDIBLE_DB)], [1, 0.4, 0.15]
    )
    weights = class_weight * np.where(is_speech, SPEECH_WEIGHT, 1), sound_weight + noise_weight
    return (
        np.column_stack([is_speech, sound_weight > 0]).astype(np.float16),
        (np.column_stack(weights) * [1, GATE_WEIGHT]).astype(np.float16),
    )


def example(folder: Path, split: str, seed: int) -> context.Example:
    made = programme(_pool(folder, split), seed)
    rng, kept = np.random.default_rng(seed), np.ones(len(made.label), bool)
    if rng.random() < LOSSY_SHARE:  # to the stages, a lost frame is one that was cut out
        kept = np.repeat(rng.random(len(kept)) > 0.05, rng.choice([1, 1, 3, 8]))[: len(kept)]
    records = smvclass.features(made.pcm.reshape(-1, 160)[kept].ravel(), 8000, FRONT_END).raw
    targets, weights = targets_and_weights(made)
    return context.Example(context.feature_values(records, FEATURES), targets[kept], weights[kept])


def with_svm_head(model: Model, pool: Pool, seeds: range) -> Model:
    """Fits the SVM on the integer context's own state."""
    assert model.context is not None
    names, rows, speech = model.context.features[:HEAD_UNITS], [], []
    for seed in tqdm(seeds, desc="head", disable=None):
        made = programme(pool, seed)
        chosen = np.flatnonzero(made.level_db > AUDIBLE_DB)[::3]
        rows.append(smvclass.features(made.pcm, 8000, model, names=names).matrix(names)[chosen])
        speech.append(made.label[chosen] == SPEECH)
    svm = BudgetSVC(VECTORS, C=10, gamma=GAMMA)
    svm.fit(np.concatenate(rows) * HEAD_SCALE, np.concatenate(speech))
    vectors, scales = svm.support_vectors_ / HEAD_SCALE, np.full(HEAD_UNITS, HEAD_SCALE)
    head = quantise_svm(names, vectors, scales, svm.dual_coef_[0], svm.intercept_[0], GAMMA)
    return replace(model, head=head)


@click.command(help=__doc__)
@click.argument("folder", metavar="CACHE", type=click.Path(exists=True, path_type=Path))
@click.argument("out", type=click.Path(path_type=Path))
@click.option("--hours", default=140, help="Of programmes to train on; each takes 27 MB.")
@click.option("--steps", default=17_000)
@click.option("--split", default="all", help="`train` leaves the validation recordings out.")
@click.option("--seed", default=0)
def main(folder: Path, out: Path, hours: int, steps: int, split: str, seed: int) -> None:
    first = seed * 1_000_000
    seeds = range(first, first + 60 * hours)
    with ProcessPoolExecutor() as workers:
        made = workers.map(partial(example, folder, split), seeds, chunksize=20)
        examples = list(tqdm(made, "programmes", len(seeds), disable=None))

    torch.set_num_threads(1)  # faster at this size, and sums keep their order
    torch.set_flush_denormal(True)
    torch.manual_seed(seed)
    sample = np.concatenate([values[::7] for values, _, _ in examples[:500]])
    inputs = context.standardising_inputs(FEATURES, sample)
    network = context.Network(inputs, HIDDEN, UNITS, HEAD_UNITS)
    context.fit(network, examples, context.Schedule(steps, seed=seed))

    model = replace(FRONT_END, context=network.to_context())
    unseen = range(seeds.stop, seeds.stop + min(HEAD_PROGRAMMES, len(seeds)))
    with_svm_head(model, _pool(folder, split), unseen).save(out)


if __name__ == "__main__":
    main()
