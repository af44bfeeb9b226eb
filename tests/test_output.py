import os
import stat
import subprocess
import sys

import pytest

from smvclass.errors import OutputError
from smvclass.output import atomic_write


def write(path, data=b"new", inputs=()):
    with atomic_write(path, inputs) as file:
        file.write(data)


@pytest.fixture
def old(tmp_path):
    path = tmp_path / "old"
    path.write_bytes(b"old")
    return path


def test_a_new_file_has_ordinary_permissions(tmp_path, old):
    write(tmp_path / "new")
    assert (tmp_path / "new").read_bytes() == b"new"
    assert (tmp_path / "new").stat().st_mode == old.stat().st_mode


def test_a_link_is_followed_and_permissions_are_kept(tmp_path, old):
    old.chmod(0o640)
    (tmp_path / "link").symlink_to(old)
    write(tmp_path / "link")
    assert (tmp_path / "link").is_symlink() and old.read_bytes() == b"new"
    assert stat.S_IMODE(old.stat().st_mode) == 0o640


@pytest.mark.parametrize("name", ["old", "new"])
def test_an_interruption_leaves_no_trace(tmp_path, old, name):
    with pytest.raises(KeyboardInterrupt), atomic_write(tmp_path / name) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert list(tmp_path.iterdir()) == [old] and old.read_bytes() == b"old"


def test_an_input_is_never_overwritten(tmp_path, old):
    (tmp_path / "soft").symlink_to(old)
    (tmp_path / "hard").hardlink_to(old)
    for name in ("old", "soft", "hard"):
        for target, source in ((tmp_path / name, old), (old, tmp_path / name)):
            with pytest.raises(OutputError, match="overwrite the input"):
                write(target, inputs=["absent.wav", source])
    assert old.read_bytes() == b"old"


def test_unwritable_targets_name_the_cause(tmp_path, old):
    old.chmod(0o444)
    for path, cause in ((old, "read-only"), (tmp_path, "directory"), (old / "x", "directory")):
        with pytest.raises(OutputError, match=cause):
            write(path)
    with pytest.raises(OutputError, match=r"absent/x: No such file"):
        write(tmp_path / "absent" / "x")


def test_a_pipe_is_written_directly(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with os.fdopen(os.open(tmp_path / "pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write(tmp_path / "pipe")
        assert reader.read() == b"new"


def test_standard_output_keeps_appending(old):
    script = (
        "from smvclass.output import atomic_write\n"
        "with atomic_write('/dev/stdout') as file: file.write(b'new')"
    )
    with old.open("ab") as log:
        subprocess.run([sys.executable, "-c", script], stdout=log, check=True)
    assert old.read_bytes() == b"oldnew"


def test_a_file_too_large_to_stay_cached_is_whole(tmp_path):
    parts = [os.urandom(7_000_001) for _ in range(6)]
    with atomic_write(tmp_path / "large") as file:
        file.writelines(parts)
    assert (tmp_path / "large").read_bytes() == b"".join(parts)
