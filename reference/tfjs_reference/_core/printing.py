"""Tensors as text."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, Any

from . import dtypes
from .errors import TraceError
from .shapes import strides_of

if TYPE_CHECKING:
    from .tensor import Tensor

_WHOLE_UP_TO = 200
_EDGE_ITEMS = 3
_MOST_SHOWN = (2 * _EDGE_ITEMS) ** 4


def _value_text(value: Any) -> str:
    if isinstance(value, complex):
        return f"{value.real:.7g}{value.imag:+.7g}j"
    return f"{value:.7g}" if isinstance(value, float) else repr(value)


def _shown(shape: Sequence[int], axis: int) -> Sequence[int | None]:
    """The places that are shown along an axis of a large tensor. None is a gap."""
    places = range(shape[axis])
    if len(places) > 1 and prod(min(n, 2 * _EDGE_ITEMS) for n in shape[axis:]) > _MOST_SHOWN:
        return [0, None]
    if len(places) > 2 * _EDGE_ITEMS:
        return [*places[:_EDGE_ITEMS], None, *places[-_EDGE_ITEMS:]]
    return places


def describe(tensor: Tensor, verbose: bool) -> str:
    """Nested rows, showing only the ends of each long axis of a large tensor."""
    opening = f"{type(tensor).__name__}("
    try:
        values: Any = tensor._values() if tensor.dtype == "string" else tensor._view()
    except TraceError:
        return f"{opening}<traced>, shape={tensor.shape}, dtype={tensor.dtype})"
    shortened = tensor.size > _WHOLE_UP_TO
    strides = strides_of(tensor.shape)
    width = dtypes.ITEM_BYTES.get(tensor.dtype, 1)

    def text(axis: int, start: int) -> str:
        if axis == tensor.rank:
            item = values[start * width : (start + 1) * width]
            stored = item if tensor.dtype == "string" else dtypes.decode(item, tensor.dtype)
            return _value_text(tensor._python_values(stored)[0])
        shown = _shown(tensor.shape, axis) if shortened else range(tensor.shape[axis])
        gap = ", " if axis == tensor.rank - 1 else ",\n" + " " * (len(opening) + axis + 1)
        rows = ("..." if i is None else text(axis + 1, start + i * strides[axis]) for i in shown)
        return f"[{gap.join(rows)}]"

    body = text(0, 0) if tensor.size else "[]"
    shape = f"shape={tensor.shape}, " if verbose or shortened or not tensor.size else ""
    return f"{opening}{body}, {shape}dtype={tensor.dtype})"
