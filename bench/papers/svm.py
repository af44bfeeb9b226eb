"""One fold of the SVM paper's experiments. Every setting is chosen on the other folds."""

from collections.abc import Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from smvclass import SMV_FEATURES, Label, Model, stages
from smvclass.evaluation import score
from smvclass.evaluation.scores import CLASSES
from smvclass.training import Recipe
from smvclass.training.baseline import fit_continuity, rule_branches
from smvclass.training.heads import Analysed, analyse
from smvclass.training.programmes import Layout, Programme, splice
from smvclass.training.tuning import STEP_SHARES, HeldOut, fit

from .corpus import Item, select

GAMMA = 0.1
DELTAS = (0.03, 0.06, 0.09, -0.03, -0.06, -0.09)
STEPS = (0, 0.02, 0.04, 0.06, 0.08, 0.09)
RUNS = (1, 2, 3, 5, 10, 20, 30, 50)
HEADS = {"svc": {"max_frames": 2000}, "budget": {"max_frames": 20_000}}
SWITCHING = "fast switching"

CLEAN = {"level_dbfs": (-30, -20), "floor_db": (-50, -50), "highpass_chance": 0}
LONG = Layout(5, (6, 12), (28, 32), (3, 15), gap_chance=1, **CLEAN)
FAST = Layout(20, (5, 5), (5, 5), gap_chance=0, alternate=True, **CLEAN)

Labels = NDArray[np.uint8]


def spliced(
    items: list[Item], fold: int, layout: Layout, count: int, *seed: int
) -> list[Programme]:
    clips = [item.clip for item in items if item.fold == fold]
    return list(islice(splice(clips, np.random.default_rng([*seed, fold]), layout), count))


def raw_labels(model: Model, programme: Analysed, gamma: float | None = None) -> Labels:
    return stages.decide(programme.features, model, gamma=gamma).labels


def oracle_labels(model: Model, programme: Analysed, speech: float, music: float) -> Labels:
    """Without smoothing, each frame's label depends only on its own gamma."""
    labels = (raw_labels(model, programme, GAMMA + step) for step in (speech, music))
    return np.where(programme.truth == Label.SPEECH, *labels)


def right_by_step(held_out: HeldOut, steps: Sequence[float]) -> NDArray[np.float64]:
    """The validation Pd of speech and of music, a row for each step of gamma."""
    pairs = [(model, programme) for model, fold in held_out for programme in fold]
    truth = np.concatenate([p.truth * p.scored for _, p in pairs])
    given = (np.concatenate([raw_labels(m, p, GAMMA + step) for m, p in pairs]) for step in steps)
    return np.array([[score(truth, labels).pd(label) for label in CLASSES] for labels in given])


def figures(programme: Analysed, labels: Labels) -> list[float | None]:
    scores = score(programme.truth, labels, programme.scored)
    return [scores.pd(Label.MUSIC), scores.pd(Label.SPEECH), scores.pe]


def sign_flips(model: Model, tests: list[Analysed]) -> list[list[float]]:
    """Table 1: of each sign, the percentage that a change of gamma turns."""
    rows = np.concatenate([p.features.matrix(SMV_FEATURES)[p.scored & p.active] for p in tests])
    before = model.decision_function(rows) >= 0
    turned = [(model.decision_function(rows, GAMMA + delta) >= 0) != before for delta in DELTAS]
    return [[100 * np.mean(flips[sign]) for flips in turned] for sign in (before, ~before)]


def run_predictions(model: Model, tests: list[Analysed]) -> dict[str, list[float]]:
    """Figure 1: how often a frame truly is of the class that the last few outputs agreed on."""
    given = np.concatenate([raw_labels(model, p)[p.active] for p in tests])
    truth = np.concatenate([(p.truth * p.scored)[p.active] for p in tests])
    curves = {}
    for label in CLASSES:
        seen = np.cumsum(np.r_[0, given == label])
        follow = [truth[run:][seen[run:-1] - seen[: -run - 1] == run] for run in RUNS]
        right = [true[true > 0] == label for true in follow]
        curves[str(label)] = [100 * hits.mean() if len(hits) else np.nan for hits in right]
    return curves


def transitions(programme: Analysed, before: Labels, after: Labels) -> dict[str, float]:
    """A column of Table 2 or 3, in percent of the speech and music frames."""
    truth = programme.truth * programme.scored
    return {
        f"{letter} {'right' if was else 'wrong'} to {'right' if now else 'wrong'}": 100
        * np.sum((truth == label) & ((before == label) == was) & ((after == label) == now))
        / np.sum(truth > 0)
        for was, now in ((True, True), (False, True), (False, False), (True, False))
        for letter, label in zip(("speech", "music"), CLASSES, strict=True)
    }


def sweep(model: Model, programme: Analysed, direction: int, run: int) -> dict[str, Any]:
    """Figure 2 and Tables 2-3, with p = n."""
    before = raw_labels(model, programme)
    columns: dict[str, Any] = {"eSVMo": [], "eSVM": []}
    for step in direction * np.array(STEPS):
        adapted = model.replace(run_frames=run, music_delta=step, speech_delta=-step)
        for guide, after in (
            ("eSVMo", oracle_labels(model, programme, -step, step)),
            ("eSVM", raw_labels(adapted, programme)),
        ):
            changes = transitions(programme, before, after)
            columns[guide].append({"figures": figures(programme, after), "changes": changes})
    return columns


def run_fold(
    items: list[Item], genres: list[str], folds: int, seed: int, balanced: bool, fold: int
) -> dict[str, Any]:
    speech = select(items, Label.SPEECH)
    mixed = speech + select(items, Label.MUSIC, *genres)
    training = [
        spliced(mixed, other, LONG, 2, seed, 0) + spliced(mixed, other, FAST, 1, seed, 1)
        for other in range(folds)
        if other != fold
    ]
    raw = Model().replace(hangover_ms=0, hysteresis=0)
    baseline = fit_continuity([programme for part in training for programme in part], raw, balanced)
    analysed = [[analyse(p, baseline, SMV_FEATURES) for p in part] for part in training]

    sets = {genre: (speech + select(items, Label.MUSIC, genre), LONG) for genre in genres}
    sets[SWITCHING] = mixed, FAST
    tests = {
        name: analyse(spliced(pool, fold, layout, 1, seed, 2 + i)[0], baseline, SMV_FEATURES)
        for i, (name, (pool, layout)) in enumerate(sets.items())
    }
    everything = list(tests.values())
    result = {"branches": {str(label): rule_branches(everything, label) for label in CLASSES}}
    for head, settings in HEADS.items():
        search = {"C": (0.1, 1, 10), "scale": (0.5, 1, 2), "gamma": GAMMA, "adapt": True}
        recipe = Recipe.make(
            "smv", head, base=baseline, seed=seed, balanced=balanced, **search, **settings
        )
        fitted = fit(analysed, recipe)
        svm, adaptation = fitted.head.model, fitted.model.head.adaptation

        steps = [GAMMA * share for share in (0, *STEP_SHARES)]
        right = right_by_step(fitted.held_out, steps)
        speech_step, music_step = (steps[row] for row in right.argmax(axis=0))
        up, down = right[steps.index(GAMMA * 0.4)], right[steps.index(GAMMA * -0.4)]
        direction = 1 if up[1] + down[0] >= up[0] + down[1] else -1  # the paper's is 1
        methods = {
            name: {
                "threshold": figures(test, raw_labels(baseline, test)),
                "SVM": figures(test, raw_labels(svm, test)),
                "eSVM": figures(test, raw_labels(fitted.model, test)),
                "eSVMo": figures(test, oracle_labels(svm, test, speech_step, music_step)),
            }
            for name, test in tests.items()
        }
        result[head] = {
            "chosen": {
                **fitted.choice._asdict(),
                **vars(adaptation),
                "vectors": len(svm.head.vectors),
                "direction": direction,
            },
            "flips": sign_flips(svm, everything),
            "runs": run_predictions(svm, everything),
            "sweep": sweep(svm, tests[genres[-1]], direction, adaptation.run_frames or 2),
            "methods": methods,
        }
    return result
