import io
import os
import struct
import threading
import tracemalloc
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
import pytest
import soundfile

import smvclass
from smvclass.audio import find_audio, read, read_blocks, read_source
from smvclass.errors import ArgumentError, AudioError
from smvclass.labels import read_labels

DEMO = Path(smvclass.__file__).parent / "data" / "demo.flac"


def sweep(rate, seconds=3.0):
    """Rises from 300 Hz, so that any shift in time shows."""
    time = np.arange(round(rate * seconds)) / rate
    return 0.3 * np.sin(2 * np.pi * (300 * time + 100 * time**2))


def likeness(pcm, expected):
    count = min(len(pcm), len(expected))
    return np.corrcoef(pcm[:count], expected[:count])[0, 1]


def encode(path, codec, rate=48000, layout="mono", seconds=3.0, shift=None, picture=None, **opts):
    """Encode a sweep. `shift` maps a packet's time to a delay in seconds."""
    with av.open(str(path), "w", options=opts) as container:
        if picture:
            video = container.add_stream(picture, rate=1, width=16, height=16)
            video.pix_fmt = "rgb24" if picture == "png" else "yuv420p"
        stream = container.add_stream(codec, rate=rate, layout=layout)
        stream.bit_rate = 96000 * stream.channels
        if picture:
            container.mux([*video.encode(av.VideoFrame(16, 16, video.pix_fmt)), *video.encode()])
        wave = np.repeat(sweep(rate, seconds), stream.channels).astype(np.float32)
        frame = av.AudioFrame.from_ndarray(wave[None], "flt", layout)
        frame.sample_rate, frame.pts, frame.time_base = rate, 0, Fraction(1, rate)
        for packet in [*stream.encode(frame), *stream.encode()]:
            if shift:
                delay = round(shift(packet.pts * packet.time_base) / packet.time_base)
                packet.pts, packet.dts = packet.pts + delay, packet.dts + delay
            container.mux(packet)
    return path


def save(path, rate=8000, **options):
    soundfile.write(path, sweep(rate), rate, **options)
    return path


def read_until_error(path, cause):
    blocks = [np.zeros(0, np.int16)]
    with pytest.raises(AudioError, match=cause) as caught:
        for block in read_blocks(path):
            blocks.append(block)
    assert str(path) in str(caught.value)
    return np.concatenate(blocks), str(caught.value)


@pytest.mark.parametrize(
    ("format", "subtype", "endian"),
    [
        *(("WAV", subtype, "FILE") for subtype in ("PCM_U8", "PCM_16", "PCM_24", "PCM_32")),
        *(("WAV", subtype, "FILE") for subtype in ("FLOAT", "DOUBLE", "ULAW", "ALAW")),
        *(("WAV", subtype, "FILE") for subtype in ("GSM610", "IMA_ADPCM", "MS_ADPCM")),
        *((name, "PCM_16", "FILE") for name in ("WAVEX", "RF64", "W64", "FLAC", "AIFF", "AU")),
        ("CAF", "PCM_16", "FILE"),
        ("NIST", "PCM_16", "LITTLE"),
        ("NIST", "PCM_16", "BIG"),
        ("NIST", "ULAW", "FILE"),
        ("OGG", "VORBIS", "FILE"),
        ("MP3", "MPEG_LAYER_III", "FILE"),
    ],
)
def test_formats_agree_with_libsndfile_whatever_their_name(tmp_path, format, subtype, endian):
    path = save(tmp_path / "call:1 통화.UL", format=format, subtype=subtype, endian=endian)
    with soundfile.SoundFile(path) as file:
        expected = file.read(file.frames) * 32768
    pcm = read(path)
    if subtype in ("GSM610", "IMA_ADPCM", "MS_ADPCM"):  # whole blocks, and inexact decoders
        assert 24000 <= len(pcm) <= len(expected) and likeness(pcm[:24000], expected) > 0.999
    else:
        assert len(pcm) == len(expected) and np.abs(pcm - expected).max() <= 1


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mp3", "libmp3lame", {"rate": 44100, "layout": "stereo"}),
        ("cover.mp3", "libmp3lame", {"picture": "png"}),
        ("a.m4a", "aac", {"rate": 44100, "layout": "stereo"}),
        ("surround.m4a", "aac", {"layout": "7.1"}),
        ("lossless.m4a", "alac", {}),
        ("a.opus", "libopus", {}),
        ("a.webm", "libopus", {}),
        ("live.webm", "libopus", {"live": "1"}),
        ("video.mp4", "aac", {"picture": "mpeg4"}),
        ("video.mkv", "flac", {"picture": "mpeg4"}),
    ],
)
def test_compressed_audio_keeps_its_length_and_timing(tmp_path, name, codec, options):
    pcm = read(encode(tmp_path / name, codec, **options))
    assert len(pcm) == 24000 and likeness(pcm, sweep(8000)) > 0.98


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.wv", "wavpack", {}),
        ("a.ac3", "ac3", {}),
        ("a.eac3", "eac3", {}),
        ("a.wma", "wmav2", {"rate": 44100}),
        ("a.avi", "libmp3lame", {"picture": "mpeg4"}),
        ("a.flv", "aac", {}),
        ("a.mpg", "mp2", {}),
        ("a.ts", "aac", {}),
    ],
)
def test_formats_that_may_keep_the_encoders_delay(tmp_path, name, codec, options):
    pcm = read(encode(tmp_path / name, codec, **options))
    assert 24000 <= len(pcm) <= 24000 + 800
    assert max(likeness(pcm[delay:], sweep(8000)) for delay in range(400)) > 0.95


def test_a_video_without_sound_is_refused(tmp_path):
    with av.open(str(tmp_path / "a.mp4"), "w") as container:
        video = container.add_stream("mpeg4", rate=1, width=16, height=16)
        container.mux([*video.encode(av.VideoFrame(16, 16, "yuv420p")), *video.encode()])
    read_until_error(tmp_path / "a.mp4", "no sound track")


@pytest.mark.parametrize("size", [0, 0x7FFFF000, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF])
def test_a_streamed_wav_header_has_no_length(tmp_path, size):
    path = save(tmp_path / "a.wav")
    data = bytearray(path.read_bytes())
    data[4:8] = data[40:44] = struct.pack("<I", size)
    assert np.array_equal(read(io.BytesIO(data)), read(path))


@pytest.mark.parametrize(
    "playlist",
    [
        "ffconcat version 1.0\nfile real.wav\n",
        "#EXTM3U\n#EXT-X-TARGETDURATION:3\n#EXTINF:3,\nreal.wav\n#EXT-X-ENDLIST\n",
    ],
)
def test_a_playlist_is_not_followed(tmp_path, monkeypatch, playlist):
    monkeypatch.chdir(tmp_path)
    save("real.wav")
    Path("list.wav").write_text(playlist)
    read_until_error("list.wav", "not a supported audio format")


def test_a_name_is_never_a_protocol(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert len(read(save("call:1.wav"))) == 24000
    read_until_error(f"file://{save(tmp_path / 'real.wav')}", "only local files")


@pytest.mark.parametrize("name", ["notes.ul", "notes.mp3", "notes.gsm", "notes.amr"])
def test_text_is_not_decoded(tmp_path, name):
    (tmp_path / name).write_text("Minutes of the meeting.\n" * 500)
    read_until_error(tmp_path / name, "not a supported audio format")


def test_latin_1_tags_are_ignored(tmp_path):
    data = save(tmp_path / "a.wav").read_bytes()
    tags = b"LIST" + struct.pack("<I", 18) + b"INFOINAM" + struct.pack("<I", 6) + b"caf\xe9s\0"
    assert len(read(io.BytesIO(data[:36] + tags + data[36:]))) == 24000


@pytest.mark.parametrize("channels", [2, 3, 6, 8, 9, 64])
@pytest.mark.parametrize("subtype", ["PCM_16", "FLOAT"])
def test_every_channel_counts_equally(tmp_path, channels, subtype):
    pcm = np.random.default_rng(0).integers(-8000, 8000, (2000, channels))
    samples = pcm / 32768 if subtype == "FLOAT" else pcm.astype(np.int16)
    soundfile.write(tmp_path / "a.wav", samples, 8000, subtype)
    assert np.abs(read(tmp_path / "a.wav") - pcm.mean(axis=1)).max() <= 0.501
    assert np.array_equal(read(tmp_path / "a.wav", channel=channels - 1), pcm[:, -1])


def test_float_files_clip_and_refuse_nan(tmp_path):
    soundfile.write(tmp_path / "loud.wav", [1.5, -1.5, 0.5], 8000, "FLOAT")
    assert read(tmp_path / "loud.wav").tolist() == [32767, -32768, 16384]
    soundfile.write(tmp_path / "nan.wav", [0, np.nan], 8000, "FLOAT")
    read_until_error(tmp_path / "nan.wav", "NaN")


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24"])
def test_big_endian_wav_is_refused(tmp_path, subtype):
    read_until_error(save(tmp_path / "a.wav", subtype=subtype, endian="BIG"), "RIFX")


@pytest.mark.parametrize(
    "suffix", ["wav", "rf64", "w64", "flac", "aiff", "au", "nist", "mp3", "opus", "webm", "m4a"]
)
def test_a_truncated_file_gives_what_it_has_and_says_where(tmp_path, suffix):
    path = tmp_path / f"a.{suffix}"
    if codec := {"mp3": "libmp3lame", "opus": "libopus", "webm": "libopus"}.get(suffix):
        encode(path, codec)
    elif suffix == "m4a":
        encode(path, "aac", movflags="faststart")
    else:
        save(path)
    os.truncate(path, path.stat().st_size * 3 // 5)
    pcm, message = read_until_error(path, "breaks off at")
    assert 7000 < len(pcm) < 16000 and likeness(pcm, sweep(8000)) > 0.98
    assert f"{len(pcm) / 8000:.2f} s" in message


def test_an_m4a_that_lost_its_index_says_so(tmp_path):
    path = encode(tmp_path / "a.m4a", "aac")
    os.truncate(path, path.stat().st_size // 2)
    read_until_error(path, "index is missing")


@pytest.mark.parametrize("suffix", ["flac", "m4a"])
def test_damage_in_the_middle_is_reported(tmp_path, suffix):
    path = encode(tmp_path / f"a.{suffix}", "aac" if suffix == "m4a" else "flac")
    data = bytearray(path.read_bytes())
    third = len(data) // 3
    data[third : 2 * third] = np.random.default_rng(0).bytes(third)
    path.write_bytes(data)
    read_until_error(path, "breaks off at")


def test_amr_silence_packets_keep_their_time():
    rng = np.random.default_rng(0)
    second_of_sound = b"".join(b"\x3c" + rng.bytes(31) for _ in range(50))
    second_of_silence = b"\x44" + bytes(5) + b"\x7c" * 49
    pcm = read(io.BytesIO(b"#!AMR\n" + (second_of_sound + second_of_silence) * 2))
    assert len(pcm) == 32000
    assert pcm[8200:16000].std() < 100 < pcm[16000:24000].std()


def test_joined_mp3s_keep_their_time(tmp_path):
    data = encode(tmp_path / "a.mp3", "libmp3lame").read_bytes()
    pcm = read(io.BytesIO(data * 2))
    assert 48000 <= len(pcm) < 49000 and pcm[-4000:].std() > 5000


def test_joined_ogg_streams_follow_each_other(tmp_path):
    data = b"".join(encode(tmp_path / name, "libopus").read_bytes() for name in ("a.ogg", "b.ogg"))
    assert abs(len(read(io.BytesIO(data))) - 48000) <= 160


@pytest.mark.parametrize(
    ("name", "codec", "picture"),
    [("a.mka", "flac", None), ("a.mkv", "flac", "mpeg4"), ("a.mp4", "alac", "mpeg4")],
)
def test_a_late_start_is_silence(tmp_path, name, codec, picture):
    pcm = read(encode(tmp_path / name, codec, 8000, shift=lambda _: 2, picture=picture))
    assert len(pcm) == 40000 and not pcm[:16000].any()
    assert likeness(pcm[16000:], sweep(8000)) > 0.999


def test_a_gap_in_the_timestamps_is_silence(tmp_path):
    pcm = read(encode(tmp_path / "a.mka", "flac", 8000, shift=lambda time: 2 * (time > 1)))
    assert len(pcm) == 40000 and not pcm[9000:24000].any()
    assert likeness(pcm[-8000:], sweep(8000)[-8000:]) > 0.999


def test_an_absurd_gap_is_refused(tmp_path):
    path = encode(tmp_path / "a.mka", "flac", 8000, shift=lambda time: 10**6 * (time > 1))
    read_until_error(path, "timestamps jump")


@pytest.mark.parametrize(("suffix", "codec"), [("aac", "aac"), ("mp3", "libmp3lame")])
def test_a_change_of_rate_keeps_time_and_pitch(tmp_path, suffix, codec):
    bare = {"write_xing": "0", "id3v2_version": "0"} if suffix == "mp3" else {}
    paths = [
        encode(tmp_path / f"{rate}.{suffix}", codec, rate, layout, **bare)
        for rate, layout in ((48000, "stereo"), (16000, "mono"), (32000, "mono"))
    ]
    pcm = read(io.BytesIO(b"".join(path.read_bytes() for path in paths)))
    parts = [read(path) for path in paths]
    assert abs(len(pcm) - sum(map(len, parts))) <= 2
    assert likeness(pcm[-20000:], parts[-1][-20000:]) > 0.98


def test_m4a_is_read_from_a_pipe(tmp_path):
    path = encode(tmp_path / "a.m4a", "aac", seconds=8)
    reading, writing = os.pipe()

    def feed():
        with os.fdopen(writing, "wb") as pipe:
            pipe.write(path.read_bytes())

    threading.Thread(target=feed).start()
    with os.fdopen(reading, "rb") as pipe:
        assert np.array_equal(read(pipe), read(path))
        assert not pipe.closed


def test_a_file_object_is_read_from_its_position(tmp_path):
    file = io.BytesIO(b"junk" + save(tmp_path / "a.wav").read_bytes())
    file.seek(4)
    assert len(read(file)) == 24000 and not file.closed


@pytest.mark.parametrize(("raw", "subtype"), [("pcm16", "PCM_16"), ("ulaw",) * 2, ("alaw",) * 2])
@pytest.mark.parametrize("rate", [8000, 16000])
def test_headerless_audio(tmp_path, raw, subtype, rate):
    bare = save(tmp_path / "a.raw", rate, subtype=subtype.upper())
    wav = save(tmp_path / "a.wav", rate, subtype=subtype.upper())
    assert np.array_equal(read(bare, rate, raw=raw), read(wav))
    read_until_error(bare, "headerless")
    with pytest.raises(AudioError, match="has a header"):
        read(wav, rate, raw=raw)


def test_arguments_that_contradict_the_file(tmp_path):
    path = save(tmp_path / "a.wav", 16000)
    assert len(read(path, 16000)) == 24000
    for options, cause in [
        ({"rate": 8000}, "16000 Hz, not 8000"),
        ({"channel": 1}, "a.wav: there is no channel 1"),
        ({"raw": "ulaw"}, "need a rate"),
        ({"raw": "g729", "rate": 8000}, "pcm16, ulaw, alaw"),
    ]:
        with pytest.raises(ArgumentError, match=cause):
            read(path, **options)
    with path.open() as text, pytest.raises(ArgumentError, match="'rb'"):
        read(text)


def test_missing_and_empty_files(tmp_path):
    read_until_error(tmp_path / "absent.wav", "No such file")
    read_until_error(tmp_path, "directory")
    (tmp_path / "a.wav").touch()
    read_until_error(tmp_path / "a.wav", "empty")
    assert list(read_blocks(tmp_path / "a.wav", 8000, raw="ulaw")) == []
    soundfile.write(tmp_path / "a.wav", np.zeros(0), 44100)
    assert list(read_blocks(tmp_path / "a.wav")) == []


@pytest.mark.parametrize(
    ("rate", "channels", "cause"), [(1, 1, "1 Hz"), (10**6, 1, "768000"), (8000, 65, "65 channels")]
)
def test_limits(tmp_path, rate, channels, cause):
    soundfile.write(tmp_path / "a.wav", np.zeros((100, channels)), rate)
    read_until_error(tmp_path / "a.wav", cause)


def test_memory_does_not_grow_with_length(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.zeros((16000 * 600, 2), np.int16), 16000)
    tracemalloc.start()
    count = sum(map(len, read_blocks(tmp_path / "a.wav")))
    _, peak_bytes = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert count == 8000 * 600 and peak_bytes < 6e6


def test_public_test_files_are_read_rightly_or_refused(shared):
    refused = {
        "not a supported": ("sndhdr.hcom", "sndhdr.sndt", "sndhdr.voc"),
        "RIFX": ("-be.", "-be-"),
        "header is damaged": ("no-data", "incomplete-chunk"),
        "breaks off": ("early-eof.",),
        "encoding is not supported": ("36bit", "45bit", "53bit"),
    }
    paths = [path for path in shared.glob("formats/*/*.*") if path.suffix != ".txt"]
    assert len(paths) > 40
    for path in paths:
        causes = [cause for cause, marks in refused.items() if any(m in path.name for m in marks)]
        if causes:
            read_until_error(path, causes[0])
            continue
        samples = np.concatenate([block.samples for block in read_source(path)])
        twin = path.with_name(path.name.replace("5S-64bit", "5S-24bit"))  # libsndfile has no int64
        expected, rate = soundfile.read(twin, always_2d=True)
        if path.suffix == ".8svx":  # stored a channel at a time, which libsndfile overlooks
            expected = expected.reshape(2, -1).T
        scale = 32768 if samples.dtype == np.int16 else 1
        np.testing.assert_allclose(samples / scale, expected, atol=1e-6, err_msg=path.name)
        assert len(read(path)) == -(-len(expected) * 8000 // rate)


def test_folders_expand_in_a_stable_order(tmp_path):
    names = ["a.WAV", "b/c.mp3", "b/d/e.Flac", "z.m4a"]
    for name in [*reversed(names), "a.txt", "a.PHN", "._a.wav", ".git/x.wav", "call.ul"]:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "b" / "loop").symlink_to(tmp_path)
    found = find_audio([tmp_path / "a.txt", tmp_path, tmp_path / "z.m4a"])
    assert found == [tmp_path / name for name in ["a.txt", *names]]
    assert find_audio([tmp_path], raw=True) == [tmp_path / "call.ul"]
    (tmp_path / "empty").mkdir()
    with pytest.raises(AudioError, match="no audio files"):
        find_audio([tmp_path / "empty"])


def test_the_demo_matches_its_labels():
    pcm, spans = read(DEMO), read_labels(DEMO.with_suffix(".txt"))
    assert [str(span.label) for span in spans] == [
        "speech",
        "silence",
        "music",
        "silence",
        "speech",
    ]
    assert round(spans[-1].end * 8000) == len(pcm)
    for start, end, label in spans:
        assert (pcm[round(start * 8000) : round(end * 8000)].std() > 100) == bool(label)
