"""A vector set as the C data of the self-test."""

from __future__ import annotations

import numpy as np

from ..vectors import VectorSet, ctext
from ..vectors.checksums import checksums
from ..vectors.layout import OUTPUT

FRAMES = 75  # 24 kB of samples, so that the test fits beside the core in 64 kB of flash


def definitions(vectors: VectorSet) -> dict[str, str]:
    """What the template selftest_vectors.h leaves open."""
    data = {
        "input": vectors.pcm.astype("<i2").tobytes(),
        "checksums": checksums(vectors),
        "output": vectors.expected[OUTPUT].tobytes(),
    }
    arrays = [
        ctext.array(f"static const uint8_t selftest_{name}", np.frombuffer(values, np.uint8))
        for name, values in data.items()
    ]
    lookaheads_ms = [event.value or 0 for event in vectors.events if event.name == "lookahead_ms"]
    return {
        "LOOKAHEAD_MS": str(max(lookaheads_ms, default=0)),
        "CONTROL": "\n".join(f'    "{event}\\n"' for event in vectors.events),
        "SELFTEST_ARRAYS": "\n".join(arrays).rstrip(),
    }
