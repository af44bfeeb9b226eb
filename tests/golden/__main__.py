from smvclass.vectors.folder import write_folder
from smvclass.vectors.layout import c_field_table

from ..toolchains import HARNESS
from . import FOLDER, NAMES, record
from .refusals import refused_files

(HARNESS / "fields.h").write_text(c_field_table())
for name in NAMES:
    record(name).write(FOLDER / name)
write_folder(FOLDER / "refused", refused_files())
