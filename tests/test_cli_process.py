"""What only a real process shows: signals, pipes, terminals and full disks."""

import os
import pty
import resource
import signal
import subprocess
import sys
import termios
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from .commands import SMVCLASS, here_fixture, rows, run_process, tree  # noqa: F401

pytestmark = pytest.mark.usefixtures("here")


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@contextmanager
def busy_batch(here, jobs):
    """A command in mid-file, on weeks of audio that take no disk space."""
    for name in "abc":
        with Path(f"{name}.raw").open("wb") as file:
            file.truncate(1 << 35)
    process = subprocess.Popen(
        [*SMVCLASS, *f"classify . --raw pcm16 --rate 8000 --output-dir out -j {jobs}".split()],
        stderr=subprocess.PIPE,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # ignored under `&`
    )
    try:
        wait_for(lambda: sum(path.stat().st_size > 0 for path in here.glob("out/.*")) == jobs)
        yield process
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
        for path in here.glob("*.raw"):
            path.unlink()


@pytest.mark.parametrize(
    ("jobs", "send", "number"),
    [
        (1, os.killpg, signal.SIGINT),
        (2, os.killpg, signal.SIGINT),
        (2, os.kill, signal.SIGINT),
        (1, os.kill, signal.SIGTERM),
        (2, os.killpg, signal.SIGTERM),
        (2, os.kill, signal.SIGKILL),
    ],
)
def test_a_signal_leaves_no_message_file_or_worker(here, jobs, send, number):
    with busy_batch(here, jobs) as process:
        send(process.pid, number)
        _, errors = process.communicate(timeout=30)  # which waits for the workers too
    assert (process.returncode, errors) == (-number, b"")
    assert tree(here / "out") == []


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("arguments", ["segment talk.wav", "features . -j 2", "info"])
def test_a_closed_pipe_ends_quietly(here, monkeypatch, arguments, unbuffered):
    (here / "temporary").mkdir()
    monkeypatch.setenv("TMPDIR", str(here / "temporary"))
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer) as pipe:
        result = run_process(*arguments.split(), stdout=pipe)
    assert (result.returncode, result.stderr) == (-signal.SIGPIPE, b"")
    assert not any((here / "temporary").iterdir())


@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize(
    "arguments",
    [
        "segment talk.wav",
        "info",
        "segment talk.wav -o old",
        "segment talk.wav --split-segments parts",
        "classify talk.wav",
        "classify talk.wav -o old",
        "classify . -j 2 -o old",
    ],
)
def test_a_full_disk_is_one_error_and_spoils_nothing(here, monkeypatch, arguments, unbuffered):
    monkeypatch.setenv("PYTHONUNBUFFERED", unbuffered)
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    Path("old").write_text("earlier")
    with Path("stdout").open("wb") as stdout:
        result = run_process(
            *arguments.split(),
            stdout=stdout,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100)),
        )
    assert result.returncode == 1
    [error] = result.stderr.decode().splitlines()
    assert "cannot write" in error
    assert "File too large" in error
    assert Path("old").read_text() == "earlier"
    assert tree(here) == ["old", "short.wav", "stdout", "talk.wav"]


def test_a_redirected_output_is_appended_to():
    expected = run_process("features", "talk.wav", check=True).stdout
    Path("table").write_bytes(b"earlier")
    with Path("table").open("ab") as file:
        run_process("features", "talk.wav", stdout=file, check=True)
    assert Path("table").read_bytes() == b"earlier" + expected


def test_a_pipe_among_files_and_a_redirected_input():
    audio = Path("talk.wav").read_bytes()
    result = run_process("segment", "short.wav", "-", "-j2", "-fcsv", input=audio, check=True)
    assert {row["file"] for row in rows(result.stdout.decode())} == {"short.wav", "stdin"}

    Path("talk").write_bytes(audio)
    with Path("talk").open("rb") as file:
        assert b"overwrite" in run_process("segment", "-", "-o", "talk", stdin=file).stderr
    assert Path("talk").read_bytes() == audio


def test_the_progress_bar_shows_only_on_a_terminal():
    plain = run_process("segment", ".", check=True)
    assert plain.stderr == b""
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    assert run_process("segment", ".", stderr=terminal, check=True).stdout == plain.stdout
    assert b"0/2" in os.read(screen, 4096)
    assert b"no audio is piped" in run_process("segment", "-", stdin=terminal).stderr
    os.close(screen)
    os.close(terminal)


def test_segmenting_imports_no_heavy_library():
    command = [sys.executable, "-X", "importtime", *SMVCLASS[1:], "segment", "talk.wav"]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.split()[-1] for line in log.splitlines()}
    assert "numpy" in imported
    assert not imported & {"scipy", "sklearn", "matplotlib", "torch", "tqdm", "multiprocessing"}
