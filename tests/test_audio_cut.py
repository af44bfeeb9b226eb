from pathlib import Path

import numpy as np
import pytest
import soundfile

from smvclass import ArgumentError, AudioError, Label, OutputError, Segment
from smvclass.audio import read_source
from smvclass.audio.cut import cut

from .commands import tree
from .test_audio_files import encode

SEGMENTS = [
    Segment(0, 1.02, Label.SPEECH, 1),
    Segment(1.02, 4.5, Label.MUSIC, -1),
    Segment(4.5, 6, Label.SPEECH, 1),
]


def noise(path, rate=44100, channels=2, seconds=6, **settings):
    samples = np.random.default_rng(0).uniform(-0.9, 0.9, (rate * seconds, channels))
    soundfile.write(path, samples, rate, **settings)
    return path


def load(path):
    return soundfile.read(path, always_2d=True)[0]


@pytest.mark.parametrize(
    ("subtype", "rate", "channels"),
    [("PCM_16", 44100, 2), ("PCM_24", 96000, 6), ("ULAW", 8000, 1), ("DOUBLE", 11025, 11)],
)
def test_the_pieces_hold_the_source_samples(tmp_path, subtype, rate, channels):
    source = noise(tmp_path / "a.wav", rate, channels, subtype=subtype)
    first, second, third = np.split(load(source), [round(1.02 * rate), round(4.5 * rate)])
    music, speech = cut(source, SEGMENTS, tmp_path / "classes", "a")
    assert soundfile.info(music).samplerate == rate
    assert np.array_equal(load(music), second)
    assert np.array_equal(load(speech), np.vstack([first, third]))

    cut(source, SEGMENTS, tmp_path / "parts", "a.b", separately=True, channel=channels - 1)
    names = ["music/a.b-0002.wav", "speech/a.b-0001.wav", "speech/a.b-0003.wav"]
    assert tree(tmp_path / "parts") == names
    assert np.array_equal(load(tmp_path / "parts" / names[2]), third[:, -1:])


def test_a_change_of_rate_starts_another_file(tmp_path):
    halves = [noise(tmp_path / f"{rate}.mp3", rate, 1, 3).read_bytes() for rate in (44100, 32000)]
    source = tmp_path / "joined.mp3"
    source.write_bytes(b"".join(halves))
    paths = cut(source, [Segment(0, 10, Label.MUSIC, -1)], tmp_path, "a")
    assert {path.name: soundfile.info(path).samplerate for path in paths} == {
        "a.wav": 44100,
        "a.2.wav": 32000,
    }
    assert sum(map(len, map(load, paths))) == sum(len(b.samples) for b in read_source(source))


def test_gaps_in_a_float_stream_stay_in_one_file(tmp_path):
    source = encode(tmp_path / "a.mka", "aac", shift=lambda time: 1 + (time > 1))
    [path] = cut(source, [Segment(0, 5, Label.MUSIC, -1)], tmp_path, "a")
    assert len(load(path)) == 5 * 48000
    assert not load(path)[:40000].any()


@pytest.mark.parametrize("existing", ["speech/a-0003.wav", "silence/a-0001.wav"])
def test_an_earlier_run_is_neither_replaced_nor_mixed_in(tmp_path, existing):
    earlier = Path(tmp_path, "out", existing)
    earlier.parent.mkdir(parents=True)
    earlier.write_text("earlier")
    with pytest.raises(OutputError, match="exists"):
        cut(noise(tmp_path / "a.wav"), SEGMENTS, tmp_path / "out", "a", separately=True)
    assert tree(tmp_path / "out") == [existing]
    assert earlier.read_text() == "earlier"


def test_a_failure_leaves_no_file(tmp_path):
    source = noise(tmp_path / "a.wav")
    with pytest.raises(ArgumentError, match="in order"):
        cut(source, SEGMENTS[::-1], tmp_path, "a")
    with pytest.raises(ArgumentError, match="no channel 2"):
        cut(source, SEGMENTS, tmp_path, "a", channel=2)
    source.write_bytes(source.read_bytes()[:-20_000])
    with pytest.raises(AudioError, match="breaks off"):
        cut(source, SEGMENTS, tmp_path, "a", separately=True)
    assert tree(tmp_path) == ["a.wav"]
