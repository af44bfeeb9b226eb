"""Runs each page's `sh` and `python` blocks in order, in a folder of its own."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import textwrap
from pathlib import Path

import pytest
import soundfile

from smvclass import Label
from smvclass.labels import read_labels

from .support import DEMO, demo_pcm

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^([ >]*)```(\S*).*\n((?:.*\n)*?)\1```$", re.MULTILINE)
CLIP_SECONDS = 4

# A page's Python blocks share their names. A command may fail only by SIGPIPE, as before `head`.
DRIVER = r"""
def _run_blocks():
    import json, subprocess, sys

    page, blocks = json.load(sys.stdin)
    strict = "set -Eo pipefail; trap '[ $? = 141 ] || exit 1' ERR; "
    for line, language, code in blocks:
        code = "\n" * line + code
        if language == "python":
            exec(compile(code, page, "exec"), globals())
        elif subprocess.run(["bash", "-c", strict + code, page]).returncode:
            sys.exit(f"{page}:{line}: this block failed")

_run_blocks()
"""

every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def blocks(page):
    text = page.read_text(encoding="utf-8")
    return [
        (text.count("\n", 0, fence.start(3)), fence[2], textwrap.dedent(fence[3]))
        for fence in FENCE.finditer(text)
    ]


def fill(folder):
    """talk.wav, talk.txt and a few clips in each of data/speech and data/music."""
    pcm, labels = demo_pcm(), DEMO.with_suffix(".txt")
    soundfile.write(folder / "talk.wav", pcm, 8000)
    shutil.copy(labels, folder / "talk.txt")
    for label in (Label.SPEECH, Label.MUSIC):
        spans = [span for span in read_labels(labels) if span.label == label]
        clips = 4 // len(spans)
        starts = [
            round(8000 * (start + (end - start - CLIP_SECONDS) * clip / (clips - 1)))
            for start, end, _ in spans
            for clip in range(clips)
        ]
        (class_folder := folder / "data" / str(label)).mkdir(parents=True)
        for index, start in enumerate(starts):
            soundfile.write(class_folder / f"{index}.wav", pcm[start:][: CLIP_SECONDS * 8000], 8000)


def run_page(page, folder):
    runnable = [block for block in blocks(page) if block[1] in ("sh", "python")]
    path = os.pathsep.join([sysconfig.get_path("scripts"), os.environ["PATH"]])
    return subprocess.run(
        [sys.executable, "-c", DRIVER],
        input=json.dumps([str(page), runnable]),
        cwd=folder,
        env=os.environ | {"PATH": path},
        capture_output=True,
        text=True,
        errors="replace",
        timeout=600,
    )


@every_page
def test_the_examples_run(page, tmp_path):
    unrun = {language for _, language, _ in blocks(page)} & {"bash", "shell", "py", "python3"}
    assert not unrun, "write sh or python, or console for commands that are not run"
    fill(tmp_path)
    result = run_page(page, tmp_path)
    assert result.returncode == 0, result.stdout[-1500:] + result.stderr[-4000:]


@every_page
def test_links_lead_to_files(page):
    prose = FENCE.sub("", page.read_text(encoding="utf-8"))
    targets = re.findall(r"\]\(([^):#]+)(?:#[^)]*)?\)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("language", "code", "passes"),
    [
        ("sh", "yes | head -1\ntest -f made", True),
        ("sh", "false\ntrue", False),
        ("sh", "false | cat", False),
        ("python", "assert name == 'made'", True),
        ("python", "assert name == 'other'", False),
    ],
)
def test_a_failing_example_is_caught(tmp_path, language, code, passes):
    page = tmp_path / "page.md"
    page.write_text(f"```python\nopen(name := 'made', 'w')\n```\n\n```{language}\n{code}\n```\n")
    assert (run_page(page, tmp_path).returncode == 0) == passes
