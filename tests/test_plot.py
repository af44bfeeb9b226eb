import io
import math
import os
import shutil
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import soundfile

import smvclass
from smvclass import Label
from smvclass.frame_table import columns
from smvclass.labels import Span
from smvclass.plot import figure
from smvclass.plot.analysis import MAX_POINTS, Envelope
from smvclass.plot.draw import COLOURS, label_shares

from .commands import here_fixture, run, tree  # noqa: F401
from .support import DEMO, demo_pcm


def panel(drawn, name):
    return next(axes for axes in drawn.axes if axes.get_ylabel() == name)


def colours_at(drawn, name, seconds):
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    pixels = np.asarray(FigureCanvasAgg(drawn).print_to_buffer() and drawn.canvas.buffer_rgba())
    points = panel(drawn, name).transData.transform([(time, 0.5) for time in seconds])
    return ["#" + pixels[-int(y), int(x), :3].tobytes().hex() for x, y in points]


@pytest.mark.parametrize("count", [1, MAX_POINTS, MAX_POINTS + 1, 50_001])
def test_an_envelope_summarises_every_row(count):
    rng = np.random.default_rng(count)
    values = rng.integers(-30000, 30000, (count, 1), np.int16)
    envelope = Envelope(*columns(smvclass.Model(), ["energy_db"]))
    for block in filter(len, np.split(values, np.sort(rng.integers(count, size=9)))):
        envelope.add(block)
    groups = np.split(values / 256, envelope.edges[1:-1])
    assert min(count, MAX_POINTS // 2) <= len(groups) <= MAX_POINTS
    for found, summary in zip(envelope.values(), (np.mean, np.min, np.max), strict=True):
        np.testing.assert_allclose(found.ravel(), list(map(summary, groups)))


def test_labels_that_share_a_point_all_show():
    spans = [Span(1, 9, Label.SPEECH), Span(9, 9.5, Label.MUSIC), Span(15, math.inf, Label.SPEECH)]
    shares = label_shares(np.array([0.0, 10, 20]), spans)
    assert shares[Label.SPEECH] == pytest.approx([0.8, 0.5])
    assert shares[Label.MUSIC] == pytest.approx([0.05, 0])
    assert not shares[Label.SILENCE].any()


def test_the_strips_show_the_truth_and_what_segment_gives():
    truth = [Span(0, 10, Label.MUSIC), Span(12, 30, Label.SILENCE)]
    drawn = figure(io.BytesIO(DEMO.read_bytes()), None, ["default", "svm"], truth=truth, start=5)
    assert {axes.get_xlim() for axes in drawn.axes} == {(5, len(demo_pcm()) / 8000)}
    expected = [COLOURS[Label.MUSIC], "#ffffff", COLOURS[Label.SILENCE]]
    assert colours_at(drawn, "truth", [9.9, 11, 12.1]) == expected
    for name in ("default", "svm"):
        segments = smvclass.segment(DEMO, model=name)
        segments = [s for s in segments if s.end - max(s.start, 5) > 0.05]  # of three pixels
        middles = [(max(s.start, 5) + s.end) / 2 for s in segments]
        assert colours_at(drawn, name, middles) == [COLOURS[s.label] for s in segments]


def test_a_tone_lies_at_its_time_and_frequency_in_a_long_recording():
    pcm = np.zeros(600 * 8000, np.float32)
    pcm[400 * 8000 : 402 * 8000] = 0.5 * np.sin(2 * np.pi * 1500 / 8000 * np.arange(16000))
    image = panel(figure(pcm, 8000), "kHz").images[0]
    values, (start, end, low, high) = image.get_array(), image.get_extent()
    row, point = np.unravel_index(values.argmax(), values.shape)
    assert values.shape[1] <= MAX_POINTS
    assert 400 <= start + (point + 0.5) / values.shape[1] * (end - start) <= 402
    assert low + (row + 0.5) / len(values) * (high - low) == pytest.approx(1.5, abs=0.032)


def test_a_zoomed_feature_is_that_of_the_whole_recording():
    [line] = panel(figure(DEMO, features="mean_c_m", start=8, end=12), "mean_c_m").lines
    assert np.array_equal(line.get_ydata()[:-1], smvclass.features(DEMO)["mean_c_m"][400:600])


def test_the_command_names_its_picture(here):
    soundfile.write("frame.wav", np.zeros(1), 8000)
    assert run("plot", "frame.wav", "--features", "mmcd,vad").stdout == "frame-plot.png\n"
    assert Path("frame-plot.png").read_bytes().startswith(b"\x89PNG")
    run("plot", "-", "-o", "a.PDF", "-m", "svm", "-m", "mmcd", input=Path("short.wav").read_bytes())
    assert Path("a.PDF").read_bytes().startswith(b"%PDF")


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_name_stays_text(here):
    name = os.fsdecode("$\\x_$ <b>音\x01".encode() + b"\xe9.wav")
    shutil.copy("short.wav", name)
    run("plot", name, "-o", "a.svg", "--end", "0:01.5")
    assert r"$\x_$ <b>音\x01\xe9.wav" in ElementTree.parse("a.svg").getroot().itertext()


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        ("cut.wav", 1, "breaks off"),
        ("talk.wav --start 1:00", 1, "the audio ends at"),
        ("talk.wav --start 3 --end 2", 1, "before its end"),
        ("talk.wav --end soon", 2, "not a time"),
        ("talk.wav --features nothing", 1, "unknown feature"),
        ("talk.wav --features all", 1, "up to 16"),
        ("talk.wav --truth missing.txt", 1, "missing.txt"),
        ("talk.wav --truth truth -o truth", 1, "overwrite"),
        ("talk.wav -o talk.wav", 2, "png"),
        (".", 2, "directory"),
    ],
)
def test_bad_input_is_an_error_and_leaves_no_picture(here, arguments, status, cause):
    Path("cut.wav").write_bytes(Path("talk.wav").read_bytes()[:9000])
    Path("truth").write_text("0\t1\tspeech\n")
    before = tree(here)
    assert cause in run("plot", *arguments.split(), status=status).stderr
    assert tree(here) == before
