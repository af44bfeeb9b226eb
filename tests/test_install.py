"""The package works outside the checkout, from a wheel, an sdist and a git URL."""

import os
import shutil
import site
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path

import pytest

from .commands import run
from .support import DEMO

ROOT = Path(__file__).parents[1]
# Nothing is downloaded: the build and the install use this environment's packages.
OFFLINE = ["--no-deps", "--no-index", "--no-build-isolation", "--no-cache-dir", "--quiet"]
ENVIRONMENT = {
    name: value for name, value in os.environ.items() if not name.startswith(("PYTHONPATH", "GIT_"))
}


def call(*command, cwd):
    result = subprocess.run(command, cwd=cwd, env=ENVIRONMENT, capture_output=True, text=True)
    assert result.returncode == 0, result.stdout[-2000:] + result.stderr[-4000:]
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A new repository of the files that git tracks or would track, with nothing built."""
    if not (ROOT / ".git").exists() or not shutil.which("git"):
        pytest.skip("needs a git checkout")
    copy = tmp_path_factory.mktemp("repository")
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file() or (ROOT / name).is_symlink():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name, follow_symlinks=False)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    call("git", "init", cwd=copy)
    call("git", "add", ".", cwd=copy)
    call("git", *author, "commit", "--no-gpg-sign", "-m", "Copy", cwd=copy)
    return copy


@pytest.fixture(scope="module")
def sdist(repository, tmp_path_factory):
    folder = tmp_path_factory.mktemp("sdist")
    build = "import sys, setuptools.build_meta as backend; backend.build_sdist(sys.argv[1])"
    call(sys.executable, "-c", build, folder, cwd=repository)
    return next(folder.glob("*.tar.gz"))


@pytest.fixture
def wheel(sdist, tmp_path):
    call(sys.executable, "-m", "pip", "wheel", *OFFLINE, sdist, cwd=tmp_path)
    return next(tmp_path.glob("*.whl"))


@pytest.fixture
def git_url(repository):
    return f"git+{repository.as_uri()}"


def environment_with_our_dependencies(folder):
    """Plain paths run no .pth file, so an editable install of the checkout stays unseen."""
    venv.create(folder, symlinks=True)
    packages = Path(sysconfig.get_path("purelib", "venv", {"base": str(folder)}))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    return folder / "bin"


@pytest.mark.parametrize("origin", ["wheel", "sdist", "git_url"])
def test_an_installed_package_works(origin, request, tmp_path):
    programs = environment_with_our_dependencies(tmp_path / "environment")
    python, smvclass = programs / "python", programs / "smvclass"
    package = request.getfixturevalue(origin)
    call(python, "-m", "pip", "install", "--ignore-installed", *OFFLINE, package, cwd=tmp_path)
    core = call(python, "-c", "import smvclass._core as core; print(core.__file__)", cwd=tmp_path)
    assert Path(core).is_relative_to(tmp_path)

    assert call(smvclass, "demo", "--save", ".", cwd=tmp_path) == run("demo").stdout
    track = call(smvclass, "segment", "demo.flac", "-f", "audacity", cwd=tmp_path)
    assert track == run("segment", DEMO, "-f", "audacity").stdout

    def contents(folder):
        files = filter(Path.is_file, folder.rglob("*"))
        return {path.relative_to(folder): path.read_bytes() for path in files}

    call(smvclass, "export", "--out", "installed", cwd=tmp_path)
    run("export", "--out", tmp_path / "checkout")
    assert contents(tmp_path / "installed") == contents(tmp_path / "checkout")
