"""Fits the bundled threshold, svm, esvm and mmcd models.

    python -m recipes.papers CORPUS [--out FOLDER]

CORPUS holds speech/, music/ and noise/, each with a folder for each source.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from smvclass import SMV_FEATURES, Label, Model
from smvclass.evaluation.scores import CLASSES
from smvclass.labels import find_labelled
from smvclass.model import Mmcd
from smvclass.model.model import BUNDLED_FOLDER
from smvclass.training import Recipe
from smvclass.training.baseline import fit_continuity, rule_branches
from smvclass.training.clips import Clip, load_clips, split_folds
from smvclass.training.heads import analyse
from smvclass.training.programmes import splice
from smvclass.training.tuning import HeldOut, descend, fit, joined, validation_error

SEED = 2011
FOLDS = 3
VECTORS = 64
# One singer has a quarter of the corpus's music, so only this many of those files are used.
MOST_FILES = {("music", "pjs"): 6}
LOOKAHEADS_MS = (500, 2000)


def corpus_clips(corpus: Path) -> list[Clip]:
    seen: Counter[tuple[str, ...]] = Counter()
    recordings = []
    for recording in find_labelled([corpus]):
        source = recording.path.parts[-3:-1]
        seen[source] += 1
        if seen[source] <= MOST_FILES.get(source, seen[source]):
            recordings.append(recording)
    return load_clips(recordings)


def fit_lookahead(held_out: HeldOut) -> dict[str, float]:
    def error(**settings: float) -> float:
        pairs = [(model.replace(**settings), fold) for model, fold in held_out]
        return float(np.mean([validation_error(pairs, ms) for ms in LOOKAHEADS_MS]))

    leads = [{"lead_frames": frames} for frames in (0, 5, 10, 15, 20, 30, 40, 50, 70)]
    costs = [{"lookahead_cost": cost} for cost in (0.05, 0.1, 0.25, 0.5, 1, 2)]
    return descend(error, leads[2] | costs[3], [leads, costs, leads])


def fit_models(corpus: Path) -> dict[str, Model]:
    rng = np.random.default_rng(SEED)
    parts = split_folds(corpus_clips(corpus), FOLDS, "file", rng)
    spliced = [list(splice(part, rng)) for part in parts]
    baseline = fit_continuity([programme for part in spliced for programme in part], Model())
    names = (*SMV_FEATURES, *Mmcd().features)
    folds = [[analyse(programme, baseline, names) for programme in part] for part in spliced]
    print(baseline.vad)
    for label in CLASSES:
        print(f"branches of the rule in {label}:", rule_branches(joined(folds), Label(label)))

    common = {"base": baseline, "seed": SEED}
    search = {"C": (0.03, 0.3, 3), "scale": (0.5, 1, 2)}
    svm = fit(folds, Recipe.make("smv", vectors=VECTORS, gamma=0.1, adapt=True, **search, **common))
    print(svm.choice, svm.model.head.adaptation, svm.quantisation)
    gmm = Recipe.make("mmcd", "gmm", components=2, **common)
    adapted = [(m.replace(adaptation=svm.model.head.adaptation), f) for m, f in svm.held_out]
    candidates = {
        "threshold": (baseline, [(baseline, joined(folds))], "The SMV threshold rule."),
        "svm": (svm.head.model, svm.held_out, "An RBF SVM on the six SMV running means."),
        "esvm": (svm.model, adapted, "The svm model, with gamma adapted each frame."),
        "mmcd": (
            fit(folds, gmm).model,
            [(fit(folds[1:], gmm).model, folds[0])],
            "Gaussian mixtures on six MMCDs.",
        ),
    }
    models = {}
    for name, (model, held_out, description) in candidates.items():
        models[name] = model.replace(description=description, **fit_lookahead(held_out))
        print(f"{name}: validation error {validation_error(held_out):.2%},", models[name].decision)
    return models


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--out", type=Path, default=BUNDLED_FOLDER)
    arguments = parser.parse_args()
    arguments.out.mkdir(parents=True, exist_ok=True)
    for name, model in fit_models(arguments.corpus).items():
        model.save(arguments.out / f"{name}.smv")


if __name__ == "__main__":
    main()
