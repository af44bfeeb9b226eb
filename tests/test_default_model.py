"""What the bundled default model says about the sounds that users meet."""

import json
import subprocess
import sys

import numpy as np
import pytest
from scipy import signal

import smvclass
from bench import vad
from smvclass import Frames, Label, Stream
from smvclass.audio import read

from .support import at_level, demo_pcm, to_pcm

SILENCE, SPEECH, MUSIC = Label
LIBOPUS_ERROR = {"long": 0.074, "switch": 0.201, "phone": 0.135, "noisy": 0.103, "quiet": 0.105}
DTMF_HZ = [(low, high) for low in (697, 770, 852, 941) for high in (1209, 1336, 1477)]
CALL_TONES = {
    "ring-back-us": ((440, 480), (2, 4)),
    "ring-back-eu": ((425,), (1, 4)),
    "ring-back-uk": ((400, 450), (0.4, 0.2, 0.4, 2)),
    "busy-us": ((480, 620), (0.5, 0.5)),
    "busy-eu": ((425,), (0.5, 0.5)),
    "dial": ((350, 440), (8,)),
}


def known_failure(reason):
    return pytest.mark.xfail(reason=reason, raises=AssertionError, strict=True)


def tone(hertz, seconds):
    return sum(np.sin(2 * np.pi * f * np.arange(int(seconds * 8000)) / 8000) for f in (0, *hertz))


def call_tone(name, seconds=12):
    hertz, cadence = CALL_TONES[name]
    cycle = [tone(() if index % 2 else hertz, span) for index, span in enumerate(cadence)]
    return at_level(np.resize(np.concatenate(cycle), 8000 * seconds), -22)


def hiss(seconds, dbfs=-70, pole=0.0):
    white = np.random.default_rng(1).standard_normal(int(8000 * seconds))
    return at_level(signal.lfilter([1], [1, -pole], white), dbfs)


def labels_of(samples):
    return smvclass.classify(to_pcm(samples), 8000).labels


def audible(samples):
    power = np.mean(np.reshape(samples, (-1, 160)).astype(float) ** 2, axis=1)
    return power > np.percentile(power, 95) / 100


def share(labels, label, samples):
    return np.mean(labels[audible(samples)] == label)


@pytest.fixture(scope="module")
def clips(shared):
    """The first seconds of each recording that a pattern names, at -26 dBFS."""

    def matching(pattern, seconds=6):
        found = [read(path)[: 8000 * seconds] for path in sorted((shared / "corpus").glob(pattern))]
        assert found
        return [at_level(pcm[: len(pcm) // 160 * 160], -26) for pcm in found]

    return matching


def mean_share(recordings, label):
    return np.mean([share(labels_of(x), label, x) for x in recordings])


def test_scorecard_targets(shared):
    def card(*options):
        command = [sys.executable, "-B", shared / "tools/scorecard.py", "--json", *options]
        return json.loads(subprocess.check_output(command))

    causal = card()
    assert causal["mean_error"] <= 0.038
    for condition, theirs in LIBOPUS_ERROR.items():
        assert causal[condition]["error"] <= theirs / 2, condition
    assert min(causal["long"]["slice_pd"].values()) >= 0.92
    assert causal["switch"]["delay_ms"] <= 300
    assert min(causal[name]["silence_pd"] for name in ("long", "phone", "quiet")) >= 0.99
    assert causal["noisy"]["silence_pd"] >= 0.92
    assert card("--lookahead-ms", "1000")["mean_error"] <= 0.025


def test_speech_in_noise_against_webrtc_vad(shared):
    """Half its error on clear frames. On every frame we are better, but short of that goal."""
    ratios = {}
    for scoring, rows in vad.errors(shared / "corpus/dev").items():
        ours = np.mean(rows.pop("smvclass"))
        ratios[scoring] = ours / min(map(np.mean, rows.values()))
    assert ratios["clear frames"] <= 0.5
    assert ratios["every frame"] < 0.8


@pytest.mark.parametrize(
    "solo", ["*/music/*/*piano*", "*/music/*/*guitar*", "dev/music/classical/*"]
)
def test_a_solo_before_a_short_utterance(clips, solo):
    heard = []
    for music, talk in zip(clips(solo), clips("dev/speech/read/*"), strict=False):
        talk = talk[160 * audible(talk).argmax() :][:12_000]
        labels = labels_of(np.r_[music, talk])
        heard.append([share(labels[:-75], MUSIC, music), share(labels[-75:], SPEECH, talk)])
    assert (np.mean(heard, axis=0) > [0.95, 0.75]).all()


@pytest.mark.parametrize(
    "song",
    [
        "dev/music/songs/*",
        "train/music/solo/singing*",
        pytest.param("train/music/vocadito/*", marks=known_failure("amateur solos reach 86%")),
    ],
)
def test_singing_is_music(clips, song):
    assert mean_share(clips(song, 20), MUSIC) > 0.9


def test_a_high_voice_is_speech(clips):
    raised = [
        signal.resample_poly(x, 2, 3)[: len(x) // 240 * 160] for x in clips("dev/speech/read/*")
    ]
    assert mean_share(raised, SPEECH) > 0.9
    assert mean_share(clips("train/speech/speechocean/*age6*"), SPEECH) > 0.9


def test_speech_over_a_bed_20_db_down(clips):
    pairs = zip(clips("dev/speech/talks/*"), clips("dev/music/*/*")[::2], strict=False)
    assert mean_share([talk + 0.1 * np.resize(bed, len(talk)) for talk, bed in pairs], SPEECH) > 0.9


@pytest.mark.parametrize("hertz", [50, 60])
@pytest.mark.parametrize("harmonics", [1, 5, 20])
def test_mains_hum_is_silence_and_hides_no_speech(hertz, harmonics):
    hum = at_level(sum(tone([hertz * k], 15) / k for k in range(1, harmonics + 1)), -35) + hiss(15)
    talk = at_level(demo_pcm()[8000:48_000], -22)
    labels = labels_of(hum + np.pad(talk, (80_000, 0)))
    assert np.mean(labels[:500] == SILENCE) > 0.95
    assert share(labels[500:], SPEECH, talk) > 0.9


@pytest.mark.parametrize("pole", [0, 0.9, 0.99])
def test_noise_is_silence_however_it_comes(pole):
    ramp = hiss(60, -20, pole) * np.geomspace(0.003, 1, 480_000)
    assert np.mean(labels_of(ramp) == SILENCE) > 0.99
    assert np.mean(labels_of(hiss(10, -15, pole)) == SILENCE) > 0.97


@pytest.mark.parametrize("name", CALL_TONES)
def test_call_tones_are_silence(name):
    samples = call_tone(name)
    for floor in (0, hiss(12)):
        assert share(labels_of(samples + floor), SILENCE, samples) > 0.95


@pytest.mark.parametrize("key_s", [0.06, 0.1, 0.2])
def test_dtmf_is_silence(key_s):
    keys = np.random.default_rng(2).permutation(DTMF_HZ * 2)
    samples = at_level(np.concatenate([np.r_[tone(k, key_s), tone((), key_s)] for k in keys]), -18)
    assert share(labels_of(samples), SILENCE, samples) > 0.95


@pytest.mark.parametrize(
    ("encoding", "codes"),
    [
        ("ulaw", b"\xff"),
        ("ulaw", b"\x7f"),
        ("ulaw", b"\xff\xfe"),
        ("alaw", b"\xd5"),
        ("alaw", b"\x55"),
        ("alaw", b"\xd5\x55"),
    ],
)
def test_g711_idle_codes_are_silence(encoding, codes):
    assert not Stream(encoding=encoding).push(codes * 40_000).active.any()


def test_a_call_goes_ringing_hold_music_talk(clips):
    band = signal.butter(4, (300, 3400), "bandpass", fs=8000, output="sos")
    for music, talk in zip(clips("dev/music/jazz/*", 15), clips("dev/speech/read/*"), strict=True):
        call = signal.sosfilt(band, np.r_[call_tone("ring-back-us"), music, talk])
        segments = smvclass.segment(to_pcm(call + hiss(len(call) / 8000)), 8000)
        sounds = [segment for segment in segments if segment.label != SILENCE]
        assert [segment.label for segment in sounds[:2]] == [MUSIC, SPEECH]
        assert {segment.label for segment in sounds[1:]} == {SPEECH}
        assert sounds[0].start == pytest.approx(12, abs=0.5)
        assert sounds[1].start == pytest.approx(27, abs=1)


@pytest.mark.parametrize("dbfs", [-50, -35, -20, -6])
def test_any_gain(clips, dbfs):
    for label in (SPEECH, MUSIC):
        recordings = clips(f"dev/{label}/*/*")[::3]
        assert mean_share([at_level(x, dbfs) for x in recordings], label) > 0.92


def shares_with_and_without_loss(clips, burst):
    """For speech and for music, with 5% of the packets lost in bursts of that length."""
    rng = np.random.default_rng(burst)
    for label in (SPEECH, MUSIC):
        recordings, shares = clips(f"dev/{label}/*/*")[::3], []
        for samples in recordings:
            stream, packets = Stream(), to_pcm(samples).reshape(-1, 160)
            lost = np.repeat(rng.random(len(packets)) < 0.05, burst)
            parts = [stream.skip(160) if lost[n] else stream.push(p) for n, p in enumerate(packets)]
            shares.append(share(Frames.join(parts).labels, label, samples))
        yield np.mean(shares), mean_share(recordings, label)


@pytest.mark.parametrize("burst", [1, 5, 15])
def test_labels_stay_right_with_packets_lost(clips, burst):
    assert min(lossy for lossy, _ in shares_with_and_without_loss(clips, burst)) > 0.92


@pytest.mark.parametrize(
    "burst", [*(pytest.param(n, marks=known_failure("up to 2.7 points")) for n in (1, 5)), 15]
)
def test_lost_packets_cost_under_two_and_a_half_points(clips, burst):
    for lossy, whole in shares_with_and_without_loss(clips, burst):
        assert lossy > whole - 0.025


def test_five_minutes_of_music_are_never_taken_for_noise(clips):
    music = np.concatenate(clips("dev/music/metal/*", 30))
    assert np.mean(labels_of(music)[audible(music)] == SILENCE) < 0.005
