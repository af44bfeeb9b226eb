"""Writes a model and the core as a folder of C that stands alone."""

from __future__ import annotations

import os
import re
from pathlib import Path

from ..model import Model, ModelSource
from ..vectors.folder import write_folder
from .model_source import definitions

__all__ = ["export"]

_CORE = Path(__file__).parents[1] / "csrc"
_TEMPLATES = Path(__file__).parents[1] / "data/export"


def _texts(folder: Path, pattern: str) -> dict[str, str]:
    paths = (path for path in folder.glob(pattern) if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def _core(stages: str) -> dict[str, str]:
    """The core's files, changed so that they compile to just these stages with no flags."""
    files = {
        name: text.replace('#include "smvclass.h"', '#include "../include/smvclass.h"')
        for name, text in _texts(_CORE, "src/*.[ch]").items()
    }
    default = r"(?<=#define SMV_BUILT_STAGES )\w+"
    files["src/config.h"] = re.sub(default, stages, files["src/config.h"])
    return files | _texts(_CORE, "include/*.h")


def export(model: ModelSource, folder: str | os.PathLike[str]) -> None:
    """Writes the core, the model as const data, an example, a self-test and build files.

    An earlier export in `folder` is updated. No other file there is replaced or removed.
    """
    model = Model.load(model)
    values = definitions(model)
    texts = _core(values["STAGES"]) | {
        name: re.sub(r"@([A-Z_]+)@", lambda match: values[match[1]], text)
        for name, text in _texts(_TEMPLATES, "**/*").items()
    }
    write_folder(Path(folder), {name: text.encode() for name, text in texts.items()})
