"""Runs the command line in this process or as its own, on files made from the demo recording."""

import csv
import io
import subprocess
import sys

import pytest
import soundfile
from click.testing import CliRunner

from smvclass.cli import main

from .support import demo_pcm

SMVCLASS = [sys.executable, "-m", "smvclass"]


def run(*arguments, status=0, input=None):
    result = CliRunner().invoke(main, list(map(str, arguments)), input, catch_exceptions=False)
    assert result.exit_code == status, result.stderr
    return result


def run_process(*arguments, **settings):
    settings = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 60} | settings
    return subprocess.run([*SMVCLASS, *arguments], **settings)


def rows(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


def tree(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


@pytest.fixture(name="here")
def here_fixture(tmp_path, monkeypatch):
    """The current folder, which holds talk.wav and short.wav."""
    monkeypatch.chdir(tmp_path)
    soundfile.write("talk.wav", demo_pcm(), 8000)
    soundfile.write("short.wav", demo_pcm()[:16001], 8000)
    return tmp_path
