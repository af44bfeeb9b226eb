import os
import pickle
import struct
import zlib

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, RobustScaler, StandardScaler
from sklearn.svm import SVC, LinearSVC

import smvclass
from smvclass import SMV_FEATURES, Label, Model, ModelError
from smvclass.model import BUNDLED, Mmcd
from smvclass.model.model import BUNDLED_FOLDER
from smvclass.record import FIELDS
from smvclass.training import BudgetSVC
from tools import make_tables

from .support import assert_same_frames, demo_pcm, random_model

PCM = demo_pcm()
ANALYSED = smvclass.features(PCM, 8000, "svm")
ROWS = ANALYSED.matrix(SMV_FEATURES)
IS_SPEECH = ANALYSED["mean_pitch_corr"] + ANALYSED["mean_c_m"] / 400 < 0.7


def resealed(body):
    return body + struct.pack("<I", zlib.crc32(body))


@pytest.mark.parametrize("name", BUNDLED)
def test_bundled_files_are_canonical(name):
    assert Model.load(name).to_bytes() == (BUNDLED_FOLDER / f"{name}.smv").read_bytes()


@pytest.mark.parametrize("head", ["rule", "svm", "gmm"])
@pytest.mark.parametrize("seed", range(4))
def test_a_saved_model_loads_whole(tmp_path, head, seed):
    model = random_model(np.random.default_rng(seed), head).replace(description="naïve 音楽")
    model.save(tmp_path / "m.smv")
    for loaded in (Model.load(str(tmp_path / "m.smv")), pickle.loads(pickle.dumps(model))):
        assert (loaded.description, loaded.vad, loaded.mmcd) == (
            "naïve 音楽",
            model.vad,
            model.mmcd,
        )
        assert_same_frames(
            smvclass.classify(PCM, 8000, loaded), smvclass.classify(PCM, 8000, model)
        )


def test_damage_is_refused_with_its_cause(tmp_path):
    data = Model.load("svm").to_bytes()
    feature_at = data.index(b"FEAT") + 10
    cases = {
        b"": "not a smvclass model",
        pickle.dumps(["a", "pickle"]): "not a smvclass model",
        data[:-9]: "checksum",
        data[:99] + bytes([data[99] ^ 4]) + data[100:]: "checksum",
        resealed(data[:4] + b"\x02" + data[5:-4]): "format 2",
        resealed(data[:feature_at] + b"\0\x70" + data[feature_at + 2 : -4]): "unknown feature ID",
        resealed(data[:-4].replace(b"DECN", b"NEXT")): "unknown model section",
        resealed(data[:-4] + b"more"): "longer than",
    }
    for damaged, cause in cases.items():
        (tmp_path / "m.smv").write_bytes(damaged)
        with pytest.raises(ModelError, match=rf"m\.smv: .*{cause}"):
            Model.load(tmp_path / "m.smv")


def test_feature_ids_never_move():
    released = (
        "energy_db reflection residual_db prediction_gain_db pitch_lag pitch_corr vad "
        "mean_energy_db noise_reflection noise_distance noise_residual_db noise_energy_db "
        "mean_pitch_corr c_pr mean_c_pr c_m mean_c_m log_spectrum log_mel cepstrum mcd mmcd "
        "peakiness stability recurrence glide shifted rise fall above_floor above_dip "
        "below_peak_db pitch_change context gate"
    )
    assert [FIELDS[name].group for name in released.split()] == list(range(35))


def test_generated_c_files_are_current():
    for name, text in make_tables.generated().items():
        assert (make_tables.SOURCES / name).read_text() == text, f"{name}: run tools/make_tables.py"


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: Model.load("svm").replace(c_m=150), "no setting c_m"),
        (lambda: Model.load("svm").replace(hangover_ms=-1), "hangover_ms"),
        (lambda: Model.load("svm").replace(run_frames=2, speech_delta=-0.1), "above 0"),
        (lambda: Model.load("mmcd").replace(ranges_ms=[(10, 20)]), "do not compute"),
        (lambda: Model.load("default").replace(context=None), "do not compute"),
        (lambda: Mmcd([(30, 150)], hop_ms=20), "multiple of 20"),
        (lambda: Mmcd([(150, 30)]), "d1 <= d2"),
        (lambda: Mmcd(order=17), "order"),
    ],
)
def test_bad_settings_name_their_cause(action, cause):
    with pytest.raises(smvclass.Error, match=cause):
        action()


@pytest.mark.parametrize(
    ("speech", "music"),
    [("speech", "music"), ("Speech", "other"), (Label.SPEECH, Label.MUSIC), (1, -1), (True, False)],
)
@pytest.mark.parametrize(
    "estimator",
    [
        SVC(gamma="scale"),
        make_pipeline(StandardScaler(), SVC(gamma="scale")),
        make_pipeline(RobustScaler(), MinMaxScaler((-1, 2)), SVC(gamma=0.7, C=5)),
        make_pipeline(StandardScaler(), BudgetSVC(12)),
        GridSearchCV(make_pipeline(StandardScaler(), SVC()), {"svc__gamma": [0.1, "auto"]}, cv=2),
    ],
)
def test_from_sklearn_makes_speech_positive(estimator, speech, music):
    estimator.fit(ROWS[::3], np.where(IS_SPEECH, speech, music)[::3])
    expected = estimator.decision_function(ROWS) * (1 if estimator.classes_[1] == speech else -1)
    model = Model.from_sklearn(estimator, features=list(SMV_FEATURES))
    np.testing.assert_allclose(model.decision_function(ROWS), expected, atol=0.02)
    active = ANALYSED["vad"] == 1
    margins = smvclass.features(PCM, 8000, model)["margin"]
    np.testing.assert_allclose(margins[active], expected[active], atol=0.02)


def test_the_smv_features_are_the_same_under_every_bundled_model():
    for name in BUNDLED:
        np.testing.assert_array_equal(smvclass.features(PCM, 8000, name).matrix(SMV_FEATURES), ROWS)


def test_from_sklearn_with_spectral_features():
    names = ["mmcd_1", "mean_c_m"]
    svc = make_pipeline(StandardScaler(), SVC()).fit(ANALYSED.matrix(names), IS_SPEECH)
    with pytest.raises(ModelError, match="base="):
        Model.from_sklearn(svc, names)
    margins = smvclass.features(PCM, 8000, Model.from_sklearn(svc, names, base="svm"))["margin"]
    active = ANALYSED["vad"] == 1
    expected = svc.decision_function(ANALYSED.matrix(names))
    np.testing.assert_allclose(margins[active], expected[active], atol=0.02)


@pytest.mark.parametrize(
    ("estimator", "classes", "names", "cause"),
    [
        (SVC(), None, SMV_FEATURES, "not been fitted"),
        (SVC(kernel="poly"), IS_SPEECH, SMV_FEATURES, "must be 'rbf'"),
        (LinearSVC(), IS_SPEECH, SMV_FEATURES, "expected an SVC"),
        (make_pipeline(PCA(), SVC()), IS_SPEECH, SMV_FEATURES, "not a plain scaler"),
        (SVC(), np.arange(len(ROWS)) % 3, SMV_FEATURES, "two classes"),
        (SVC(), np.where(IS_SPEECH, "a", "b"), SMV_FEATURES, "speech_class"),
        (SVC(), IS_SPEECH, SMV_FEATURES[:5], "6 columns"),
        (SVC(), IS_SPEECH, (*SMV_FEATURES[:5], "loudness"), "unknown feature"),
        (SVC(), IS_SPEECH, SMV_FEATURES[::-1], "outside the range"),
    ],
)
def test_from_sklearn_refuses_what_the_core_cannot_run(estimator, classes, names, cause):
    if classes is not None:
        estimator.fit(ROWS, classes)
    with pytest.raises(smvclass.Error, match=cause):
        Model.from_sklearn(estimator, names)


def test_a_rewritten_file_is_read_anew_whatever_its_size_and_time(tmp_path):
    path = tmp_path / "mine.smv"
    for c_m in (150, 160, 150):
        Model.load("threshold").replace(c_m=c_m).save(path)
        os.utime(path, (0, 0))
        assert Model.load(path).head.c_m == c_m
