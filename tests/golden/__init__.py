"""The committed vector sets. `python -m tests.golden` writes them again."""

from pathlib import Path

from smvclass import Label, Model
from smvclass.model import BUNDLED
from smvclass.vectors import VectorSet
from smvclass.vectors.generate import generate

from .corners import CORNERS

FOLDER = Path(__file__).parent
NAMES = (*BUNDLED, *CORNERS)

# Each model's labels need about this long to reach all three classes.
BUNDLED_FRAMES = {"default": 220, "svm": 200, "esvm": 200, "mmcd": 120, "threshold": 300}


def record(name):
    """A set as today's core and models give it."""
    if name in CORNERS:
        return VectorSet.record(*CORNERS[name]())
    model = Model.load(name)
    first_seed = 100 * BUNDLED.index(name)
    for seed in range(first_seed, first_seed + 100):
        vectors = VectorSet.record(model, *generate(model, BUNDLED_FRAMES[name], seed))
        if len(set(vectors.expected["output"]["output_label"].ravel())) == len(Label):
            return vectors
    raise ValueError(f"no seed makes {name} give all three labels: give it more frames")
