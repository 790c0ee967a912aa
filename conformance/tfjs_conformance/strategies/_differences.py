"""When the rows of docs/differences.md that concern several families apply."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from .._values import TensorData
from ._draw import Draw

INEXACT_INT32 = "int32 arithmetic is exact and wraps"


def exceeds_float32(x: TensorData) -> bool:
    """Whether `x` holds an integer that float32 cannot."""
    return x.dtype == "int32" and bool(
        (x.array.astype(np.float32).astype(np.int64) != x.array).any()
    )


def note_rounded_integers(d: Draw, tensors: Iterable[TensorData]) -> None:
    """For integers that become floats: tfjs's cast changes the dtype but keeps every digit."""
    d.differs("an int32 that becomes a float32 is rounded", any(map(exceeds_float32, tensors)))


def note_raw_bytes(d: Draw, tensors: Iterable[TensorData]) -> None:
    """For ops in which tfjs decodes strings in order to move them."""
    texts = (raw for x in tensors if x.dtype == "string" for raw in x.values)
    changed = any(raw.decode(errors="replace").encode() != raw for raw in texts)
    d.differs("bytes that are not UTF-8 are moved unchanged", changed)
