"""Writes a model and the core as a folder of C that stands alone."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..model import Model, ModelSource
from ..vectors import VectorSet
from ..vectors.folder import with_manifest, write_folder
from ..vectors.generate import generate
from . import model_source, selftest_source

__all__ = ["export"]

_CORE = Path(__file__).parents[1] / "csrc"
_TEMPLATES = Path(__file__).parents[1] / "data/export"


def _texts(folder: Path, pattern: str) -> dict[str, str]:
    paths = (path for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def _sources() -> dict[str, str]:
    """The core and the templates, changed so that each compiles with no flags."""
    texts = _texts(_CORE, "*/*.[ch]") | _texts(_TEMPLATES, "**/*")
    texts["src/config.h"] = '#include "built_for.h"\n\n' + texts["src/config.h"]
    for name, text in texts.items():
        if name.startswith(("src/", "test/")):
            texts[name] = text.replace('#include "smvclass.h"', '#include "../include/smvclass.h"')
    return texts


def export(model: ModelSource, folder: str | os.PathLike[str]) -> None:
    """Writes the core, the model as const data, an example, a self-test and build files.

    An earlier export in `folder` is updated. No other file there is replaced or removed.
    """
    model = Model.load(model)
    vectors = VectorSet.record(model, *generate(model, selftest_source.FRAMES))
    texts = _sources()
    library = sorted(name for name in texts if re.fullmatch(r"src/.*\.c", name))
    values = model_source.definitions(model) | selftest_source.definitions(vectors)
    values["SOURCES"] = "\n".join(f"    {name}" for name in library)
    files = {
        name: re.sub(r"@([A-Z_]+)@", lambda match: values[match[1]], text).encode()
        for name, text in texts.items()
    }
    files |= {f"test/vectors/{name}": data for name, data in with_manifest(vectors.files()).items()}
    write_folder(Path(folder), files)
