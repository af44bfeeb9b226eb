"""Tells cffi how to build the core. Its declarations are those of the headers."""

import re
import sys
from pathlib import Path

from cffi import FFI

HEADERS = [Path("csrc/include/smvclass.h"), Path("smvclass/csv_rows.h")]


def declarations(header: Path) -> str:
    """The header without the preprocessor lines that cffi cannot read."""
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", header.read_text(), flags=re.DOTALL)
    return re.sub(r"^#(?!define \w+ \d).*$", "", text, flags=re.MULTILINE)


builder = FFI()
builder.cdef("".join(map(declarations, HEADERS)))
builder.set_source(
    "smvclass._core",
    "".join(f'#include "{header.name}"\n' for header in HEADERS),
    sources=[*sorted(map(str, Path("csrc/src").glob("*.c"))), "smvclass/csv_rows.c"],
    depends=sorted(map(str, [*HEADERS, *Path("csrc/src").glob("*.h")])),
    include_dirs=[str(header.parent) for header in HEADERS],
    extra_compile_args=["/O2"]
    if sys.platform == "win32"
    else ["-O3", "-g0", "-fno-wrapv", "-fvisibility=hidden"],
)
