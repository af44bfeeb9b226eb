"""The commands, on long recordings and short ones."""

import shutil
import subprocess
import sys
import time
from collections import deque
from itertools import count

import pytest
import soundfile

import smvclass
from bench import recordings
from smvclass.audio import read
from smvclass.cli import main
from smvclass.cli.demo import RECORDING
from smvclass.labels import read_labels

HOUR = 3600
DECODE_AND_RESAMPLE = """
import sys, av, numpy
resampler = av.AudioResampler("s16", "mono", 8000)
for frame in av.open(sys.argv[1]).decode(audio=0):
    resampler.resample(frame)
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    """Removed at once: the files are large."""
    monkeypatch.chdir(tmp_path)
    yield tmp_path
    shutil.rmtree(tmp_path)


def python(*arguments):
    return lambda: subprocess.run([sys.executable, *arguments], check=True, capture_output=True)


def process(*arguments):
    return python("-m", "smvclass", *arguments)


def in_process(*arguments):
    """Without the start-up, which would flatter a ratio."""
    return lambda: main.main(list(map(str, arguments)), standalone_mode=False)


@pytest.mark.parametrize("kind", ["wav", "mp3", "m4a"])
def test_segment_an_hour(race, report, folder, kind):
    path, pcm = recordings.write(folder / f"hour.{kind}", HOUR), recordings.sound(HOUR)
    ours, decoding, core = race(
        process("segment", path),
        python("-c", DECODE_AND_RESAMPLE, path),
        lambda: smvclass.classify(pcm, 8000),
        rounds=5 if kind == "wav" else 3,
    )
    measure = "time against PyAV alone plus the core"
    report.ratio(f"`segment`, 1 h of {kind.upper()}", measure, ours / (decoding + core), most=1.3)


def test_start_up(race, report):
    ours, imports = race(process("segment", RECORDING), python("-c", "import numpy, av"), rounds=15)
    measure = "time against `import numpy, av`"
    report.ratio("`segment`, 25 s file, whole process", measure, ours / imports, most=2)


@pytest.mark.parametrize("format", ["csv", "npy"])
@pytest.mark.parametrize("command", ["classify", "features", "features --names all"])
def test_per_frame_output(race, report, folder, command, format):
    soundfile.write("hour.wav", recordings.sound(HOUR), 8000)
    analyse = {
        "classify": lambda: smvclass.classify("hour.wav"),
        "features": lambda: deque(smvclass.feature_blocks("hour.wav"), maxlen=0),
    }[command.split()[0]]
    names = (f"{index}.{format}" for index in count())  # replacing a large file has its own cost
    whole, analysis = race(
        lambda: in_process(*command.split(), "hour.wav", "-o", next(names))(), analyse, rounds=3
    )
    measure = "time of writing against analysis"
    report.ratio(f"`{command}`, 1 h as {format}", measure, whole / analysis - 1, most=3)


def test_two_jobs(race, report, folder):
    first = recordings.write(folder / "0.mp3", 600)
    for index in range(1, 8):
        shutil.copy(first, f"{index}.mp3")
    two, one = race(
        process("segment", folder, "--jobs", "2"),
        process("segment", folder, "--jobs", "1"),
        rounds=3,
        clock=time.perf_counter,
    )
    path = "`segment --jobs 2`, 8 MP3s of 10 min"
    report.ratio(path, "wall-clock speed against one job", one / two, least=1.8)


def labelled_clips(folder, copies):
    """The demo's speech and music, each copy shifted so that no two give the same frames."""
    pcm = read(RECORDING)
    for number, (start, end, label) in enumerate(read_labels(RECORDING.with_suffix(".txt"))):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        for copy in range(copies):
            clip = pcm[round(start * 8000) + copy : round(end * 8000)]
            soundfile.write(folder / str(label) / f"{number}-{copy}.wav", clip, 8000)
    return folder


def scaled_arguments(command, folder, scale):
    if command in ("train", "evaluate"):
        data = labelled_clips(folder / f"data{scale}", 8 * scale)
        return [command, data, "--jobs", 1, "-o", "result"]
    if command == "plot":
        return [command, recordings.write(folder / f"{scale}.wav", 600 * scale)]
    return [command, "write", "--frames", 3000 * scale, "--out", f"set{scale}"]


@pytest.mark.parametrize("command", ["train", "evaluate", "plot", "vectors"])
def test_ten_times_the_input(race, report, folder, command):
    large, small = (in_process(*scaled_arguments(command, folder, scale)) for scale in (10, 1))
    small()  # its imports
    long, short = race(large, small, rounds=1 if command == "train" else 3)
    report.ratio(f"`{command}`, ten times the input", "time against once", long / short, most=12)
