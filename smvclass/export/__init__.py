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


def _core() -> dict[str, str]:
    """The core's files, changed so that they compile for just this model with no flags."""
    files = {
        name: text.replace('#include "smvclass.h"', '#include "../include/smvclass.h"')
        for name, text in _texts(_CORE, "src/*.[ch]").items()
    }
    files["src/config.h"] = '#include "built_for.h"\n\n' + files["src/config.h"]
    return files | _texts(_CORE, "include/*.h")


def export(model: ModelSource, folder: str | os.PathLike[str]) -> None:
    """Writes the core, the model as const data, an example, a self-test and build files.

    An earlier export in `folder` is updated. No other file there is replaced or removed.
    """
    model = Model.load(model)
    vectors = VectorSet.record(model, *generate(model, selftest_source.FRAMES))
    core, templates = _core(), _texts(_TEMPLATES, "**/*")
    sources = sorted(name for name in core | templates if re.fullmatch(r"src/.*\.c", name))
    values = model_source.definitions(model) | selftest_source.definitions(vectors)
    values["SOURCES"] = "\n".join(f"    {name}" for name in sources)
    texts = core | {
        name: re.sub(r"@([A-Z_]+)@", lambda match: values[match[1]], text)
        for name, text in templates.items()
    }
    files = {name: text.encode() for name, text in texts.items()}
    files |= {f"test/vectors/{name}": data for name, data in with_manifest(vectors.files()).items()}
    write_folder(Path(folder), files)
