"""Build the clip cache. Shelves that exist are kept; delete one to rebuild it."""

import argparse
from collections.abc import Iterable, Iterator
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, count
from pathlib import Path

from . import recordings
from .cache import Clip, has_shelf, read_shelves, write_shelf
from .coding import coded_copy
from .composer import compose
from .dsp import RATE
from .voices import revoice

PIECES = 720
COPY_EVERY_S = 45
# Takes of each clip. The rest of the speech is too noisy or too halting to track its pitch.
VOICE_TAKES = {"librispeech": 2, "fleurs": 3, "emodb": 2, "fillets": 1, "asterisk": 1, "an4": 1}


def shelves(corpus: Path, packages: Path, cache: Path) -> Iterator[tuple[str, Iterable[Clip]]]:
    """The missing shelves, in order: later ones are made from earlier ones."""
    with ProcessPoolExecutor() as workers:
        for name, found in (
            ("real-corpus", recordings.corpus_recordings(corpus)),
            ("real-speech", recordings.package_speech(packages)),
            ("real-music", recordings.package_music(packages)),
        ):
            if not has_shelf(cache, name):
                yield name, workers.map(recordings.load, found)
        if not has_shelf(cache, "synthetic-voices"):
            train = [clip for clip in read_shelves(cache, "real-*") if clip.split == "train"]
            takes = [clip for clip in train for _ in range(VOICE_TAKES.get(clip.source, 0))]
            yield "synthetic-voices", chain.from_iterable(workers.map(revoice, takes, count()))
        if not has_shelf(cache, "synthetic-music"):
            yield "synthetic-music", workers.map(compose, range(PIECES))
        if not has_shelf(cache, "coded"):
            clips = [clip for clip in read_shelves(cache) if clip.kind != "noise"]
            takes = [clip for clip in clips for _ in range(0, len(clip.pcm), COPY_EVERY_S * RATE)]
            yield "coded", workers.map(coded_copy, takes, count())


def print_hours(cache: Path) -> None:
    clips = [clip for clip in read_shelves(cache) if not clip.codec]
    print(f"{'kind':8}{'source':14}{'train h':>8}{'validation h':>14}")
    for kind, source in sorted({(clip.kind, clip.source) for clip in clips}):
        train, validation = (
            sum(len(c.pcm) for c in clips if (c.source, c.split) == (source, split)) / RATE / 3600
            for split in ("train", "validation")
        )
        print(f"{kind:8}{source:14}{train:8.2f}{validation:14.2f}")


def main() -> None:
    parser = argparse.ArgumentParser("python -m recipes.data", description=__doc__)
    parser.add_argument("corpus", type=Path, help="folder with manifest.csv and train/")
    parser.add_argument("packages", type=Path, help="folder with one unpacked package a folder")
    parser.add_argument("cache", type=Path)
    args = parser.parse_args()
    if missing := [name for name in recordings.PACKAGES if not (args.packages / name).is_dir()]:
        parser.error(f"not unpacked in {args.packages}: {', '.join(missing)}")
    args.cache.mkdir(parents=True, exist_ok=True)
    for name, clips in shelves(args.corpus, args.packages, args.cache):
        print(f"building {name}", flush=True)
        write_shelf(args.cache, name, clips)
    print_hours(args.cache)


if __name__ == "__main__":
    main()
