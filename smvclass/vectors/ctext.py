"""Writes values as C source."""

from __future__ import annotations

import textwrap

import numpy as np
from numpy.typing import ArrayLike

_PLAIN = frozenset(range(0x20, 0x7F)) - frozenset(b'"\\?')  # "?" could start a trigraph


def numbers(values: ArrayLike, indent: str = "    ") -> str:
    """The values of an initialiser, in lines of at most 100 columns."""
    text = ", ".join(map(str, np.ravel(values).tolist())) + ","
    text = text.replace(str(-(2**31)), "INT32_MIN")  # C has no negative literals
    return "\n".join(
        textwrap.wrap(
            text, 100, initial_indent=indent, subsequent_indent=indent, break_on_hyphens=False
        )
    )


def array(declaration: str, values: ArrayLike) -> str:
    """Defines a flat array, given `static const int16_t name` for example."""
    return f"{declaration}[{np.size(values)}] = {{\n{numbers(values)}\n}};\n"


def string(text: str) -> str:
    """A string literal of the text's UTF-8, whatever it holds."""
    data = text.encode(errors="replace")
    return '"' + "".join(chr(b) if b in _PLAIN else f"\\{b:03o}" for b in data) + '"'
