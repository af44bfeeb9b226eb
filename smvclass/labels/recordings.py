"""Pair recordings with their labels, for training and evaluation."""

from __future__ import annotations

import math
import os
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from pathlib import Path
from typing import NamedTuple

from smvclass.audio import find_audio
from smvclass.errors import AudioError, LabelError
from smvclass.labels.read import LabelFile
from smvclass.labels.rows import read_rows
from smvclass.labels.spans import LABEL_WORDS, Span
from smvclass.types import Label

_TABLE_SUFFIXES = (".csv", ".tsv")
# These may also be transcripts or metadata, so their content decides.
_MAYBE_LABEL_SUFFIXES = (".txt", ".json")


class Recording(NamedTuple):
    """A recording and its truth. `source` is the label file, or None for a class folder."""

    path: Path
    spans: list[Span]
    source: Path | None = None

    @property
    def label(self) -> Label | None:
        """The label of the whole file, if it has one."""
        return self.spans[0].label if self.spans[0].end == math.inf else None

    @property
    def group(self) -> Path:
        """The folder that holds it, such as a speaker's."""
        return self.path.absolute().parent


def find_labelled(
    paths: Iterable[str | os.PathLike[str]],
    labels: str | os.PathLike[str] | None = None,
    *,
    raw: bool = False,
) -> list[Recording]:
    """Find the audio in `paths` and label each file, or raise LabelError.

    The file `labels` comes first, then a sidecar of the same stem, then a class folder. With
    no `paths`, the recordings are those that `labels` names.
    """
    table = None if labels is None else LabelFile.read(Path(labels))
    given = list(map(Path, paths)) or (_named_in(table) if table else [])
    # Each real file once: a copy in two folds would flatter a cross-validation.
    found: dict[Path, tuple[Path, Path]] = {}
    for root in given:
        if not root.exists():
            raise AudioError(f"{root}: no such file or folder")
        for audio in find_audio([root], raw=raw):
            found.setdefault(audio.resolve(), (audio, root))

    listed = _from_table(table, [audio for audio, _ in found.values()]) if table else {}
    sidecars_in = cache(_index_sidecars)
    recordings = []
    for audio, root in found.values():
        recording = (
            listed.get(audio) or _from_sidecar(audio, sidecars_in) or _from_folder(audio, root)
        )
        if recording is None:
            raise LabelError(
                f"{audio}: has no labels; put it under a speech, music, silence or noise folder, "
                + (f"or list it in {labels}" if table else f"or save labels as {audio.stem}.txt")
            )
        recordings.append(recording)
    return recordings


def _named_in(table: LabelFile) -> list[Path]:
    if "" in table.spans:
        raise LabelError(f"{table.path}: has no file column, so the recording must be named")
    return [table.locate(name) or table.path.parent / name for name in table.spans]


def _from_table(table: LabelFile, files: list[Path]) -> dict[Path, Recording]:
    if len(files) == 1:
        return {files[0]: Recording(files[0], table.spans_of(files[0]), table.path)}
    if "" in table.spans:
        raise LabelError(f"{table.path}: needs a file column to label {len(files)} recordings")
    claimed: dict[str, Path] = {}
    for audio in files:
        if (name := table.name_of(audio)) and claimed.setdefault(name, audio) != audio:
            raise LabelError(
                f"{table.path}: {name} could mean {claimed[name]} or {audio}; add its folder"
            )
    if not claimed:
        raise LabelError(f"{table.path}: names none of the {len(files)} recordings")
    return {
        audio: Recording(audio, table.spans[name], table.path) for name, audio in claimed.items()
    }


def _index_sidecars(folder: Path) -> dict[str, list[Path]]:
    by_stem = defaultdict(list)
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in _TABLE_SUFFIXES + _MAYBE_LABEL_SUFFIXES:
            by_stem[path.stem.lower()].append(path)
    return by_stem


def _from_sidecar(
    audio: Path, sidecars_in: Callable[[Path], dict[str, list[Path]]]
) -> Recording | None:
    by_stem = sidecars_in(audio.parent)
    found = []
    for stem in dict.fromkeys([audio.stem, audio.name]):
        candidates = by_stem.get(stem.lower(), [])
        for path in [path for path in candidates if path.stem == stem] or candidates:
            if path.suffix.lower() in _TABLE_SUFFIXES:
                found.append(Recording(audio, LabelFile.read(path).spans_of(audio), path))
            elif rows := read_rows(path):
                found.append(Recording(audio, LabelFile(path, rows).spans_of(audio), path))
    for other in found[1:]:
        if other.spans != found[0].spans:
            raise LabelError(f"{audio}: {found[0].source} and {other.source} disagree; keep one")
    return found[0] if found else None


def _from_folder(audio: Path, root: Path) -> Recording | None:
    top = root if root.is_dir() else root.parent
    inside = [top.resolve().name if top.name in ("", "..") else top.name]
    inside += audio.parent.relative_to(top).parts
    classes = {LABEL_WORDS[name.lower()]: name for name in inside if name.lower() in LABEL_WORDS}
    if len(classes) > 1:
        raise LabelError(
            f"{audio}: lies under both {' and '.join(classes.values())}; "
            "rename one, or give the inner folders by name"
        )
    # Higher folders count only as typed, and a home's Music folder holds all sorts of audio.
    above = (folder for folder in top.parents if folder.absolute().parent != Path.home())
    for name in [*classes.values(), *(folder.name for folder in above)]:
        if name.lower() in LABEL_WORDS:
            return Recording(audio, [Span(0.0, math.inf, LABEL_WORDS[name.lower()])])
    return None
