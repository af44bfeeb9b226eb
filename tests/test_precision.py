"""Each fixed-point stage against an independent floating-point answer, within a stated bound."""

import numpy as np
import pytest
import soundfile
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, linalg, signal
from sklearn.mixture import GaussianMixture
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import smvclass
from smvclass import SMV_FEATURES, Model, stages
from smvclass.model import Mmcd
from smvclass.model.quantise import quantise_gmm
from smvclass.reference import context, fixed, tables

from .support import at_level, demo_pcm, to_pcm

PAPER = Model(mmcd=Mmcd())


@pytest.fixture(scope="module", params=[-20, -50])
def pcm(request):
    return to_pcm(at_level(demo_pcm()[:192_000], request.param))


@pytest.fixture(scope="module")
def analysed(pcm):
    return smvclass.features(pcm, 8000, PAPER)


def windows(analysed, length, hop=160):
    """The filtered samples that end with each hop."""
    samples = np.pad(analysed["highpassed"].ravel().astype(float), (length - hop, 0))
    return sliding_window_view(samples, length)[::hop]


def sounding(analysed):
    return analysed["energy_db"] > np.percentile(analysed["energy_db"], 95) - 25


def float_autocorr(analysed):
    window = np.r_[np.hamming(400)[:200], np.cos(2 * np.pi * np.arange(40) / 159)]
    lags = np.array([signal.correlate(x, x)[239:250] for x in windows(analysed, 240) * window])
    lags[:, 0] *= 1.0001
    return lags * np.exp(-0.5 * (2 * np.pi * 60 * np.arange(11) / 8000) ** 2), window @ window


def float_cepstra(analysed):
    """Mel cepstra of 25 ms every 10 ms, over the floor that docs/algorithm.md gives."""
    tapered = np.diff(windows(analysed, 201, 80)) * np.hamming(200)
    sizes = abs(fft.rfft(tapered, 512))[:, 1::2] + abs(tapered).sum(axis=1, keepdims=True) / 2048
    bands = [
        np.interp(np.arange(128), edges, [0, 1, 0])
        for edges in sliding_window_view(tables.MEL_EDGES, 3)
    ]
    return fft.dct(np.log2(np.maximum(sizes @ np.transpose(bands), 0.25)), norm="ortho")[:, 1:13]


def equation_3(cepstra, d1, d2):
    """The paper's MMCD of one window, which looks forward."""
    starts = range(len(cepstra) - d2)
    return np.mean(
        [np.linalg.norm(cepstra[n + d1 : n + d2 + 1] - cepstra[n], axis=1).min() for n in starts]
    )


def test_primitives():
    x = np.unique(np.r_[1:70_000, np.geomspace(1, 2**32 - 1, 50_000).astype(np.int64)])
    assert abs(fixed.log2_q12(x) / 4096 - np.log2(x)).max() < 0.0014
    x = np.arange(18 << 14)
    assert abs(fixed.exp2_negative_q15(x) / 2**15 - 2 ** (-x / 2**14)).max() < 0.00005
    x = np.arange(-20_000, 20_000)
    assert abs(context.tanh_q14(x) / 2**14 - np.tanh(x / 1024)).max() < 0.001
    assert abs(context.sigmoid_q14(x) / 2**14 - 1 / (1 + np.exp(-x / 1024))).max() < 0.0005


def test_highpass(pcm, analysed):
    section = [1, -1, 0, 1, -15 / 16, 0]
    expected = signal.sosfilt([section, section], pcm - float(pcm[0])).clip(-32768, 32767)
    assert abs(analysed["highpassed"].ravel() - expected).max() < 0.52


def test_autocorrelation_and_energy(analysed):
    lags, window_energy = float_autocorr(analysed)
    loud = sounding(analysed)
    ours = analysed["autocorr"] * 2.0 ** analysed["autocorr_exponent"][:, None]
    assert (abs(ours - lags)[loud] / lags[loud, :1]).max() < 0.002
    energy_db = 10 * np.log10(lags[loud, 0] / window_energy / 2**30)
    assert abs(analysed["energy_db"][loud] - energy_db).max() < 0.02


def test_lpc_from_a_hosts_autocorrelation(analysed):
    lags = float_autocorr(analysed)[0][sounding(analysed)][::3]
    ours = stages.lpc(lags)
    for n, r in enumerate(lags):
        by_order = [-linalg.solve_toeplitz(r[:m], r[1 : m + 1]) for m in range(1, 11)]
        k = np.array([a[-1] for a in by_order])
        assert abs(ours["reflection"][n] - k).max() < 0.0005
        assert abs(ours["lpc"][n] - by_order[-1]).max() < 0.002
        residual_db = ours["energy_db"][n] + 10 * np.log10(np.prod(1 - k[:4] ** 2))
        assert abs(ours["residual_db"][n] - residual_db) < 0.02


def test_pitch_correlation(analysed):
    loud = sounding(analysed)
    for x, lag, corr in zip(
        windows(analysed, 320)[loud],
        analysed["pitch_lag"][loud],
        analysed["pitch_corr"][loud],
        strict=True,
    ):
        now, then = x[160:], x[160 - lag : 320 - lag]
        assert abs(corr - max(now @ then, 0) / np.sqrt((now @ now) * (then @ then) + 1e-9)) < 0.02


@pytest.mark.parametrize("period", [20, 27, 33, 50, 71, 98, 121, 143])
def test_pitch_lag_of_a_vowel(period):
    pulses = np.arange(8000) % period == 0
    vowel = signal.lfilter([1], np.poly(0.95 * np.exp([0.4j, -0.4j, 1.1j, -1.1j])), pulses)
    found = smvclass.features(to_pcm(at_level(vowel, -25)), 8000, PAPER)
    assert np.median(found["pitch_lag"][5:]) % period == 0
    assert np.median(found["pitch_corr"][5:]) > 0.99


@pytest.mark.parametrize("hop_ms", [10, 20])
def test_spectrum(pcm, hop_ms):
    """In dB, for the bins within 30 dB of their frame's largest."""
    analysed = smvclass.features(pcm, 8000, Model(mmcd=Mmcd(((20, 20),), hop_ms)))
    hann = np.sin(np.pi * (np.arange(256) + 0.5) / 256) ** 2
    window = np.hamming(200) if hop_ms == 10 else hann
    loud = sounding(analysed)
    sizes = abs(fft.rfft(np.diff(windows(analysed, len(window) + 1)[loud]) * window, 512))[:, 1::2]
    error_db = 6.0206 * (analysed["log_spectrum"][loud] - np.log2(sizes))
    assert abs(error_db[sizes > sizes.max(axis=1, keepdims=True) / 10**1.5]).max() < 1.3


def test_cepstra(analysed):
    loud = sounding(analysed)
    error = analysed["cepstrum"][loud, 0] - float_cepstra(analysed)[1::2][loud]
    assert np.sqrt(np.mean(error**2)) < 0.05


def test_mmcd_is_equation_3(analysed):
    """A stream looks backward, which is the paper's equation on the last second reversed."""
    own, exact = analysed["cepstrum"][:, ::-1].reshape(-1, 12), float_cepstra(analysed)
    for frame in range(60, len(analysed["mmcd"]), 45):
        second = slice(2 * frame + 1, 2 * frame - 99, -1)
        for ours, (d1, d2) in zip(analysed["mmcd"][frame], PAPER.mmcd.range_hops, strict=True):
            assert abs(ours - equation_3(own[second], d1, d2)) < 0.006
            assert abs(ours - equation_3(exact[second], d1, d2)) < 0.1


def test_equal_lags_give_the_mean_cepstral_distance(pcm):
    analysed = smvclass.features(pcm, 8000, Model(mmcd=Mmcd(((40, 40),), 20, 16, 400)))
    cepstra = analysed["cepstrum"][300:320, 0]
    expected = np.linalg.norm(cepstra[2:] - cepstra[:-2], axis=1).mean()
    assert abs(analysed["mmcd"][319, 0] - expected) < 0.006


def test_running_means_are_the_papers_equations(analysed):
    def mean(values, kept, start):
        return signal.lfilter([1 - kept], [1, -kept], values, axis=0, zi=[kept * start])[0]

    energy = analysed["energy_db"]
    assert abs(analysed["mean_energy_db"] - mean(energy, 0.75, energy[0])).max() < 0.01
    buffered = signal.lfilter(np.ones(5) / 5, [1], analysed["pitch_corr"])
    assert abs(analysed["mean_pitch_corr"] - mean(buffered, 0.8, 0)).max() < 0.0002
    assert abs(analysed["mean_c_m"] - mean(analysed["c_m"], 0.9, 0)).max() < 0.1

    idle = analysed["vad"] == 0
    assert idle.sum() > 50
    expected = mean(analysed["reflection"][idle], 0.75, np.zeros(10))
    assert abs(analysed["noise_reflection"][idle] - expected).max() < 0.0002
    residual = analysed["noise_residual_db"]
    expected = 0.9 * residual[:-1] + 0.1 * analysed["residual_db"][1:]
    assert abs(residual[1:] - np.where(idle[1:], expected, residual[:-1])).max() < 0.005


def test_gmm_tracks_score_samples(analysed):
    names = PAPER.mmcd.features
    rows, is_music = analysed.matrix(names)[50:], analysed["mean_c_m"][50:] > 100
    speech, music = (
        GaussianMixture(2, reg_covar=1e-3, random_state=0).fit(rows[is_music == c]) for c in (0, 1)
    )
    expected = speech.score_samples(rows) - music.score_samples(rows)
    ours = Model(head=quantise_gmm(names, speech, music)).decision_function(rows)
    assert (abs(ours - expected) < 0.15 + 0.02 * abs(expected)).all()


@pytest.fixture(scope="module")
def real_rows(shared):
    """Features and classes of the training corpus, and features of the measuring one."""

    def rows(folder, step):
        pcm = np.concatenate(
            [
                soundfile.read(p, 80_000, dtype="int16")[0]
                for p in sorted(folder.glob("*/*.flac"))[::step]
            ]
        )
        return smvclass.features(pcm, 8000, "svm", names=SMV_FEATURES).matrix(SMV_FEATURES)

    speech, music = (
        rows(shared / "corpus/train" / kind, step)[::8][:2500]
        for kind, step in (("speech", 8), ("music", 2))
    )
    unseen = np.concatenate(
        [rows(shared / "corpus/dev" / kind, 3)[::4] for kind in ("speech", "music")]
    )
    return np.r_[speech, music], ["speech"] * len(speech) + ["music"] * len(music), unseen


@pytest.mark.parametrize("C", [1, 30])
def test_a_full_svc_keeps_its_signs_at_three_gammas(real_rows, C):
    rows, classes, unseen = real_rows
    pipeline = make_pipeline(StandardScaler(), SVC(C=C, gamma=0.1)).fit(rows, classes)
    model = Model.from_sklearn(pipeline, SMV_FEATURES)
    for gamma in (0.05, 0.1, 0.2):
        pipeline[-1]._gamma = gamma
        expected, ours = pipeline.decision_function(unseen), model.decision_function(unseen, gamma)
        assert np.mean((ours > 0) == (expected > 0)) >= 0.995
        assert abs(ours - expected).mean() < 0.01 * np.sqrt(C)
