import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest

import smvclass
from smvclass import SMV_FEATURES, Frames, Label, Model, stages
from smvclass.model import BUNDLED
from smvclass.record import FIELDS, Stage
from smvclass.segments import Timeline

from .support import DEMO, assert_same_frames, demo_pcm

PCM = demo_pcm()


@pytest.mark.parametrize("model", BUNDLED)
@pytest.mark.parametrize(("samples", "frames"), [(0, 0), (1, 1), (160, 1), (161, 2), (80_000, 500)])
def test_zeros_of_any_length_are_silence(model, samples, frames):
    pcm = np.zeros(samples, np.int16)
    result = smvclass.classify(pcm, 8000, model)
    assert (result.labels.dtype, result.scores.dtype, result.active.dtype) == (
        np.uint8,
        float,
        bool,
    )
    assert result.labels.tolist() == [Label.SILENCE] * frames
    assert not result.scores.any()
    assert not result.active.any()
    assert smvclass.segment(pcm, 8000, model) == [(0, samples / 8000, Label.SILENCE, 0)][:frames]
    assert smvclass.features(pcm, 8000, model)["reflection"].shape == (frames, 10)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"rate": None}, "rate"),
        ({"gamma": 0}, "gamma"),
        ({"gamma": -1}, "gamma"),
        ({"gamma": float("nan")}, "gamma"),
        ({"gamma": "scale"}, "gamma"),
        ({"gamma": 0.1, "model": "threshold"}, "no SVM"),
        ({"bias": float("inf")}, "bias"),
        ({"lookahead_ms": 5001}, "lookahead_ms"),
        ({"lookahead_ms": -20}, "lookahead_ms"),
        ({"model": "defualt"}, "bundled models are"),
        ({"model": 3}, "a model is"),
    ],
)
@pytest.mark.parametrize(
    "function",
    [smvclass.classify, smvclass.segment, smvclass.features, smvclass.reference.classify],
)
def test_bad_options_name_their_cause(function, options, cause):
    with pytest.raises(smvclass.Error, match=cause):
        function(PCM[:500], **{"rate": 8000} | options)


def test_classifying_imports_no_heavy_library():
    program = (
        "import sys, numpy, smvclass; smvclass.segment(numpy.ones(999, 'float32'), 8000);"
        "print(*{'av', 'scipy', 'sklearn', 'matplotlib', 'torch'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "\n"


@pytest.mark.parametrize("model", BUNDLED)
def test_the_score_is_the_margin_plus_the_bias_held_through_silence(model):
    model = Model.load(model).replace(hangover_ms=0, hysteresis=0)
    analysed = smvclass.features(PCM, 8000, model, bias=0.25)
    active = analysed["label"] != Label.SILENCE
    margins = model.replace(run_frames=0) if model.gamma else model
    np.testing.assert_array_equal(analysed["score"][active], analysed["margin"][active] + 0.25)
    np.testing.assert_array_equal(
        analysed["label"][active] == Label.MUSIC, analysed["score"][active] < 0
    )
    assert not np.diff(analysed["score"])[~active[1:]].any()
    rows = analysed.matrix(model.features)[active]
    expected = smvclass.features(PCM, 8000, margins)["margin"][active]
    np.testing.assert_array_equal(model.decision_function(rows), expected)


def test_hangover_and_hysteresis():
    def labels(margins, vad, **settings):
        model = Model.load("svm").replace(**{"hangover_ms": 0, "hysteresis": 0} | settings)
        found = stages.run(Stage.DECISION, {"margin": margins, "vad": vad}, model)
        return "".join(".sm"[label] for label in found["label"])

    assert labels([-1] * 6, [0, 1, 0, 0, 0, 0], hangover_ms=40) == ".mmm.."
    flicker = [1, 1, -0.5, 1, -0.5, -0.5, -0.5, -0.5]
    assert labels(flicker, [1] * 8) == "ssmsmmmm"
    assert labels(flicker, [1] * 8, hysteresis=1.2) == "ssssssmm"


def test_lookahead_removes_a_blip_and_the_scores_lateness():
    margins = np.r_[np.ones(100), -np.ones(3), np.ones(100), -np.ones(100)]
    model = Model.load("svm").replace(lead_frames=4, lookahead_cost=0.3)
    values = {"margin": margins, "vad": np.ones(len(margins))}
    labels = stages.run(Stage.DECISION, values, model, lookahead_ms=1000)["label"]
    assert labels.tolist() == [Label.SPEECH] * 199 + [Label.MUSIC] * 104


def test_each_branch_of_the_rule():
    rule = Model.load("threshold")
    margins = rule.decision_function([[17.99, 200], [18, 0], [0, 200.02], [15, 199], [20, 300]])
    assert (margins < 0).tolist() == [False, True, True, False, True]
    assert margins[3:] == pytest.approx([1, -100], abs=0.001)
    assert rule.replace(c_pr=10).decision_function([12, 0]) < 0


def test_the_periodicity_counter_reaches_18_after_26_seconds():
    frames = np.ones(2000)
    periodic = np.arange(2000) < 1900
    means = stages.running_means(
        -20 * frames, np.zeros((2000, 10)), -30 * frames, 50 * frames, 0.9 * periodic, frames
    )
    assert np.argmax(means["mean_c_pr"] >= 18) / 50 == pytest.approx(26.3, abs=0.7)
    assert means["c_pr"].max() == 32
    assert means["mean_c_pr"][-1] == 0


def test_gamma_follows_the_segment_that_the_outputs_imply():
    model = Model.load("svm").replace(run_frames=4, music_delta=0.02, speech_delta=-0.03)
    analysed = smvclass.features(PCM, 8000, model)
    active = analysed["vad"] == 1
    signs, expected = np.sign(analysed["margin"][active]), [0.1]
    for n in range(1, len(signs)):
        agreed = signs[max(n - 4, 0) : n].sum()
        expected.append({4: 0.07, -4: 0.12}.get(agreed, expected[-1]))
    assert set(expected) == {0.07, 0.1, 0.12}
    np.testing.assert_allclose(analysed["gamma"][active], expected, atol=1e-6)
    lowered = model.replace(music_delta=-0.03)
    assert smvclass.features(PCM, 8000, lowered, gamma=0.016)["gamma"].min() == pytest.approx(
        0.001, 0.001
    )


@pytest.mark.parametrize("model", BUNDLED)
def test_stages_run_one_at_a_time_equal_classify(model):
    pcm = PCM[:96_000]
    values = {"highpassed": pcm.reshape(-1, 160)}
    stages_left = [stage for stage in Model.load(model).stages if stage != Stage.MEANS]
    for stage in stages_left:
        values = stages.run(stage | Stage.MEANS if stage == Stage.VAD else stage, values, model)
    expected = smvclass.classify(pcm, 8000, model)
    np.testing.assert_array_equal(values["label"], expected.labels)
    np.testing.assert_array_equal(values["score"], expected.scores)


def test_running_means_from_a_hosts_values():
    own = smvclass.features(PCM, 8000, "svm")
    names = ("energy_db", "reflection", "residual_db", "pitch_lag", "pitch_corr", "vad")
    means = stages.running_means(*(own[name] for name in names))
    np.testing.assert_array_equal(means.matrix(SMV_FEATURES), own.matrix(SMV_FEATURES))


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda: stages.lpc(np.ones((3, 10))), "shape"),
        (lambda: stages.lpc(np.full((3, 11), np.nan)), "NaN"),
        (lambda: stages.run(Stage.MEANS, {"pitch": [1]}), "has no 'pitch'"),
        (lambda: stages.run(Stage.MEANS, {"vad": [1], "pitch_lag": [1, 2]}), "one row a frame"),
        (lambda: stages.run(Stage.GMM, {"vad": [1]}, "svm"), "no stage GMM"),
        (lambda: Model.load("svm").decision_function(np.ones((2, 5))), "columns"),
        (lambda: Model.load("svm").decision_function([[np.inf] * 6]), "infinity"),
        (lambda: smvclass.features(PCM, 8000, names=["pich_lag"]), "unknown feature"),
        (lambda: smvclass.features(PCM, 8000, "svm", names=["context"]), "no context"),
        (lambda: smvclass.features(PCM, 8000).matrix(["mmcd_15"]), "not computed"),
    ],
)
def test_bad_stage_input_names_its_cause(action, cause):
    with pytest.raises(smvclass.ArgumentError, match=cause):
        action()


@pytest.mark.parametrize("model", ["default", "esvm", "mmcd"])
def test_deciding_again_equals_classifying_again(model):
    names = stages.decision_inputs(Model.load(model))
    options = {"lookahead_ms": 500, "bias": -0.2, "gamma": None if model == "mmcd" else 0.15}
    again = stages.decide(smvclass.features(PCM, 8000, model, names=names), model, **options)
    assert_same_frames(again, smvclass.classify(PCM, 8000, model, **options))


def test_features_by_name():
    analysed = smvclass.features(DEMO, model="mmcd", lookahead_ms=3000)
    assert set(analysed) == {name for name, field in FIELDS.items() if field.stage != Stage.CONTEXT}
    assert analysed["mmcd"].shape == (-(-len(PCM) // 160), 6)
    np.testing.assert_array_equal(analysed["mmcd_2"], analysed.raw["mmcd"][:, 2] / 256)
    np.testing.assert_array_equal(
        analysed["label"], smvclass.classify(DEMO, None, "mmcd", 3000).labels
    )
    assert list(smvclass.features(DEMO, names=["pitch_lag", "mcd_1"])) == ["pitch_lag", "mcd"]


def test_segments_cover_the_recording():
    segments = smvclass.segment(PCM[:-7], 8000)
    assert (segments[0].start, segments[-1].end) == (0, (len(PCM) - 7) / 8000)
    assert all(a.end == b.start and a.label != b.label for a, b in pairwise(segments))
    sounds = [(str(s.label), s.score > 0) for s in segments if s.label != Label.SILENCE]
    assert sounds == [("speech", True), ("music", False), ("speech", True)]


def timeline_of(tenths, block=99):
    """One character for each 100 ms, in and out; the scores are 9, 1 and -2 by label."""
    labels = np.repeat([".sm".index(c) for c in tenths], 5).astype(np.uint8)
    timeline = Timeline(min_pause_ms=300)
    for start in range(0, len(labels), block):
        part = labels[start : start + block]
        timeline.add(Frames(part, np.choose(part, [9.0, 1, -2]), part > 0, start))
    segments = timeline.segments(len(tenths) / 10)
    text = "".join(".sm"[s.label] * round(10 * (s.end - s.start)) for s in segments)
    return text, [s.score for s in segments]


@pytest.mark.parametrize("block", [1, 4, 99])
def test_short_pauses_join_the_sound_before_them(block):
    found = timeline_of("..sss..ss..mm...mm.", block)
    assert found == ("..sssssssssmm...mm.", [9, 1, -2, 9, -2, 9])


@pytest.mark.parametrize(
    ("heard", "shown"),
    [("....m....", "........."), ("mssss", "sssss"), ("mmms...", "mmmm..."), ("s", "s")],
)
def test_blips_are_no_segments(heard, shown):
    assert timeline_of(heard)[0] == shown
