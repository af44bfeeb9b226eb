"""The commands, on long recordings and short ones."""

import shutil
import subprocess
import sys
import time
from collections import deque
from contextlib import redirect_stdout
from itertools import count
from pathlib import Path

import pytest
import soundfile

import smvclass
from bench import recordings
from smvclass.audio import read
from smvclass.cli import main
from smvclass.cli.demo import RECORDING
from smvclass.labels import read_labels

HOUR = 3600
CLIPS = ("wav", 3000, 2)  # kind, number, seconds
DECODE_AND_RESAMPLE = """
import sys, av, numpy
for path in sys.argv[1:]:
    resampler = av.AudioResampler("s16", "mono", 8000, threads=1)
    with av.open(path) as container:
        for frame in container.decode(audio=0):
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


def copies(kind, number, seconds):
    first = recordings.write(Path(f"0.{kind}"), seconds)
    return [first, *(shutil.copy(first, f"{index}.{kind}") for index in range(1, number))]


def described(kind, number, seconds):
    length = (
        f"{seconds} s" if seconds < 60 else "1 h" if seconds == HOUR else f"{seconds // 60} min"
    )
    return f"{length} of {kind.upper()}" if number == 1 else f"{number} {kind.upper()}s of {length}"


@pytest.mark.parametrize("files", [*((kind, 1, HOUR) for kind in ("wav", "mp3", "m4a")), CLIPS])
def test_segment(race, report, folder, files):
    paths, pcm = copies(*files), recordings.sound(files[1] * files[2])
    ours, decoding, core = race(
        process("segment", *paths, "--jobs", "1"),
        python("-c", DECODE_AND_RESAMPLE, *paths),
        lambda: smvclass.classify(pcm, 8000),
        rounds=3,
    )
    measure = "time against PyAV alone plus the core"
    report.ratio(f"`segment`, {described(*files)}", measure, ours / (decoding + core), most=1.3)


def test_start_up(race, report):
    ours, imports = race(process("segment", RECORDING), python("-c", "import numpy, av"), rounds=15)
    measure = "time against `import numpy, av`"
    report.ratio("`segment`, 25 s file, whole process", measure, ours / imports, most=2)


@pytest.mark.parametrize("output", ["-o F.csv", "> F.csv", "-o F.npy"])
@pytest.mark.parametrize("command", ["classify", "features", "features --names all"])
def test_per_frame_output(race, report, folder, command, output):
    soundfile.write("hour.wav", recordings.sound(HOUR), 8000)
    analyse = {
        "classify": lambda: smvclass.classify("hour.wav"),
        "features": lambda: deque(smvclass.feature_blocks("hour.wav"), maxlen=0),
    }[command.split()[0]]
    option, name = output.split()
    names = (f"{index}{name}" for index in count())  # replacing a large file has its own cost

    def write():
        if option == "-o":
            return in_process(*command.split(), "hour.wav", "-o", next(names))()
        with Path(next(names)).open("w") as file, redirect_stdout(file):
            return in_process(*command.split(), "hour.wav")()

    whole, analysis = race(write, analyse, rounds=3)
    measure = "time of writing against analysis"
    report.ratio(f"`{command} {output}`, 1 h", measure, whole / analysis - 1, most=3)


@pytest.mark.parametrize("files", [("mp3", 8, 600), CLIPS])
def test_two_jobs(race, report, folder, files):
    copies(*files)
    two, one = race(
        process("segment", folder, "--jobs", "2"),
        process("segment", folder, "--jobs", "1"),
        rounds=5,
        clock=time.perf_counter,
    )
    path = f"`segment --jobs 2`, {described(*files)}"
    report.ratio(path, "wall-clock speed against one job", one / two, least=1.8)


def labelled_clips(folder, repeats):
    """The demo's speech and music, each copy shifted so that no two give the same frames."""
    pcm = read(RECORDING)
    for number, (start, end, label) in enumerate(read_labels(RECORDING.with_suffix(".txt"))):
        (folder / str(label)).mkdir(parents=True, exist_ok=True)
        for copy in range(repeats):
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
