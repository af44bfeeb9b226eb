"""The codec examples, on the demo recording: speech, then music, then speech."""

import io
import runpy
import struct
import sys

import numpy as np
import pytest
import soundfile

import smvclass
from smvclass import Label
from smvclass.export import export
from smvclass.labels import read_labels
from smvclass.model import BUNDLED

from .support import DEMO, demo_pcm
from .toolchains import HOST, ROOT, attempt, call, need_to_link

EXAMPLES = ROOT / "examples"
_, MUSIC, LAST_SPEECH = (
    s for s in read_labels(DEMO.with_suffix(".txt")) if s.label != Label.SILENCE
)


def within(span):
    """Its frames, once a causal label has had a second to follow."""
    return slice(round((span.start + 1) * 50), round(span.end * 50))


@pytest.mark.toolchain
def test_opus_follows_the_labels(tmp_path):
    need_to_link("libopus-dev", "cc", "-lopus")
    export("default", tmp_path)
    sources = [EXAMPLES / "opus_signal.c", *tmp_path.glob("src/*.c")]
    program = HOST.link(["-I", tmp_path / "include", *sources, "-lopus"], tmp_path / "steer")
    demo_pcm().astype("<i2").tofile(tmp_path / "in.pcm")
    table = HOST.run(program, "in.pcm", "out.bit", cwd=tmp_path)

    packets, celt = io.BytesIO((tmp_path / "out.bit").read_bytes()), []
    while header := packets.read(8):
        celt.append(packets.read(struct.unpack(">II", header)[0])[0] >> 3 >= 16)  # RFC 6716, 3.1
    celt, labels = np.array(celt), smvclass.classify(demo_pcm(), 8000).labels
    assert len(celt) == len(labels)
    assert celt[labels == Label.MUSIC].mean() > 0.95 and celt[within(MUSIC)].mean() > 0.9
    assert celt[labels == Label.SPEECH].mean() < 0.05 and celt[within(LAST_SPEECH)].mean() < 0.1
    in_music = np.bincount(celt[labels == Label.MUSIC], minlength=2)
    assert table.splitlines()[-1].split() == ["music", *map(str, in_music)]
    assert attempt(program, "in.pcm", "in.pcm", cwd=tmp_path)[0] == 1


def test_music_gets_the_full_rate_and_speech_less():
    choose_rates = runpy.run_path(EXAMPLES / "smv_rates.py")["choose_rates"]
    frames = smvclass.features(DEMO)
    rates, labels = choose_rates(frames), frames["label"]
    assert set(rates[labels == Label.MUSIC]) == {8.55}
    assert set(rates[labels == Label.SILENCE]) == {0.8}
    assert set(rates[labels == Label.SPEECH]) == {8.55, 4.0, 2.0}


def test_the_average_rate_of_each_model_is_reported():
    rows = [
        row.split() for row in call([sys.executable, EXAMPLES / "smv_rates.py", DEMO]).splitlines()
    ]
    assert [row[0] for row in rows[1:]] == list(BUNDLED)
    for _, average, *shares in rows[1:]:
        from_shares = np.dot([float(share[:-1]) / 100 for share in shares], [8.55, 4, 2, 0.8])
        assert float(average) == pytest.approx(from_shares, abs=0.02)


@pytest.fixture(scope="module")
def ulaw():
    file = io.BytesIO()
    soundfile.write(file, demo_pcm(), 8000, "ULAW", format="RAW")
    return file.getvalue()


def assert_hold_then_person(events):
    assert [event[0] for event in events] == ["hold music started", "a person returned"]
    assert events[0][1] == pytest.approx(MUSIC.start, abs=1)
    assert events[1][1] == pytest.approx(LAST_SPEECH.start, abs=1)


def test_hold_music_and_the_return_are_reported(ulaw, tmp_path):
    (tmp_path / "call.ulaw").write_bytes(ulaw)
    lines = call([sys.executable, EXAMPLES / "hold_music.py", tmp_path / "call.ulaw"]).splitlines()
    assert_hold_then_person([(line[12:].split(" (")[0], float(line[:8])) for line in lines])


def test_the_hold_detector_keeps_time_through_loss_repeats_and_a_wrapping_clock(ulaw):
    detector, events = runpy.run_path(EXAMPLES / "hold_music.py")["HoldDetector"](), []
    for n, at in enumerate(range(0, len(ulaw), 160)):
        copies = 0 if n % 50 == 7 or 100 <= n < 200 else 2 if n % 5 == 0 else 1
        for _ in range(copies):
            events += detector.on_packet(ulaw[at : at + 160], (at - 40_000) % 2**32)
    assert_hold_then_person(events)
