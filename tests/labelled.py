"""Labelled folders cut from the demo recording, for the tests of training and evaluation."""

from pathlib import Path

import pytest
import soundfile

from smvclass.labels import read_labels

from .support import DEMO, demo_pcm

DEMO_LABELS = DEMO.with_suffix(".txt")


def demo_parts():
    """The demo's longest stretch of each label, by its word."""
    pcm = demo_pcm()
    spans = sorted(read_labels(DEMO_LABELS), key=lambda span: span.end - span.start)
    return {str(label): pcm[int(start * 8000) : int(end * 8000)] for start, end, label in spans}


def write(path, pcm):
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, pcm, 8000)


@pytest.fixture(name="data")
def data_fixture(tmp_path, monkeypatch):
    """The current folder: talk.wav with its labels, and data/CLASS/{a,b,c}/{0,1}.wav."""
    monkeypatch.chdir(tmp_path)
    parts = demo_parts()
    for word in ("speech", "music"):
        for index in range(6):
            write(f"data/{word}/{'abc'[index // 2]}/{index % 2}.wav", parts[word][index * 4000 :])
    write("talk.wav", demo_pcm())
    Path("talk.txt").write_text(DEMO_LABELS.read_text())
    return Path("data")
