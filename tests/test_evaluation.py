import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import smvclass
from smvclass import ArgumentError, Label, Model
from smvclass.evaluation import classify_with_oracle, evaluate, score
from smvclass.labels import UNLABELLED, frame_truth, read_labels

from .commands import run
from .labelled import data_fixture, demo_parts, write  # noqa: F401
from .support import demo_pcm


def test_figures_agree_with_scikit_learn(data):
    Path("talk.txt").write_text("0\t5\tspeech\n6\t9\tsilence\n9\t20\tmusic\n21\t24\tspeech\n")
    labels = smvclass.classify("talk.wav", model="svm").labels
    truth = frame_truth(read_labels("talk.txt"), len(labels))
    true, given = truth[truth != UNLABELLED], labels[truth != UNLABELLED]

    [result] = json.loads(run("evaluate", "talk.wav", "-m", "svm", "--format", "json").stdout)
    total = result["total"]
    confusion = [list(row.values()) for row in total["confusion"].values()]
    assert confusion == metrics.confusion_matrix(true, given).tolist()
    recalls = metrics.recall_score(true, given, average=None)
    assert list(total["pd"].values()) == pytest.approx(recalls)
    assert 0 < total["pe"] == pytest.approx(metrics.zero_one_loss(true[true > 0], given[true > 0]))
    mean_recall = metrics.recall_score(true, given, labels=[1, 2], average="macro")
    assert total["balanced_error"] == pytest.approx(1 - mean_recall)
    assert (total["frames"], total["skipped_frames"]) == (len(true), len(truth) - len(true))
    assert result["files"] == [{"file": "talk.wav", **total}]


def test_delay_runs_to_ten_right_labels_in_a_row():
    truth = np.repeat([1, 2, 0, 1, 2], [40, 40, 5, 30, 4])
    labels = np.repeat([1, 2, 1, 2, 0, 2], [43, 9, 1, 27, 5, 34])
    scores = score(truth, labels)
    assert scores.delays_ms == {Label.SPEECH: [0, 600], Label.MUSIC: [260, 0]}
    assert scores.delay_ms(Label.SPEECH) == 300


def test_a_missing_class_has_no_figures():
    scores = score([1, 1, 1, UNLABELLED], [1, 2, 0, 2])
    assert (scores.pd(Label.MUSIC), scores.balanced_error, scores.delay_ms(2)) == (None,) * 3
    assert scores.pe == pytest.approx(2 / 3)
    for truth, labels in (([1], [1, 2]), ([3], [1]), ([1], [0.5])):
        with pytest.raises(ArgumentError):
            score(truth, labels)


def test_pauses_count_only_where_labels_have_times(data):
    write("one/speech/a.wav", np.r_[demo_parts()["speech"], np.zeros(80000, np.int16)])

    def speech_pd(**options):
        return evaluate("one", "threshold", **options)[0].total.pd(Label.SPEECH)

    skipped, counted = speech_pd(), speech_pd(pauses="count")
    assert counted < 0.5 < 0.9 < skipped
    Path("one/speech/a.txt").write_text("0\t17\tspeech\n")
    assert (speech_pd(), speech_pd(pauses="skip")) == (counted, skipped)


@pytest.mark.parametrize("model", ["default", "esvm"])
def test_a_sweep_analyses_once_and_equals_separate_runs(data, model, monkeypatch):
    calls, features = [], smvclass.api.features
    monkeypatch.setattr(
        smvclass.api, "features", lambda *a, **k: calls.append(1) or features(*a, **k)
    )
    swept = evaluate("talk.wav", model, gamma=[0.05, 0.3], bias=[-1, 0.5], lookahead_ms=200)
    assert (len(swept), len(calls)) == (4, 1)
    for result in swept:
        _, gamma, bias, _ = result.setting
        [alone] = evaluate("talk.wav", model, gamma=gamma, bias=bias, lookahead_ms=200)
        assert alone.as_dict() == result.as_dict()
    assert len({result.total.confusion.tobytes() for result in swept}) > 1


def test_the_oracle_takes_each_frames_gamma_from_its_true_class():
    pcm = demo_pcm()[:-7]
    truth = np.resize(np.repeat([1, 2, 0], 33), -(-len(pcm) // 160))
    model = Model.load("svm").replace(run_frames=3, music_delta=0.04, speech_delta=-0.03)
    guided = classify_with_oracle(pcm, truth, model)
    for label, step in ((1, -0.03), (2, 0.04), (0, 0)):
        fixed = smvclass.features(pcm, 8000, "svm", gamma=model.gamma + step)
        frames = (truth == label) & (fixed["vad"] > 0)
        np.testing.assert_allclose(guided.scores[frames], fixed["margin"][frames], atol=1e-3)


def test_totals_add_up_over_files_and_jobs(data):
    one, two = (evaluate([data, "talk.wav"], ["svm", "mmcd"], jobs=jobs) for jobs in (1, 2))
    assert [result.as_dict() for result in one] == [result.as_dict() for result in two]
    assert len(one[1].files) == 13
    assert (one[1].total.confusion == sum(s.confusion for s in one[1].files.values())).all()


def test_the_table_has_a_row_for_each_setting_and_file(data):
    Path("labels.csv").write_text(
        "file,start,end,label\ntalk.wav,0,6,speech\ntalk.wav,9,17,music\n"
    )
    options = ("-m", "esvm", "-m", "threshold", "--gamma", "0.05,0.2", "--oracle", "--by-file")
    lines = run("evaluate", "--labels", "labels.csv", *options).stdout.splitlines()
    assert sum(line.startswith("talk.wav") for line in lines) == 5
    assert lines[-4].split()[:4] == ["esvm", "(oracle)", "0.2", "0"]
    assert lines[-3].split()[:3] == ["threshold", "-", "0"]
    assert lines[-1].startswith("700 frames scored in 1 file")


@pytest.mark.parametrize("command", [["evaluate"], ["train", "-o", "m.smv"]])
@pytest.mark.parametrize(
    ("second_line", "cause"),
    [("4\t9\tmusic", "overlap"), ("9\t7\tmusic", "before"), ("7\t9\tjingle", "jingle")],
)
def test_bad_labels_name_the_file_and_line(data, command, second_line, cause):
    Path("talk.txt").write_text(f"0\t5\tspeech\n{second_line}\n")
    message = run(*command, "talk.wav", status=1).stderr
    assert all(part in message for part in ("talk.txt", "2", cause))


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("", "name some labelled audio"),
        ("talk.wav -m mmcd --gamma 1", "no gamma"),
        ("talk.wav --gamma 0.1,-1", "gamma must be"),
        ("talk.wav -m svm --oracle", "adapts its gamma"),
        ("talk.wav -o talk.txt", "overwrite the input"),
        ("empty", "nothing to score"),
    ],
)
def test_refusals_name_the_cause(data, arguments, cause):
    write("empty/music/a.wav", np.zeros(0, np.int16))
    assert cause in run("evaluate", *arguments.split(), status=1).stderr


def test_evaluating_imports_no_training_library(data):
    code = "import sys, smvclass; smvclass.evaluation.evaluate('talk.wav'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy", "sklearn"} & set(loaded)
