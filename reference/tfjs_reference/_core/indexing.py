"""`tensor[key]`, with NumPy's meaning."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from . import arguments
from .errors import TfjsError, TfjsIndexError, TfjsTypeError
from .limits import MAX_DIMENSION

if TYPE_CHECKING:
    from .._ops.namespace import Ops
    from .tensor import Tensor


def select(tf: Ops, x: Tensor, key: Any) -> Tensor:
    """Index by integers, slices, None and an ellipsis, or by one list of rows or mask."""
    try:
        return _select(tf, x, key)
    except TfjsError as error:
        error.op = "indexing"
        raise


def _slice_part(value: Any, default: int) -> int:
    """Python's slices may reach any distance past the end."""
    if isinstance(value, int):
        return max(-MAX_DIMENSION - 1, min(value, MAX_DIMENSION))
    return default if value is None else arguments.integer(value, "each part of a slice")


def _select(tf: Ops, x: Tensor, key: Any) -> Tensor:
    if x.dtype == "complex64":
        return tf.complex(select(tf, tf.real(x), key), select(tf, tf.imag(x), key))
    if not isinstance(key, tuple) and arguments.is_list(key):
        return _select_rows(tf, x, key)
    parts = key if isinstance(key, tuple) else (key,)
    consumed = sum(part is not None and part is not ... for part in parts)
    if consumed > x.rank:
        raise TfjsIndexError(f"{consumed} indices for a tensor of rank {x.rank}")
    # strided_slice's masks, in its order: begin, end, ellipsis, new axis, shrink.
    masks = [0] * 5
    begin, end, strides = [0] * len(parts), [0] * len(parts), [1] * len(parts)
    for i, part in enumerate(parts):
        if isinstance(part, slice):
            masks[0] |= (part.start is None) << i
            masks[1] |= (part.stop is None) << i
            begin[i], end[i] = _slice_part(part.start, 0), _slice_part(part.stop, 0)
            strides[i] = _slice_part(part.step, 1)
        elif part is ... or part is None:
            masks[2 if part is ... else 3] |= 1 << i
        elif isinstance(part, bool) or arguments.is_list(part) or not hasattr(part, "__index__"):
            raise TfjsTypeError(
                f"{arguments.shown(part)} is not an integer, a slice, None or ...; "
                "use gather() for lists of indices on inner axes"
            )
        else:
            masks[4] |= 1 << i
            begin[i] = part
    return tf.strided_slice(x, begin, end, strides, *masks)


def _select_rows(tf: Ops, x: Tensor, key: Any) -> Tensor:
    rows = tf.convert(key, "the index")
    if rows.dtype == "bool":
        return tf.boolean_mask(x, rows)
    if isinstance(key, list):
        arguments.integers(rows.data(), "the index")
    rows = tf.convert(key, "the index", "int32")
    count = tf.scalar(len(x), "int32")
    from_end = tf.logical_and(tf.less(rows, 0), tf.greater_equal(rows, tf.neg(count)))
    return tf.gather(x, tf.where(from_end, tf.add(rows, count), rows))
