"""Tells cffi how to build the core. Its declarations are those of the public header."""

import re
import sys
from pathlib import Path

from cffi import FFI

HEADER = Path("csrc/include/smvclass.h")


def declarations() -> str:
    """The header without the preprocessor lines that cffi cannot read."""
    text = re.sub(r"#ifdef __cplusplus.*?#endif", "", HEADER.read_text(), flags=re.DOTALL)
    return re.sub(r"^#(?!define \w+ \d).*$", "", text, flags=re.MULTILINE)


builder = FFI()
builder.cdef(declarations())
builder.set_source(
    "smvclass._core",
    '#include "smvclass.h"',
    sources=sorted(str(path) for path in Path("csrc/src").glob("*.c")),
    depends=sorted(str(path) for path in Path("csrc").glob("*/*.h")),
    include_dirs=["csrc/include"],
    extra_compile_args=["/O2"]
    if sys.platform == "win32"
    else ["-O3", "-g0", "-fno-wrapv", "-fvisibility=hidden"],
)
