"""Writes values as C source."""

from __future__ import annotations

import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

_PLAIN = frozenset(range(0x20, 0x7F)) - frozenset(b'"\\?')  # "?" could start a trigraph


def numbers(values: ArrayLike, indent: str = "    ") -> str:
    """The values of an initialiser, in lines of at most 100 columns."""
    text = ", ".join(map(str, np.ravel(values).tolist())) + ","
    text = text.replace(str(-(2**31)), "INT32_MIN")  # C has no negative literals
    lines = re.findall(rf"\S.{{0,{97 - len(indent)}}},", text)
    return indent + f"\n{indent}".join(lines)


def array(declaration: str, values: ArrayLike) -> str:
    """Defines a flat array, given `static const int16_t name` for example."""
    return f"{declaration}[{np.size(values)}] = {{\n{numbers(values)}\n}};\n"


def rows(declaration: str, values: NDArray[Any]) -> str:
    """Defines an array of rows, given `static const int16_t name[FRAMES]` for example. A row of one
    value is a scalar."""
    if values.shape[1] == 1:
        return f"{declaration} = {{\n{numbers(values)}\n}};\n"
    body = "".join(f"    {{{numbers(row, ' ' * 5).strip(' ,')}}},\n" for row in values)
    return f"{declaration}[{values.shape[1]}] = {{\n{body}}};\n"


def string(text: str) -> str:
    """A string literal of the text's UTF-8, whatever it holds."""
    data = text.encode(errors="replace")
    return '"' + "".join(chr(b) if b in _PLAIN else f"\\{b:03o}" for b in data) + '"'
