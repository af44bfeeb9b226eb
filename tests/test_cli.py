import io
import json
import os
import shutil
from pathlib import Path

import numpy as np
import pytest
import soundfile

import smvclass
from smvclass.cli import COMMANDS
from smvclass.labels import SEGMENT_FORMATS, find_labelled, frame_truth, read_labels
from smvclass.model.model import BUNDLED

from .commands import here_fixture, rows, run, tree  # noqa: F401
from .support import demo_pcm

pytestmark = pytest.mark.usefixtures("here")
every_batch_command = pytest.mark.parametrize("command", ["segment", "classify", "features"])


def files_in(text):
    return list(dict.fromkeys(row["file"] for row in rows(text)))


def cut_short(name):
    Path(name).write_bytes(Path("talk.wav").read_bytes()[:-50_000])


@pytest.mark.parametrize("command", COMMANDS)
def test_help(command):
    assert f"  {command} " in run("--help").stdout
    assert f" {command} [OPTIONS]" in run(command, "-h").stdout


@pytest.mark.parametrize("format", SEGMENT_FORMATS)
def test_segment_writes_the_api_result_and_it_reads_back(format):
    options = ["-msvm", "--lookahead-ms=400", "--bias=0.2", "--gamma=0.2", "--min-pause-ms=0"]
    assert run("segment", "talk.wav", "-f", format, "-o", "out", *options).output == ""
    expected = smvclass.segment("talk.wav", None, "svm", 400, 0.2, 0.2, min_pause_ms=0)
    assert read_labels("out") == [segment[:3] for segment in expected]
    assert run("segment", "talk.wav", "-f", format, *options).stdout == Path("out").read_text()


def test_the_extension_chooses_the_format():
    run("segment", "talk.wav", "-o", "out.JSON")
    written = json.loads(Path("out.JSON").read_text())
    assert [row["end"] for row in written] == [s.end for s in smvclass.segment("talk.wav")]
    assert "not json" in run("classify", "talk.wav", "-o", "x.json", status=2).stderr


def test_classify_writes_every_frame_exactly():
    frames = smvclass.classify("talk.wav", lookahead_ms=200)
    run("classify", "talk.wav", "--lookahead-ms", 200, "-o", "out.csv")
    scores = [float(row["score"]) for row in rows(Path("out.csv").read_text())]
    assert np.array_equal(np.rint(np.multiply(scores, 2**16)), frames.scores * 2**16)
    assert np.array_equal(frame_truth(read_labels("out.csv"), len(frames)), frames.labels)

    piped = run("classify", "talk.wav", "--lookahead-ms", 200, "-f", "npy").stdout_bytes
    stored = np.load(io.BytesIO(piped))
    assert np.array_equal(stored["score"], frames.scores)
    assert np.array_equal(stored["label"], frames.labels)
    assert np.array_equal(stored["start"], np.arange(len(frames)) / 50)


def test_features_are_chosen_by_name():
    text = run("features", "short.wav", "-m", "svm", "-n", "vad,lpc_3", "-n", "model").stdout
    assert list(rows(text)[0]) == ["file", "start", "end", "vad", "lpc_3", *smvclass.SMV_FEATURES]
    assert "pitch_lag" in run("features", "short.wav", "-n", "pitch", status=1).stderr
    assert "gate" in run("features", "short.wav", "-m", "svm", "-n", "gate", status=1).stderr


@every_batch_command
@pytest.mark.parametrize("jobs", [1, 2])
def test_bad_inputs_are_reported_and_the_rest_keep_their_order(command, jobs):
    Path("in/sub").mkdir(parents=True)
    Path("empty").mkdir()
    for name in ("in/b.WAV", "in/sub/a.wav", "in/.hidden.wav"):
        shutil.copy("short.wav", name)
    Path("in/a.mp3").write_text("not audio")
    cut_short("in/cut.wav")
    inputs = ["./talk.wav", "in", "missing.wav", "empty", "", "short.wav", "talk.wav"]

    result = run(command, *inputs, "-f", "csv", "-j", jobs, status=1)
    assert files_in(result.stdout) == ["./talk.wav", "in/b.WAV", "in/sub/a.wav", "short.wav"]
    *errors, summary = result.stderr.splitlines()
    causes = ["empty: the folder", "name is empty", "a.mp3: not a", "cut.wav: the audio breaks"]
    for error, cause in zip(errors, [*causes, "missing.wav: cannot"], strict=True):
        assert cause in error
    assert summary == "5 of 9 inputs failed."

    run(command, *inputs, "-j", jobs, "-o", "out.csv", status=1)
    assert Path("out.csv").read_text() == result.stdout


@every_batch_command
def test_a_file_that_breaks_off_gives_no_result_and_spoils_no_output(command, here):
    cut_short("cut.wav")
    Path("out.csv").write_text("earlier")
    before = tree(here)
    for destination in ([], ["-o", "out.csv"], ["-o", "new.csv"], ["--output-dir", "."]):
        result = run(command, "cut.wav", *destination, status=1)
        assert result.stdout == ""
        assert "breaks off at 21.6" in result.stderr
    assert tree(here) == before
    assert Path("out.csv").read_text() == "earlier"


@every_batch_command
def test_an_output_never_replaces_an_input_or_a_recording(command):
    shutil.copy("talk.wav", "talk")
    Path("link").symlink_to("talk")
    smvclass.Model.load("svm").save("mine.smv")
    before = {name: Path(name).read_bytes() for name in ("talk", "mine.smv", "short.wav")}
    for output in ("link", *before):
        result = run(command, "talk", "-m", "mine.smv", "-o", output, status=1)
        assert "cannot write" in result.stderr
    assert before == {name: Path(name).read_bytes() for name in before}


@every_batch_command
@pytest.mark.parametrize(
    ("options", "status", "cause"),
    [
        ("--gamma nan", 1, "gamma must be"),
        ("--gamma 1 -m threshold", 1, "no SVM"),
        ("--bias inf", 1, "bias must be"),
        ("--rate 5", 1, "the rate must be"),
        ("--raw ulaw", 2, "needs --rate"),
        ("--lookahead-ms 9000", 2, "range"),
        ("-j 0", 2, "range"),
        ("-m talk.wav", 1, "talk.wav: "),
        ("-m nothing", 1, "bundled models"),
        ("-o no/such/folder", 1, "cannot write"),
        ("-o a --output-dir b", 2, "not both"),
    ],
)
def test_a_bad_option_is_one_error(command, options, status, cause):
    result = run(command, "talk.wav", "short.wav", *options.split(), status=status)
    assert result.stdout == ""
    assert result.stderr.count("Error") == 1
    assert cause in result.stderr


@pytest.mark.parametrize(("command", "format"), [("segment", "audacity"), ("classify", "npy")])
def test_a_format_for_one_recording_refuses_several(command, format):
    result = run(command, ".", "-f", format, status=2)
    assert result.stdout == ""
    assert "--output-dir" in result.stderr


def test_output_dir_keeps_the_layout_and_replaces_nothing(here):
    Path("in/sub").mkdir(parents=True)
    for name in ("in/a.wav", "in/a.flac", "in/sub/a.1.wav"):
        shutil.copy("short.wav", name)
    run("segment", "in", "-f", "audacity", "--output-dir", "in")
    assert [str(found.source) for found in find_labelled(["in"])] == [
        *("in/a.flac.txt", "in/a.wav.txt", "in/sub/a.1.txt")
    ]
    Path("in/a.wav.txt").write_text("corrected")
    Path("in/a.flac.txt").unlink()
    result = run("segment", "in", "-f", "audacity", "--output-dir", "in", status=1)
    assert result.stderr.count("it exists") == 2
    assert Path("in/a.wav.txt").read_text() == "corrected"
    assert Path("in/a.flac.txt").exists()

    run("classify", "in", "--output-dir", "out")
    assert tree(here / "out") == ["a.flac.csv", "a.wav.csv", "sub/a.1.csv"]
    assert Path("out/a.wav.csv").read_text() == run("classify", "in/a.wav").stdout


@every_batch_command
def test_standard_input_raw_samples_and_channels(command):
    def result(*arguments, input=None):
        text = run(command, *arguments, "-f", "csv", input=input).stdout
        return [row | {"file": None} for row in rows(text)]

    pcm, expected = demo_pcm()[:16001], result("short.wav")
    soundfile.write("call.wav", np.column_stack([pcm[::-1], pcm]), 8000)
    assert result("call.wav", "--channel", 1) == expected
    assert result("-", input=Path("short.wav").read_bytes()) == expected
    assert result("-", "--raw", "pcm16", "--rate", 8000, input=pcm.tobytes()) == expected
    assert "stdin: the file is empty" in run(command, "-", input=b"", status=1).stderr


@every_batch_command
def test_audio_of_no_length(command):
    soundfile.write("none.wav", np.zeros(0), 8000)
    text = run(command, "none.wav", "-f", "csv").stdout
    assert text.startswith("file,start,end,")
    assert text.count("\n") == 1


@every_batch_command
def test_odd_names_stay_text(command):
    names = ["=1+1.wav", 'a, "b": c\n.wav', "音楽.wav", os.fsdecode(b"caf\xe9.wav")]
    for name in names:
        shutil.copy("short.wav", name)
    result = run(command, *names, os.fsdecode(b"\xff\x1b[2J.wav"), "-f", "csv", status=1)
    assert files_in(os.fsdecode(result.stdout_bytes)) == ["./=1+1.wav", *names[1:]]
    assert r"\xff\x1b[2J.wav: cannot be read" in result.stderr


def test_segment_writes_audio(here):
    segments = smvclass.segment("talk.wav")
    folder = os.fsdecode(b"a:b %d \xe9")
    run("segment", "talk.wav", "--split-classes", folder)
    assert tree(here / folder) == sorted({f"{s.label!s}/talk.wav" for s in segments})

    run("segment", "-", "--split-segments", "parts", input=Path("talk.wav").read_bytes())
    parts = [f"parts/{s.label!s}/stdin-{n:04}.wav" for n, s in enumerate(segments, 1)]
    joined = np.concatenate([soundfile.read(part, dtype="int16")[0] for part in parts])
    assert np.array_equal(joined, demo_pcm())


@pytest.mark.parametrize("name", BUNDLED)
def test_info(name):
    model, text = smvclass.Model.load(name), run("info", name).stdout
    facts = json.loads(run("info", "-m", name, "-f", "json").stdout)
    assert facts["head"]["features"] == list(model.features)
    assert facts["head"].get("gamma") == model.gamma
    assert facts["file_bytes"] == len(model.to_bytes())
    for word in (*model.features, "hangover_ms", smvclass.Stream().kernels):
        assert word in text


def test_info_shows_forced_kernels_and_no_control_characters(monkeypatch):
    monkeypatch.setenv("SMVCLASS_KERNELS", "portable")
    smvclass.Model(description="a\x1b[2Jb").save("mine.smv")
    text = run("info", "mine.smv").stdout
    assert "portable" in text
    assert r"a\x1b[2Jb" in text


def test_demo():
    result = run("demo", "--save", ".")
    assert "synthetic" in result.stderr
    assert result.stdout == run("segment", "demo.flac").stdout
    assert "it exists" in run("demo", "--save", ".", status=1).stderr
