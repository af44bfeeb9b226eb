import subprocess
import sys

import numpy as np
import pytest
from scipy.signal import resample_poly

from smvclass.audio import Converter, read, read_blocks, read_source
from smvclass.errors import ArgumentError, AudioError

EVERY_VALUE = np.arange(-32768, 32768).astype(np.int16)


def noise(*shape, seed=0):
    return np.random.default_rng(seed).integers(-8000, 8000, shape).astype(np.int16)


def test_pcm_at_8_khz_is_not_copied():
    pcm = noise(300_000)
    (block,) = read_blocks(pcm, 8000)
    assert np.shares_memory(block, pcm) and len(block) == len(pcm)


@pytest.mark.parametrize("dtype", ["<f4", "<f8", ">f4"])
def test_floats_give_every_16_bit_value_back(dtype):
    assert np.array_equal(read((EVERY_VALUE / 32768).astype(dtype), 8000), EVERY_VALUE)


def test_floats_round_to_nearest_and_clip():
    floats = np.array([0.4, 0.6, -0.6, 32767.6, 1e5, -1e5]) / 32768
    assert read(floats, 8000).tolist() == [0, 1, -1, 32767, 32767, -32768]


def test_strided_and_big_endian_arrays_become_contiguous():
    pcm = noise(200_000)
    for array in (pcm[::-1], pcm[::2], pcm.astype(">i2"), pcm[:, None]):
        blocks = list(read_blocks(array, 8000))
        assert all(block.flags.c_contiguous and block.dtype == np.int16 for block in blocks)
        assert np.array_equal(np.concatenate(blocks), array.ravel())


@pytest.mark.parametrize(
    ("samples", "rate", "error", "cause"),
    [
        (noise(100), None, ArgumentError, "need a rate"),
        (noise(100), 8, ArgumentError, "1000 to 768000"),
        (noise(100), 10**6, ArgumentError, "1000 to 768000"),
        (noise(100), 8000.5, ArgumentError, "whole number"),
        (noise(100), "8000", ArgumentError, "whole number"),
        (noise(100).astype(np.int32), 8000, ArgumentError, "not int32"),
        (noise(2, 1000), 8000, ArgumentError, "transpose"),
        (noise(100, 65), 8000, ArgumentError, "64 channels"),
        (noise(2, 2, 2), 8000, ArgumentError, "shape"),
        ([0, 1], 8000, ArgumentError, "not list"),
        (noise(100).astype(float), 8000, AudioError, "divide them by 32768"),
        (np.array([0, np.nan]), 8000, AudioError, "NaN"),
        (np.array([[0, -np.inf]]), 16000, AudioError, "infinity"),
    ],
)
def test_bad_arrays_are_refused_with_their_cause(samples, rate, error, cause):
    with pytest.raises(error, match=cause):
        read(samples, rate)


@pytest.mark.parametrize("rate", [8000, 44100])
def test_empty_arrays_yield_nothing(rate):
    for empty in (np.zeros(0, np.int16), np.zeros((0, 2))):
        assert list(read_blocks(empty, rate)) == []
        assert read(empty, rate).dtype == np.int16


@pytest.mark.parametrize("rate", [1000, 6000, 11025, 16000, 44100, 48000, 767_999])
def test_one_sample_for_each_started_period(rate):
    for count in (1, 5, rate // 50, rate // 50 + 1, 70_001):
        assert len(read(noise(count, 2), rate)) == -(-count * 8000 // rate)


def test_resampling_agrees_with_scipy_and_adds_no_delay():
    time = np.arange(44100) / 44100
    wave = sum(0.2 * np.sin(2 * np.pi * hertz * time) for hertz in (310, 1700, 2900, 6000))
    error = read(wave, 44100) / 32768 - resample_poly(wave, 80, 441)
    assert np.abs(error[50:-50]).max() < 0.002


@pytest.mark.parametrize("channels", [2, 3, 6, 8, 9, 64])
def test_channels_are_averaged_alike_for_floats_and_integers(channels):
    pcm = noise(1000, channels)
    assert np.abs(read(pcm, 8000) - pcm.mean(axis=1)).max() <= 0.501
    assert np.array_equal(read(pcm / 32768, 8000), read(pcm, 8000))


@pytest.mark.parametrize("hertz", [100, 1000, 2000, 3333])
@pytest.mark.parametrize("gain", [-1, -0.8, -1.2])
def test_channels_that_cancel_are_kept(hertz, gain):
    tone = 0.3 * np.sin(2 * np.pi * hertz * np.arange(16050) / 8000) + 0.05
    assert np.array_equal(read(np.c_[tone, gain * tone + 0.2], 8000), read(tone, 8000))


def test_cancellation_that_starts_midway_is_followed():
    left = noise(48000)
    right = np.r_[left[:16000], -left[16000:]]
    assert np.array_equal(read(np.c_[left, right], 8000)[24000:], left[24000:])


def test_one_channel_can_be_picked():
    pcm = noise(1000, 2)
    assert np.array_equal(read(pcm, 8000, channel=1), pcm[:, 1])
    for channel in (2, -1):
        with pytest.raises(ArgumentError, match="channel"):
            read(pcm, 8000, channel=channel)


@pytest.mark.parametrize("rate", [8000, 11025, 16000, 48000])
@pytest.mark.parametrize("stereo", [False, True])
def test_chunking_does_not_change_the_result(rate, stereo):
    pcm = noise(3 * rate)
    if stereo:
        pcm = np.c_[pcm, np.r_[noise(rate, seed=1), -pcm[rate:]]]
    cuts = np.sort(np.r_[0:40, np.random.default_rng(2).integers(0, len(pcm), 200)])
    converter = Converter(rate)
    for _ in range(2):
        parts = [*map(converter.push, np.split(pcm, cuts)), converter.flush()]
        assert np.array_equal(np.concatenate(parts), read(pcm, rate))


def test_a_refused_chunk_changes_nothing():
    wave = noise(2000, 2) / 32768
    converter = Converter(16000)
    first = converter.push(wave[:900])
    with pytest.raises(AudioError):
        converter.push(np.full((10, 2), np.nan))
    with pytest.raises(ArgumentError, match="from 2 to 1"):
        converter.push(wave[:, 0])
    parts = [first, converter.push(wave[900:]), converter.flush()]
    assert np.array_equal(np.concatenate(parts), read(wave, 16000))


def test_the_source_keeps_its_rate_and_channels():
    pcm = noise(100_000, 3)
    blocks = list(read_source(pcm, 44100))
    assert {block.rate for block in blocks} == {44100}
    assert np.array_equal(np.concatenate([block.samples for block in blocks]), pcm)


def test_8_khz_arrays_do_not_import_pyav():
    script = (
        "import sys, numpy, smvclass.audio, smvclass.labels;"
        "smvclass.audio.read(numpy.zeros((500, 2)), 8000); sys.exit('av' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
