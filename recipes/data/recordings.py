"""Which real recordings are used, whose they are, and which split they fall in."""

import csv
import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np
import soundfile
from scipy import signal

from .cache import Clip, seeded
from .dsp import RATE, Audio, peak_pcm, rms, shorten_pauses

PACKAGES = (
    *(f"asterisk-core-sounds-{language}-wav" for language in ("en", "es", "fr", "it", "ru")),
    "asterisk-moh-opsound-wav",
    "codec2-examples",
    "drascula-music",
    "fillets-ng-data-cs",
    "fillets-ng-data-nl",
    "fretsonfire-songs-muldjord",
    "fretsonfire-songs-sectoid",
    "hyperrogue-music",
    "nexuiz-music",
    "singularity-music",
    "wesnoth-1.16-music",
)
VALIDATION_SHARE = 0.12
SPLIT_BY_CHANCE = {"librispeech", "an4", "speechocean", "esc10"}
# Sources with few groups are split by name, so that validation gets one of each kind of sound.
VALIDATION_GROUPS = re.compile(
    "fleurs/pt|emodb/emodb(03|16)|voxpopuli/mep_200909|radio/(vk5qi|mmt1|kristoff|cq_ref)"
    "|fillets/nl-v|woodward/|vocadito/vocadito14|classical/john|digabi/(trow|eliogu)|pdx/"
    "|stock/Kevin|hold/(manolo|reno)|fretsonfire/sectoid|hyperrogue/savino"
    "|ambience/(city|rain|boat)"
)
NOT_TALK = re.compile(r"beep|2tone|tt-monkeys\.|confbridge-(join|leave)\.|silence/")
NOT_MUSIC = re.compile("silence|thunder")
RADIO_TALK = ("ve9qrp", "vk5qi", "mmt1", "kristoff", "cq_ref", "g3plx", "hts")
LONGEST_TRACK_S = 300
PROMPTS_A_CLIP, CLIPS_A_SPEAKER = 16, 18


@dataclass(frozen=True)
class Recording:
    kind: str
    source: str
    group: str
    files: tuple[Path, ...]
    member: str = ""  # name inside a zip archive
    stems: bool = False  # the files play together, not in turn


def corpus_recordings(corpus: Path) -> Iterator[Recording]:
    with (corpus / "manifest.csv").open(encoding="utf-8") as manifest:
        rows = [row for row in csv.DictReader(manifest) if row["path"].startswith("train/")]
    for row in rows:
        path = corpus / row["path"]
        kind, source = path.parts[-3:-1]
        if source in ("fleurs", "esc10"):
            group = "-".join(path.stem.split("-")[1:-1])
        elif source in ("voxpopuli", "ambience"):
            group = path.stem
        elif source in ("helland", "app-preview", "stock", "songs", "solo"):
            group = row["credit"]
        else:
            group = re.split("[-_]", path.stem)[0]
        if source == "pjs":
            source = "pjs-speech" if kind == "speech" else "pjs-song"
        yield Recording(kind, source, group, (path,))


def package_speech(packages: Path) -> Iterator[Recording]:
    prompts = defaultdict(list)
    for path in sorted(packages.glob("asterisk-core-sounds-*/usr/share/asterisk/**/*.wav")):
        if not NOT_TALK.search(path.relative_to(packages).as_posix()):
            prompts["asterisk", path.relative_to(packages).parts[5]].append(path)
    # The two fish, m and v, talk; the other parts include effects, animals and song.
    for path in sorted(packages.glob("fillets-ng-data-*/**/*-[mv]-*.ogg")):
        if (actor := path.stem.split("-")[1]) in ("m", "v"):
            prompts["fillets", f"{path.parent.name}-{actor}"].append(path)
    for (source, speaker), paths in prompts.items():
        order = seeded(speaker).permutation(len(paths))[: PROMPTS_A_CLIP * CLIPS_A_SPEAKER]
        for start in range(0, len(order), PROMPTS_A_CLIP):
            files = tuple(paths[i] for i in order[start : start + PROMPTS_A_CLIP])
            yield Recording("speech", source, speaker.split("_")[-1], files)
    for name in RADIO_TALK:
        path = packages / f"codec2-examples/usr/share/codec2/raw/{name}.raw"
        yield Recording("speech", "radio", name, (path,))


def package_music(packages: Path) -> Iterator[Recording]:
    for path in sorted(packages.glob("asterisk-moh-opsound-wav/usr/share/asterisk/moh/*.wav")):
        yield Recording("music", "hold", path.stem.split("-")[0], (path,))
    for path in sorted(packages.glob("hyperrogue-music/**/music/*.ogg")):
        artist = "hr3" if path.stem.startswith("hr3") else path.stem.split("-")[1]
        yield Recording("music", "hyperrogue", artist, (path,))
    for source in ("singularity", "drascula", "wesnoth"):
        for path in sorted(packages.glob(f"{source}-*/**/*.ogg")):
            if not (NOT_MUSIC.search(path.name) or path.is_symlink()):
                yield Recording("music", source, source, (path,))
    for path in sorted(packages.glob("fretsonfire-songs-*/**/song.ogg")):
        stems = (path, path.with_name("guitar.ogg"))
        yield Recording("music", "fretsonfire", path.parts[-3], stems, stems=True)
    path = packages / "nexuiz-music/usr/share/games/nexuiz/data/music.pk3"
    with zipfile.ZipFile(path) as archive:
        for name in sorted(archive.namelist()):
            if name.endswith(".ogg") and not NOT_MUSIC.search(name):
                yield Recording("music", "nexuiz", "nexuiz", (path,), member=name)


def decode(file: IO[bytes]) -> Audio:
    """The start of a sound file as 8 kHz mono."""
    with soundfile.SoundFile(file) as sound:
        rate = sound.samplerate
        x = sound.read(LONGEST_TRACK_S * rate, "float32", always_2d=True)
    return np.asarray(signal.resample_poly(x.mean(axis=1), RATE, rate))


def read(path: Path, member: str) -> Audio:
    if path.suffix == ".raw":
        return np.fromfile(path, "<i2").astype(np.float32) / 32768
    with (zipfile.Path(path, member) if member else path).open("rb") as file:
        return decode(file)


def split_of(source: str, group: str) -> str:
    if source in SPLIT_BY_CHANCE:
        held_out = seeded(source, group).random() < VALIDATION_SHARE
    else:
        held_out = bool(VALIDATION_GROUPS.match(f"{source}/{group}"))
    return "validation" if held_out else "train"


def without_drones(x: Audio) -> Audio:
    """Drop the 4 s blocks with nine tenths of their energy below 100 Hz."""
    above = signal.sosfilt(signal.butter(4, 100, "highpass", fs=RATE, output="sos"), x)
    blocks = [slice(start, start + 4 * RATE) for start in range(0, len(x), 4 * RATE)]
    return np.concatenate([x[b] for b in blocks if rms(above[b]) ** 2 > 0.1 * rms(x[b]) ** 2])


def load(recording: Recording) -> Clip:
    parts = [read(path, recording.member) for path in recording.files]
    if recording.stems:
        x = np.sum([part[: min(map(len, parts))] for part in parts], axis=0)
    else:
        x = np.concatenate(parts)
    if recording.kind == "noise":
        x = shorten_pauses(x, 2, -70)  # ESC-10 pads its clips with zeros
    elif recording.kind == "music":
        x = shorten_pauses(without_drones(x), 40, -27)
    else:
        x = shorten_pauses(x, 18 if len(parts) > 1 else 40, -30)
    source, group = recording.source, recording.group
    return Clip(recording.kind, source, f"{source}/{group}", split_of(source, group), peak_pcm(x))
