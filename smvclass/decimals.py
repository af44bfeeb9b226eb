"""Fixed-point numbers as decimal text, whole arrays at a time.

A number's text is a row of bytes that ends with a comma, padded with zero bytes that the caller
deletes once the rows are laid side by side.
"""

from __future__ import annotations

import math
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

Text = NDArray[np.uint8]


def decimal_text(units: NDArray[Any], places: int) -> Text:
    """The text of each `units / 10**places`, along a new last axis."""
    rest = np.abs(units.astype(np.int64))
    largest = int(rest.max(initial=0))
    rest = rest.astype(np.min_scalar_type(largest))  # narrow division is faster
    columns = [np.full(units.shape, ord(","), np.uint8)]
    for place in range(max(len(str(largest)), places + 1)):
        if place == places > 0:
            columns.append(np.full(units.shape, ord("."), np.uint8))
        higher = rest // 10
        digit = (rest - higher * 10).astype(np.uint8) + np.uint8(ord("0"))
        columns.append(digit * (rest > 0) if place > places else digit)
        rest = higher
    columns.append((units < 0) * np.uint8(ord("-")))
    return np.stack(columns[::-1], axis=-1)


def fixed_text(values: NDArray[Any], fraction_bits: int) -> Text:
    """The text of each `values / 2**fraction_bits`, with the places that give the integer back."""
    if values.dtype == np.int16:
        return _int16_table(fraction_bits).take(values.view(np.uint16), axis=0, mode="wrap")
    places = math.ceil(fraction_bits * math.log10(2))
    scaled = values.astype(np.int64) * 10**places
    return decimal_text((scaled + (1 << fraction_bits >> 1)) >> fraction_bits, places)


@cache
def _int16_table(fraction_bits: int) -> Text:
    values = np.arange(1 << 16, dtype=np.uint16).view(np.int16)
    return fixed_text(values.astype(np.int32), fraction_bits)
