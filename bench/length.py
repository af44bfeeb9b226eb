"""Prints the peak memory and CPU time of `smvclass segment` on one hour and on ten.

    python -m bench.length [wav] [flac] [mp3] [m4a]

It needs 1.2 GB of temporary disk space.
"""

from __future__ import annotations

import subprocess
import sys
import tempfile
from pathlib import Path

from . import recordings

# Run from a small process, since a child's peak starts from its parent's size.
_MEASURE = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True)
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print(used.ru_maxrss * (1 if sys.platform == "darwin" else 1024), used.ru_utime + used.ru_stime)
"""


def measure(kind: str, hours: float) -> tuple[float, float]:
    """Megabytes and seconds."""
    with tempfile.TemporaryDirectory() as folder:
        path = recordings.write(Path(folder, f"long.{kind}"), hours * 3600)
        command = [sys.executable, "-c", _MEASURE, sys.executable, "-m", "smvclass", "segment"]
        peak, seconds = map(float, subprocess.check_output([*command, path]).split())
    return peak / 1e6, seconds


def main(kinds: list[str]) -> None:
    print("| File | Peak, 1 h | Peak, 10 h | Growth | CPU, 1 h | CPU, 10 h | Ratio |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    for kind in kinds:
        (peak, seconds), (long_peak, long_seconds) = measure(kind, 1), measure(kind, 10)
        _, rate, layout = recordings.KINDS[kind]
        print(
            f"| {kind.upper()}, {rate / 1000:g} kHz {layout} | {peak:.0f} MB | {long_peak:.0f} MB "
            f"| {long_peak - peak:.0f} MB | {seconds:.1f} s | {long_seconds:.1f} s "
            f"| {long_seconds / seconds:.1f}x |",
            flush=True,
        )


if __name__ == "__main__":
    main(sys.argv[1:] or list(recordings.KINDS))
