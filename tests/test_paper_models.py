"""The bundled threshold, svm, esvm and mmcd models, and the VAD that they share."""

import json
import subprocess
import sys

import numpy as np
import pytest
from click.testing import CliRunner
from scipy import signal

import smvclass
from bench.papers.__main__ import main as repeat_papers
from bench.papers.svm import HEADS
from smvclass import SMV_FEATURES, Model
from smvclass.audio import read
from smvclass.evaluation.truth import audible, frame_levels_db
from smvclass.model import Adaptation, Gmm, Mmcd, Rule, Vad
from smvclass.training.programmes import Layout

from .labelled import data_fixture  # noqa: F401
from .support import at_level, to_pcm

WHITE = np.random.default_rng(0).standard_normal(12 * 8000)
NOISES = {
    "white": WHITE,
    "brown": signal.lfilter([1], [1, -0.98], WHITE),
    "rumble": signal.lfilter(*signal.butter(2, 300, fs=8000), WHITE),
    "telephone": signal.lfilter(*signal.butter(4, (300, 3400), "bandpass", fs=8000), WHITE),
}


def active(*parts):
    return smvclass.classify(to_pcm(np.concatenate(parts)), 8000, "svm").active


def test_they_are_what_their_names_say():
    threshold, svm, esvm, mmcd = map(Model.load, ("threshold", "svm", "esvm", "mmcd"))
    assert threshold.head == Rule(18, 200)
    assert (svm.features, svm.gamma) == (SMV_FEATURES, pytest.approx(0.1))
    assert len(svm.head.vectors) <= 128
    assert svm.head.adaptation == Adaptation() != esvm.head.adaptation
    fixed = esvm.replace(adaptation=Adaptation()).head
    assert svm.with_head(fixed).to_bytes() == svm.with_head(svm.head).to_bytes()
    assert isinstance(mmcd.head, Gmm) and (mmcd.mmcd, mmcd.features) == (Mmcd(), Mmcd().features)
    for model in (threshold, svm, esvm, mmcd):
        assert (model.vad, model.decision.hysteresis) == (Vad(), 0)


@pytest.mark.parametrize("dbfs", [-65, -50, -30, -10])
@pytest.mark.parametrize("noise", NOISES)
def test_steady_noise_is_learnt_within_four_seconds(noise, dbfs):
    assert not active(np.zeros(8000), at_level(NOISES[noise], dbfs))[5 * 50 :].any()


def test_faint_hum_is_learnt():
    hum = sum(np.sin(2 * np.pi * 100 * k * np.arange(80000) / 8000) / k for k in range(1, 6))
    assert not active(np.zeros(8000), at_level(hum, -68))[5 * 50 :].any()


@pytest.mark.parametrize("dbfs", [-50, -30, -10])
def test_music_that_fades_in_is_not_absorbed(dbfs):
    """Held chords, whose level never jumps: the noise means can follow them all the way up."""
    hz = np.repeat(np.random.default_rng(0).choice([196, 220, 262, 294], 300), 8000)
    phase = 2 * np.pi * np.cumsum(hz) / 8000
    chords = at_level(sum(np.sin(phase * ratio) for ratio in (1, 1.5, 2, 3)), dbfs)
    fade_db = np.minimum(np.arange(len(chords)) / 8000 / 20 - 1, 0) * (dbfs + 80)
    floor = np.resize(at_level(WHITE, -75), len(chords))
    assert active(chords * 10 ** (fade_db / 20) + floor)[20 * 50 :].all()


@pytest.mark.parametrize("dbfs", [-50, -10])
@pytest.mark.parametrize("genre", ["metal", "classical", "jazz"])
def test_five_minutes_of_real_music_is_not_absorbed(shared, genre, dbfs):
    paths = sorted((shared / "corpus/dev/music" / genre).iterdir())
    pcm = to_pcm(np.concatenate([at_level(read(path), dbfs) for path in paths]))
    assert len(pcm) > 290 * 8000
    assert active(pcm)[audible(frame_levels_db(pcm))].mean() > 0.99


def test_the_svm_meets_its_targets_on_real_programmes(shared):
    code = (
        "import json, pathlib, scorecard as s; pool = pathlib.Path('../corpus/dev'); "
        "print(json.dumps([s.score_condition(s.product(model=m), pool, 'long') "
        "for m in ('svm', 'threshold')]))"
    )
    printed = subprocess.check_output([sys.executable, "-B", "-c", code], cwd=shared / "tools")
    svm, threshold = json.loads(printed)
    assert svm["error"] <= 0.12
    assert svm["error"] < threshold["error"]
    assert min(svm["silence_pd"], threshold["silence_pd"]) >= 0.98


def test_the_experiments_run_on_any_folders(data, monkeypatch):
    for path in list(data.glob("music/*/*.wav")):
        path.rename(data / f"music/{path.parent.name}{path.name}")
    for settings in HEADS.values():
        monkeypatch.setitem(settings, "max_frames", 200)
    for name, seconds in (("LONG", 3), ("FAST", 2)):
        layout = Layout(2, (seconds, seconds), (5, 5), (1, 1), gap_chance=name == "LONG")
        monkeypatch.setattr(f"bench.papers.svm.{name}", layout)
    arguments = "data/speech data/music --out results --folds 3 -j 1"
    result = CliRunner().invoke(repeat_papers, arguments.split(), catch_exceptions=False)
    assert result.exit_code == 0, result.output
    assert result.stdout.count("| average | eSVMo |") == 2
    assert "| everything |" in result.stdout and "nan" not in result.stdout
    assert len(list((data.parent / "results").glob("*.png"))) == 3
