"""The training-data recipe, on a cache of stand-in clips whose class shows in the spectrum."""

from dataclasses import replace

import numpy as np
import pytest

from recipes.data import MUSIC, SILENCE, SOURCES, SPEECH, Mix, Pool, programme
from recipes.data.cache import Clip, write_shelf
from recipes.data.coding import coded_copy
from recipes.data.dsp import FRAME, RATE, frames, shorten_pauses, to_pcm

HERTZ = {
    ("speech", "train"): 500,
    ("music", "train"): 1000,
    ("speech", "validation"): 1500,
    ("music", "validation"): 2000,
}
CLEAN = replace(Mix.plain(), background=0, phone=0)


def tone(hertz, seconds=5):
    return 0.5 * np.sin(2 * np.pi * hertz * np.arange(seconds * RATE) / RATE)


def peak_hz(x):
    return np.abs(np.fft.rfft(x)).argmax(axis=-1) * RATE / x.shape[-1]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cache")
    hiss = to_pcm(np.random.default_rng(0).normal(0, 0.1, 3 * RATE))
    sources = {"speech": ["librispeech"], "music": ["stock", "vocoded-song"]}
    clips = [
        Clip(kind, source, split, split, to_pcm(tone(hertz)))
        for (kind, split), hertz in HERTZ.items()
        for source in sources[kind]
    ]
    clips += [Clip("noise", "ambience", split, split, hiss) for split in ("train", "validation")]
    write_shelf(folder, "stand-ins", clips)
    return folder


@pytest.mark.parametrize("split", ["train", "validation"])
def test_each_frame_holds_the_class_of_its_label_from_its_own_split(cache, split):
    made = programme(Pool(cache, split), 1, 120, CLEAN)
    heard = peak_hz(frames(made.pcm))
    assert set(heard[made.label == SPEECH]) == {HERTZ["speech", split]}
    assert set(heard[made.label == MUSIC]) == {HERTZ["music", split]}
    gaps = made.label == SILENCE
    assert frames(made.pcm)[gaps].std() < 0.01 * frames(made.pcm)[~gaps].std()
    assert made.level_db[gaps].max() < -100
    assert np.abs(made.level_db[~gaps]).max() < 0.1
    assert {SOURCES[i] for i in made.source[made.label == SPEECH]} == {"librispeech"}


def test_noise_is_at_the_stated_snr(cache):
    made = programme(Pool(cache, "train"), 2, 600, replace(CLEAN, background=1))
    power = np.mean(frames(made.pcm) ** 2.0, axis=1)
    gaps = made.label == SILENCE
    assert made.snr_db == 15
    assert 10 * np.log10(power[~gaps].mean() / power[gaps].mean()) == pytest.approx(15, abs=1.5)


def test_the_seed_decides_the_programme(cache):
    first, again, other = (programme(Pool(cache, "train"), seed, 20).pcm for seed in (3, 3, 4))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


@pytest.mark.filterwarnings("error")
def test_the_full_mix_is_well_formed_and_balanced(cache):
    pool = Pool(cache, "train")
    made = [programme(pool, seed, 20) for seed in range(120)]
    for one in made:
        assert one.pcm.dtype == np.int16
        assert len(one.pcm) == FRAME * len(one.label) == 20 * RATE
        assert np.isfinite(one.level_db).all()
        assert one.start[np.flatnonzero(np.diff(one.label)) + 1].all()
    counts = np.bincount(np.concatenate([one.label for one in made]))
    assert counts[SPEECH] == pytest.approx(counts[MUSIC], rel=0.2)
    assert {one.label[0] for one in made} == {SILENCE, SPEECH, MUSIC}


def test_only_long_pauses_are_shortened():
    sound = tone(500, 1)
    x = np.concatenate([sound, np.zeros(3 * FRAME), sound, np.zeros(RATE), sound])
    assert len(shorten_pauses(x, 5, -30)) == 3 * RATE + (3 + 5) * FRAME


@pytest.mark.parametrize("take", range(4))
def test_a_coded_copy_keeps_its_pitch_and_split(take):
    copy = coded_copy(Clip("music", "stock", "artist", "validation", to_pcm(tone(440))), take)
    assert copy.codec
    assert copy.split == "validation"
    assert peak_hz(copy.pcm) == pytest.approx(440, abs=1)


def test_an_empty_cache_is_refused(tmp_path):
    with pytest.raises(ValueError, match="no 'train' clips"):
        Pool(tmp_path, "train")
