import sys
import types
from pathlib import Path

import numpy as np
import pytest

import smvclass
from smvclass import SMV_FEATURES, ArgumentError, Label, LabelError, Model, TrainingError
from smvclass.evaluation import evaluate
from smvclass.evaluation.scores import stretches
from smvclass.labels import find_labelled
from smvclass.model import Gmm, Mmcd
from smvclass.model.quantise import quantise_svm
from smvclass.training import Recipe, train, tuning
from smvclass.training.clips import Clip, load_clips, split_folds
from smvclass.training.heads import Analysed, analyse
from smvclass.training.programmes import Layout, splice

from .commands import run
from .labelled import data_fixture, demo_parts, write  # noqa: F401
from .support import at_level, to_pcm

QUICK = {"max_frames": 1500, "folds": 0}
CLEAN = Layout(floor_db=(-90, -90), highpass_chance=0, level_dbfs=(-20, -20))


def tone(label, seconds, hz=1000):
    frames = round(seconds * 50)
    pcm = to_pcm(at_level(np.sin(np.arange(frames * 160) * 2 * np.pi * hz / 8000), -30))
    return Clip(pcm, label, Path(f"{label}/{hz}"), np.ones(frames, bool), -30)


def pitches(programme, label):
    """The strongest frequency in each scored frame of that label."""
    frames = programme.pcm.reshape(-1, 160)[programme.scored & (programme.truth == label)]
    return (abs(np.fft.rfft(frames)).argmax(axis=1) * 50).tolist()


def test_clip_length_and_level_say_nothing_of_the_class():
    clips = [tone(Label.SPEECH, 1.5)] * 30 + [tone(Label.MUSIC, 900)]
    lengths, levels = ({label: [] for label in Label} for _ in range(2))
    for programme in splice(clips, np.random.default_rng(0), CLEAN):
        for label, frames in stretches(programme.truth):
            lengths[label].append(frames.stop - frames.start)
            levels[label].append(programme.pcm.reshape(-1, 160)[frames].std())
    for values in (lengths, levels):
        assert np.mean(values[Label.SPEECH]) == pytest.approx(np.mean(values[Label.MUSIC]), 0.2)


def test_every_clip_is_used_under_its_own_label_and_noise_fills_gaps():
    speech = [tone(Label.SPEECH, 9, hz) for hz in range(200, 2000, 50)]
    clips = [*speech, tone(Label.MUSIC, 20, 3000), tone(Label.SILENCE, 2, 3500)]
    layout = Layout(**vars(CLEAN) | {"gap_noise_chance": 1})
    programmes = list(splice(clips, np.random.default_rng(0), layout))
    heard = {label: [hz for p in programmes for hz in pitches(p, label)] for label in Label}
    assert all(heard[Label.SPEECH].count(hz) >= 9 * 50 for hz in range(200, 2000, 50))
    assert max(heard[Label.SPEECH]) < 2000
    assert (set(heard[Label.MUSIC]), set(heard[Label.SILENCE])) == ({3000}, {3500})


@pytest.mark.parametrize(("group_by", "count"), [("file", 5), ("folder", 3)])
def test_no_group_lies_in_two_folds(data, group_by, count):
    clips = load_clips(find_labelled([data, "talk.wav"] if group_by == "file" else [data]))
    folds = split_folds(clips, None, group_by, np.random.default_rng(0))
    sounds = [[clip for clip in fold if clip.label] for fold in folds]
    groups = [{clip.group(group_by) for clip in fold} for fold in sounds]
    assert len(folds) == count
    assert sum(map(len, sounds)) == sum(clip.label > 0 for clip in clips)
    assert sum(map(len, groups)) == len(set.union(*groups))
    assert all({clip.label for clip in fold} == {1, 2} for fold in sounds)


def test_the_default_refits_only_the_default_models_head(data):
    training, base = train(data, max_frames=4000, folds=2), Model.load("default")
    assert training.model.features == base.features
    assert len(training.model.head.vectors) <= len(base.head.vectors)
    assert training.model.with_head(base.head).to_bytes() == base.with_head(base.head).to_bytes()
    assert all(fold.balanced_error < 0.15 for fold in training.fold_scores)
    assert evaluate("talk.wav", training.model, pauses="skip")[0].total.pe < 0.15


@pytest.mark.parametrize("head", ["budget", "svc", "gmm"])
@pytest.mark.parametrize(
    ("features", "names"),
    [
        ("smv+mmcd", (*SMV_FEATURES, "mmcd_0", "mmcd_1")),
        (["mmcd_1", "stability_3, mean_c_m"], ("mmcd_1", "stability_3", "mean_c_m")),
    ],
)
def test_any_features_go_with_any_head(data, features, names, head):
    mmcd = Mmcd([(40, 160), (20, 20)], hop_ms=20, order=8)
    training = train(data, features, head, mmcd=mmcd, **QUICK)
    assert (training.model.features, training.model.mmcd) == (names, mmcd)
    assert isinstance(training.model.head, Gmm) == (head == "gmm")
    assert training.quantisation.changed <= 0.005
    assert evaluate("talk.wav", training.model, pauses="skip")[0].total.pe < 0.25


def test_the_seed_alone_decides_the_model(data):
    first, again, other = (
        train(data, "smv", seed=seed, **QUICK).model.head.weights.tolist() for seed in (1, 1, 2)
    )
    assert first == again != other


def test_search_takes_the_best_setting_and_never_sees_the_tested_fold(data, monkeypatch):
    seen, sample_rows, score_model = [], tuning.sample_rows, tuning.score_model

    def recording(function, position):
        def record(*arguments):
            seen.append({id(programme) for programme in arguments[position]})
            return function(*arguments)

        return record

    def test_fold(model, programmes):
        assert seen and not set.union(*seen) & {id(programme) for programme in programmes}
        return score_model(model, programmes)

    def fit(*arguments):
        seen.clear()
        return tuning.fit(*arguments)

    monkeypatch.setattr(tuning, "sample_rows", recording(sample_rows, 0))
    monkeypatch.setattr(tuning, "score_model", recording(score_model, 1))
    monkeypatch.setattr("smvclass.training.trainer.fit", fit)
    monkeypatch.setattr("smvclass.training.trainer.score_model", test_fold)
    training = train(data, "smv", gamma=[100, 0.2], vectors=8, folds=3, max_frames=1000)
    assert training.model.gamma == pytest.approx(0.2)
    assert (len(training.trials), len(training.fold_scores)) == (2, 3)


@pytest.mark.parametrize("sign", [1, -1])
def test_adaptation_finds_the_direction_that_helps(sign):
    """One vector at 0 dB, so that raising gamma moves every margin against the sign."""
    head = quantise_svm(["energy_db"], [[0]], [0.1], [sign], -sign * np.exp(-0.9), 0.1)
    truth = np.repeat([1, 2] * 4, 400).astype(np.uint8)
    noisy_db = (
        -30 + sign * np.where(truth == 1, 2, -2) + np.random.default_rng(0).normal(0, 2, 3200)
    )
    values = {"energy_db": noisy_db, "vad": np.ones(3200)}
    features = smvclass.stages.run(smvclass.stages.Stage(0), values, "svm")
    model, fold = Model(head=head), [Analysed(features, truth, truth > 0, truth > 0)]
    adaptation = tuning.choose_adaptation([(model, fold)], 0.1)
    assert np.sign([adaptation.music_delta, adaptation.speech_delta]).tolist() == [sign, -sign]
    adapted = model.replace(adaptation=adaptation)
    assert tuning.validation_error([(adapted, fold)]) < tuning.validation_error([(model, fold)]) / 2


def test_the_context_is_refitted_without_the_tested_fold(data, monkeypatch):
    given = []

    def refit(programmes, base, seed):
        given.extend(programmes)
        return base.replace(hangover_ms=seed)

    module = types.ModuleType("smvclass.training.context")
    module.refit = refit
    monkeypatch.setitem(sys.modules, module.__name__, module)
    tested = []
    monkeypatch.setattr(
        "smvclass.training.trainer.analyse",
        lambda programme, *rest: tested.append(programme) or analyse(programme, *rest),
    )
    training = train(data, refit_context=True, folds=3, seed=140, max_frames=1000)
    assert training.model.decision.hangover_ms == 140
    assert len(training.fold_scores) == 1
    assert len(given) == len(tested) * 2 // 3
    assert all(pcm.dtype == np.int16 and len(pcm) == 160 * len(labels) for pcm, labels in given)
    assert set(np.concatenate([labels for _, labels in given]).tolist()) == {0, 1, 2, 255}


def test_a_timit_speaker_is_a_folder_and_its_transcripts_are_not_labels(data):
    for path in data.glob("speech/*/*.wav"):
        path.with_suffix(".TXT").write_text(
            "0 46797 She had your dark suit in greasy wash water.\n"
        )
    assert len(train(data, "smv", group_by="folder", max_frames=1000).fold_scores) == 3


def test_one_labelled_recording_is_enough(data):
    training = train("talk.wav", "smv", max_frames=1000)
    assert training.fold_scores == []
    with pytest.raises(TrainingError, match="2 or more files of each class"):
        train("talk.wav", "smv", search=True)


def test_bad_data_names_the_cause(data):
    with pytest.raises(TrainingError, match="no music is labelled"):
        train(data / "speech")
    with pytest.raises(TrainingError, match=r"4 folds need 4 folders .* speech has 3 and music 3"):
        train(data, folds=4, group_by="folder")
    write("few/music/a.wav", demo_parts()["music"][:8000])
    write("few/music/zeros.wav", np.zeros(80000, np.int16))
    write("few/music/empty.wav", np.zeros(0, np.int16))
    with pytest.raises(TrainingError, match=r"too little music: [01]\.\d s"):
        train([data / "speech", "few"])
    Path("talk.txt").write_text("0\t6800\tspeech\n8300\t17360\tmusic\n")
    with pytest.raises(LabelError, match=r"talk\.txt: .* past the end of talk\.wav"):
        train("talk.wav")


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"features": "smv,loudness"}, "unknown feature 'loudness'"),
        ({"features": "margin"}, "cannot be a model's feature"),
        ({"features": "mmcd_6"}, "does not compute mmcd_6"),
        ({"features": "context", "base": "svm"}, "does not compute context"),
        ({"features": "gate", "base": "svm"}, "does not compute gate"),
        ({"features": "log_spectrum"}, "at most 64"),
        ({"mmcd": Mmcd()}, "its own MMCD settings"),
        ({"head": "tree"}, "head must be"),
        ({"head": "gmm", "gamma": 1}, "does not take gamma"),
        ({"head": "svc", "vectors": 9}, "does not take vectors"),
        ({"gamma": [1, float("nan")]}, "gamma must be"),
        ({"C": 0}, "C must be"),
        ({"seed": -1}, "seed must be"),
    ],
)
def test_bad_settings_name_the_cause(settings, message):
    with pytest.raises(ArgumentError, match=message):
        Recipe.make(**settings)


def test_the_command_writes_a_model_and_reports_on_it(data):
    options = "--features smv,mmcd --mmcd-hop-ms 20 --mmcd-ranges 40-160,20 --vectors 10 -j 1"
    search = "-C 0.1,1 --adapt --folds 0 --max-frames 1000"
    printed = run("train", data, "--out", "m.smv", *options.split(), *search.split()).stdout
    model = Model.load("m.smv")
    assert (len(model.head.vectors), model.mmcd.ranges_ms) == (10, ((40, 160), (20, 20)))
    for text in (f"{Path('m.smv').stat().st_size} bytes", "quantising", "adaptation", "* "):
        assert text in printed


def test_a_failed_command_loses_nothing(data):
    Path("m.smv").write_bytes(b"earlier")
    assert "no music" in run("train", data / "speech", "-o", "m.smv", "-j", 1, status=1).stderr
    assert "overwrite the input" in run("train", "talk.wav", "-o", "talk.txt", status=1).stderr
    assert "such as 30-150" in run("train", data, "-o", "m.smv", "--mmcd-ranges=a", status=2).stderr
    assert Path("m.smv").read_bytes() == b"earlier"
