"""Speech against everything else in real noise, beside WebRTC VAD: python -m bench.vad POOL

POOL holds 8 kHz files under speech/*/ and noise/*/. Needs the `test` extra.
"""

from collections.abc import Iterator
from pathlib import Path

import click
import numpy as np
import webrtcvad
from numpy.typing import NDArray
from scipy.ndimage import binary_closing, maximum_filter1d

import smvclass
from smvclass.audio import read

SNRS_DB = (5, 10, 15, 20)
CLIPS_A_MIX = 5
SPEECH_DBFS = -26
PAUSE_DB = -30  # against the clip's 95th percentile
AUDIBLE_DB = -20
PAUSE_FRAMES = 10  # a shorter dip is part of the talk

Flags = NDArray[np.bool_]


def louder_than(clean: NDArray[np.float64], relative_db: float) -> Flags:
    level_db = 10 * np.log10(np.mean(clean.reshape(-1, 160) ** 2, axis=1) + 1e-3)
    return np.asarray(level_db > np.percentile(level_db, 95) + relative_db)


def talking(clean: NDArray[np.float64]) -> Flags:
    loud = louder_than(clean, PAUSE_DB)
    return loud | binary_closing(loud, np.ones(PAUSE_FRAMES))


def mixes(pool: Path) -> Iterator[tuple[int, NDArray[np.int16], Flags, Flags]]:
    """Each noise at each SNR, under clips that each follow a pause of 0.5 to 2 s.

    The flags are the truth, and the frames of talk that are audible.
    """
    rng = np.random.default_rng(0)
    clips = [read(path).astype(float) for path in sorted(pool.glob("speech/*/*"))]
    clips = [clip[: len(clip) // 160 * 160] for clip in clips]
    clips = [clip for clip in clips if talking(clip).mean() < 0.9]  # the rest are not clean
    for path in sorted(pool.glob("noise/*/*")):
        noise = read(path).astype(float)
        for snr_db in SNRS_DB:
            parts, truth, audible = [], [], []
            for index in rng.permutation(len(clips))[:CLIPS_A_MIX]:
                pause = rng.integers(25, 100)
                parts += [np.zeros(160 * pause), clips[index] / clips[index].std()]
                truth += [np.zeros(pause, bool), talking(clips[index])]
                audible += [np.zeros(pause, bool), louder_than(clips[index], AUDIBLE_DB)]
            clean = np.concatenate(parts)
            noisy = clean + np.resize(noise, len(clean)) / noise.std() * 10 ** (-snr_db / 20)
            pcm = np.clip(noisy * 32768 * 10 ** (SPEECH_DBFS / 20), -32768, 32767).astype(np.int16)
            yield snr_db, pcm, np.concatenate(truth), np.concatenate(audible)


def webrtc(pcm: NDArray[np.int16], mode: int) -> Flags:
    vad = webrtcvad.Vad(mode)
    return np.array([vad.is_speech(frame.tobytes(), 8000) for frame in pcm.reshape(-1, 160)])


def errors(pool: Path, model: str = "default") -> dict[str, dict[str, list[float]]]:
    """For each scoring and detector, the mean of the miss and false-alarm rates at each SNR."""
    snrs_db, pcms, truths, audibles = zip(*mixes(pool), strict=True)
    said = {f"WebRTC VAD mode {mode}": [webrtc(pcm, mode) for pcm in pcms] for mode in range(4)}
    said["smvclass"] = [
        smvclass.classify(pcm, 8000, model).labels == smvclass.Label.SPEECH for pcm in pcms
    ]
    truth, snr_db = np.concatenate(truths), np.repeat(snrs_db, [len(t) for t in truths])
    # Until a pause has outlasted a dip, no causal detector can tell which of the two it is.
    settled = ~maximum_filter1d(truth, PAUSE_FRAMES + 1, origin=PAUSE_FRAMES // 2)
    scorings = {"every frame": (truth, ~truth), "clear frames": (np.concatenate(audibles), settled)}

    def error(flags: list[Flags], sides: tuple[Flags, Flags], db: int) -> float:
        wrong = np.concatenate(flags) != truth
        return float(np.mean([wrong[side & (snr_db == db)].mean() for side in sides]))

    return {
        scoring: {name: [error(flags, sides, db) for db in SNRS_DB] for name, flags in said.items()}
        for scoring, sides in scorings.items()
    }


@click.command(help=__doc__)
@click.argument("pool", type=click.Path(exists=True, path_type=Path))
@click.option("--model", default="default")
def main(pool: Path, model: str) -> None:
    print("| Scored on | Detector |", *(f"{db} dB |" for db in SNRS_DB), "Mean |")
    print("|---|---|" + "--:|" * (len(SNRS_DB) + 1))
    for scoring, rows in errors(pool, model).items():
        for name, row in rows.items():
            print(f"| {scoring} | {name} |", *(f"{error:.1%} |" for error in (*row, np.mean(row))))


if __name__ == "__main__":
    main()
