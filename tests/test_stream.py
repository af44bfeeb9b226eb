import gc
from itertools import pairwise

import numpy as np
import pytest
import soundfile
from hypothesis import given, settings
from hypothesis import strategies as st

import smvclass
from smvclass import ArgumentError, Frames, Label, Model, Stream, binding
from smvclass.model import BUNDLED

from .support import assert_same_frames, demo_pcm

PCM = demo_pcm()


def streamed(stream, chunks):
    parts = [*map(stream.push, chunks), stream.flush()]
    assert [part.start for part in parts] == np.cumsum([0, *map(len, parts)])[:-1].tolist()
    return Frames.join(parts)


def cut(data, edges):
    return [data[a:b] for a, b in pairwise([0, *sorted(edges), len(data)])]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(st.integers(0, 30_001), max_size=40),
    st.sampled_from(BUNDLED),
    st.sampled_from([0, 20, 1000]),
    st.booleans(),
)
def test_chunking_changes_nothing(edges, model, lookahead_ms, as_bytes):
    pcm = PCM[:30_001]
    chunks = cut(pcm.astype("<i2").tobytes() if as_bytes else pcm, edges)
    expected = smvclass.classify(pcm, 8000, model, lookahead_ms)
    assert_same_frames(streamed(Stream(model, lookahead_ms=lookahead_ms), chunks), expected)


@pytest.mark.parametrize("model", BUNDLED)
@pytest.mark.parametrize("lookahead_ms", [0, 310])
def test_no_label_depends_on_a_later_sample(model, lookahead_ms):
    whole = smvclass.classify(PCM, 8000, model, lookahead_ms)
    for frames in (40, 333, 700):
        other = np.r_[PCM[: 160 * frames], np.full(4000, 30_000, np.int16), PCM[:9000]]
        part, final = (
            smvclass.classify(other, 8000, model, lookahead_ms),
            frames - lookahead_ms // 20,
        )
        np.testing.assert_array_equal(part.labels[:final], whole.labels[:final])
        np.testing.assert_array_equal(part.scores[:final], whole.scores[:final])


def test_a_label_comes_with_its_last_sample():
    stream = Stream()
    assert [len(stream.push(PCM[:n])) for n in (159, 1, 0, 320)] == [0, 1, 0, 2]
    stream = Stream(lookahead_ms=100)
    assert [len(stream.push(PCM[:n])) for n in (800, 160, 1)] == [0, 1, 0]
    assert len(stream.flush()) == 6


@pytest.mark.parametrize("encoding", ["ulaw", "alaw"])
def test_g711(tmp_path, encoding):
    path, layout = tmp_path / "call", {"format": "RAW", "subtype": encoding.upper()}
    soundfile.write(path, PCM, 8000, **layout)
    data = path.read_bytes() + bytes(range(256))
    path.write_bytes(data)
    pcm = soundfile.read(path, dtype="int16", samplerate=8000, channels=1, **layout)[0]
    np.testing.assert_array_equal(binding.decode(binding.ENCODINGS.index(encoding), data), pcm)
    chunks = [data[:777], bytearray(data[777:900]), np.frombuffer(data[900:], np.uint8)]
    assert_same_frames(streamed(Stream(encoding=encoding), chunks), smvclass.classify(pcm, 8000))


@pytest.mark.parametrize("rate", [16_000, 44_100])
def test_other_rates(rate):
    pcm = np.repeat(PCM[:40_000], 3)
    expected = smvclass.classify(pcm, rate)
    assert_same_frames(streamed(Stream(rate=rate), cut(pcm, range(0, len(pcm), 777))), expected)
    assert_same_frames(streamed(Stream(rate=rate), cut(pcm.tobytes(), [1, 5001])), expected)


@pytest.mark.parametrize("rate", [8000, 11_025, 48_000])
def test_losses_keep_time(rate):
    stream, parts = Stream(rate=rate), []
    for n in range(600):
        parts.append(stream.skip(rate // 25) if n % 3 else stream.push(PCM[: rate // 25]))
    assert len(Frames.join([*parts, stream.flush()])) == 1200


@pytest.mark.parametrize("model", BUNDLED)
def test_through_a_loss_the_label_holds_and_nothing_adapts(model):
    whole, stream = smvclass.classify(PCM, 8000, model), Stream(model)
    before, lost = stream.push(PCM[:24_000]), stream.skip(160 * 500)
    assert before.labels[-1] != Label.SILENCE
    assert (lost.start, len(lost)) == (150, 500)
    assert set(lost.labels) == {before.labels[-1]}
    assert set(lost.scores) == {before.scores[-1]}
    np.testing.assert_array_equal(stream.push(PCM[24_000:160_000]).scores, whole.scores[150:1000])


def test_reset_forgets_the_audio_and_keeps_the_settings():
    stream = Stream(lookahead_ms=200)
    stream.push(PCM[100_000:110_001].tobytes()[:-1])
    stream.gamma, stream.bias = 0.12, -0.3
    stream.reset()
    expected = smvclass.classify(PCM, 8000, lookahead_ms=200, gamma=0.12, bias=-0.3)
    assert_same_frames(streamed(stream, [PCM]), expected)


def test_gamma_changes_on_the_next_frame():
    stream = Stream("svm")
    first = stream.push(PCM[:24_000])
    stream.gamma = 0.2
    rest = stream.push(PCM[24_000:])
    usual, changed = (smvclass.classify(PCM, 8000, "svm", gamma=g).scores for g in (None, 0.2))
    assert usual[150] != changed[150]
    np.testing.assert_array_equal(first.scores, usual[:150])
    np.testing.assert_array_equal(rest.scores, changed[150:][: len(rest)])


@pytest.mark.parametrize("model", ["default", "svm"])
def test_the_hosts_vad_replaces_ours(model):
    stream = Stream(Model.load(model).replace(hangover_ms=0))
    stream.host_vad = False
    assert not stream.push(PCM[:24_000]).active.any()
    stream.host_vad = True
    assert stream.push(bytes(3200)).active.all()
    stream.host_vad = None
    assert not stream.push(bytes(3200)).active.any()


def test_a_stream_keeps_its_model_alive():
    stream = Stream(Model.load("default").replace(description="a copy"))
    del stream.model
    gc.collect()
    assert_same_frames(streamed(stream, [PCM]), smvclass.classify(PCM, 8000))


def test_unaligned_strided_and_swapped_arrays():
    expected = smvclass.classify(PCM, 8000)
    unaligned = np.frombuffer(b"\0" + PCM.tobytes(), np.int16, offset=1)
    for pcm in (unaligned, np.repeat(PCM, 2)[::2], PCM.astype(">i2"), PCM / 32768):
        assert_same_frames(streamed(Stream(), [pcm]), expected)
        assert_same_frames(smvclass.classify(pcm, 8000), expected)


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda s: s.push("text"), "bytes or an array"),
        (lambda s: s.push(np.zeros(9, np.int32)), "int32"),
        (lambda s: s.push(np.array([0.0, np.nan])), "NaN"),
        (lambda s: s.skip(-1), "count of samples"),
        (lambda s: s.skip(1.5), "count of samples"),
        (lambda s: s.skip(2**60), "count of samples"),
        (lambda s: setattr(s, "gamma", 0), "gamma"),
        (lambda s: setattr(s, "bias", np.nan), "bias"),
        (lambda s: Stream(encoding="mp3"), "encoding"),
        (lambda s: Stream(encoding="ulaw").push(PCM), "G.711"),
    ],
)
def test_a_refused_call_changes_nothing(action, cause):
    stream = Stream()
    first = stream.push(PCM[:10_001])
    with pytest.raises(smvclass.Error, match=cause):
        action(stream)
    frames = Frames.join([first, stream.push(PCM[10_001:]), stream.flush()])
    assert_same_frames(frames, smvclass.classify(PCM, 8000))


def test_an_array_cannot_follow_half_a_sample():
    stream = Stream()
    stream.push(b"\0")
    with pytest.raises(ArgumentError, match="middle of a sample"):
        stream.push(PCM)
