"""A folder of generated files with their checksums, which can be written again without loss."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

from ..errors import OutputError, VectorError
from ..output import atomic_write

MANIFEST = "MANIFEST.sha256"  # as sha256sum writes it, so `sha256sum -c` checks a folder

_HEADING = (
    "# Written by smvclass, which may replace or remove these files while they are unchanged."
)
_NAME = r"\w[\w.-]*"
_LINE = re.compile(rf"([0-9a-f]{{64}}) [ *]({_NAME}(?:/{_NAME})*)", re.ASCII)


def digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_manifest(folder: Path) -> dict[str, str]:
    """Each file's checksum by its name, which cannot lead out of the folder."""
    path = folder / MANIFEST
    try:
        lines = path.read_bytes().decode("utf-8-sig", errors="replace").splitlines()
    except OSError as error:
        raise VectorError(f"cannot read {path}: {error.strerror}") from None
    if lines[:1] != [_HEADING]:
        raise VectorError(f"{path} is not a manifest that smvclass wrote")
    matches = {n: _LINE.fullmatch(line) for n, line in enumerate(lines[1:], 2) if line.strip()}
    if damaged := [number for number, match in matches.items() if not match]:
        raise VectorError(f"{path} is damaged at line {damaged[0]}")
    return {match[2]: match[1] for match in matches.values() if match}


def read_folder(folder: Path) -> dict[str, bytes]:
    """The files that the manifest lists, each checked against it."""
    files = {}
    for name, checksum in read_manifest(folder).items():
        try:
            files[name] = (folder / name).read_bytes()
        except OSError as error:
            raise VectorError(f"cannot read {folder / name}: {error.strerror}") from None
        if digest(files[name]) != checksum:
            raise VectorError(f"{folder / name} was changed: its checksum is not the manifest's")
    return files


def with_manifest(files: Mapping[str, bytes]) -> dict[str, bytes]:
    lines = [f"{digest(data)}  {name}" for name, data in sorted(files.items())]
    return {**files, MANIFEST: "\n".join([_HEADING, *lines, ""]).encode()}


def _make_way(folder: Path, digests: Mapping[str, str]) -> dict[str, str]:
    """Removes what only the last manifest lists, and gives the checksums of the files found."""
    earlier = read_manifest(folder) if (folder / MANIFEST).exists() else {}
    paths = {name: folder / name for name in {**digests, **earlier}}
    present = {name: digest(path.read_bytes()) for name, path in paths.items() if path.exists()}
    ours = {name for name in present if present[name] in (earlier.get(name), digests.get(name))}
    if theirs := sorted(present.keys() & digests.keys() - ours):
        raise VectorError(
            f"{folder} holds {', '.join(theirs)}, which smvclass did not write or which changed "
            "since; move that away, or choose another folder"
        )
    for name in digests:
        paths[name].parent.mkdir(parents=True, exist_ok=True)
    for name in ours - digests.keys():
        paths[name].unlink()
    return present


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """Writes the files and their manifest. Only a file that the last manifest lists, and that has
    not changed since, is ever replaced or removed."""
    try:
        present = _make_way(folder, {name: digest(data) for name, data in files.items()})
    except VectorError as error:
        raise OutputError(f"nothing was written: {error}") from None
    except OSError as error:
        raise OutputError(f"cannot write {error.filename}: {error.strerror}") from None

    # Files that are already right keep their dates, so a build does not start again.
    for name, data in with_manifest(files).items():
        if present.get(name) != digest(data):
            with atomic_write(folder / name) as file:
                file.write(data)
