"""The MMCD paper's experiments: one vector a second, classified by the core's mixtures."""

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import smvclass
from smvclass import Label
from smvclass.model import Mmcd
from smvclass.training import MixtureClassifier, to_model
from smvclass.types import FRAMES_PER_SECOND, RATE_HZ

from .corpus import Item

PAPER = Mmcd()
FRONT_END = smvclass.Model(mmcd=PAPER)
COMPONENTS = (1, 2)
INNER_FOLDS = 3


class Windows(NamedTuple):
    vectors: NDArray[np.float64]
    speech: NDArray[np.bool_]
    fold: NDArray[np.int64]


def windows(items: list[Item]) -> Windows:
    """Each whole second that is at least half audible."""
    parts = []
    for item in items:
        mmcd = smvclass.features(item.clip.pcm, RATE_HZ, FRONT_END, names=["mmcd"])
        vectors = mmcd.matrix(PAPER.features)[FRAMES_PER_SECOND - 1 :: FRAMES_PER_SECOND]
        heard = item.clip.audible[: len(vectors) * FRAMES_PER_SECOND].reshape(-1, FRAMES_PER_SECOND)
        vectors = vectors[heard.mean(axis=1) >= 0.5]
        constants = (item.clip.label == Label.SPEECH, item.fold)
        parts.append((vectors, *(np.full(len(vectors), value) for value in constants)))
    return Windows(*map(np.concatenate, zip(*parts, strict=True)))


def accuracy(
    data: Windows, fit_on: Any, test_on: Any, columns: list[int], components: int
) -> float:
    """The mean of the two classes' rates, in percent."""
    vectors, names = data.vectors[:, columns], [PAPER.features[column] for column in columns]
    mixtures = MixtureClassifier(components).fit(vectors[fit_on], data.speech[fit_on])
    model = to_model(mixtures, names, base=FRONT_END, speech_class=True)
    given, true = model.decision_function(vectors[test_on]) >= 0, data.speech[test_on]
    return float(50 * (given[true].mean() + (~given[~true]).mean()))


def run_fold(data: Windows, fold: int) -> dict[str, Any]:
    training, test = data.fold != fold, data.fold == fold
    inner = np.unique(data.fold[training], return_inverse=True)[1] % INNER_FOLDS
    part = np.full(len(training), -1)
    part[training] = inner

    def validated(choice: tuple[list[int], int]) -> float:
        splits = ((training & (part != i), part == i) for i in np.unique(inner))
        return float(np.mean([accuracy(data, *split, *choice) for split in splits]))

    singles = [[column] for column in range(len(PAPER.ranges_ms))]
    best_single = max(product(singles, COMPONENTS), key=validated)
    best_of_all = max(product([list(range(len(singles)))], COMPONENTS), key=validated)
    return {
        "singles": [[accuracy(data, training, test, s, c) for s in singles] for c in COMPONENTS],
        "best_range": PAPER.ranges_ms[best_single[0][0]],
        "best_single": accuracy(data, training, test, *best_single),
        "all_ranges": accuracy(data, training, test, *best_of_all),
    }
