"""Finding and counting values."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError, TfjsTypeError
from .._core.shapes import around, with_axis
from .._core.tensor import Tensor
from .._core.types import TensorLike
from .._specs.movement import Gather, Transpose
from .._specs.searching import ArgWhere, Bincount, SearchSorted, Unique
from .ranking import ValuesAndIndices

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = [
    "unique",
    "setdiff1d",
    "argwhere",
    "boolean_mask",
    "bincount",
    "dense_bincount",
    "search_sorted",
    "lower_bound",
    "upper_bound",
]


def unique(tf: Ops, x: TensorLike, axis: int = 0) -> ValuesAndIndices:
    """The distinct slices along `axis`, in order of appearance, and each slice's index in them.

    >>> values, indices = tf.unique([4, 2, 4, 7])
    >>> values.data(), indices.data()
    ([4.0, 2.0, 7.0], [0, 1, 0, 2])
    """
    x = tf.convert(x, "x", allowed=dtypes.SLICEABLE)
    if not x.rank:
        raise TfjsError("x must not be a scalar")
    axis = arguments.axis_or_first(axis, x.rank)
    outer, size, inner = around(x.shape, axis)
    rows = x
    if axis:
        spec = Transpose((size, outer, inner), x.dtype, (1, 0, 2))
        rows = tf.run(spec, tf.reshape(x, (outer, size, inner)))
    if x.dtype == "string" and size and (width := outer * inner) > 1:
        # tfjs compares the bytes of a slice in one run, so ["ab", "c"] is ["a", "bc"].
        texts = [",".join(map(str, raw)) for raw in rows._values()]
        rows = tf.tensor([",".join(texts[i * width : (i + 1) * width]) for i in range(size)])
    ids, firsts, count = tf.run_many(Unique((size,), "int32"), rows)
    firsts = tf.slice(firsts, 0, count.item())
    shape = with_axis(x.shape, axis, firsts.size)
    values = tf.run(Gather(shape, x.dtype, 1, outer, size, firsts.size, inner), x, firsts)
    return ValuesAndIndices(tf.as_one_op("unique", values, x), ids)


def setdiff1d(tf: Ops, x: TensorLike, y: TensorLike) -> list[Tensor]:
    """The values of `x` that are not in `y`, and their indices.

    >>> [part.data() for part in tf.setdiff1d([1, 2, 3, 2], [3, 1])]
    [[2.0, 2.0], [1, 3]]
    """
    x = tf.convert(x, "x", allowed=dtypes.REAL, rank=1)
    y = tf.convert(y, "y", allowed=dtypes.REAL, rank=1)
    if x.dtype != y.dtype:
        raise TfjsTypeError(f"x and y must have the same dtype, got {x.dtype} and {y.dtype}")
    ids, firsts, _ = tf.run_many(Unique((y.size + x.size,), "int32"), tf.concat([y, x]))
    first_seen = tf.gather(firsts, tf.slice(ids, y.size))
    indices = _true_positions(tf, tf.greater_equal(first_seen, tf.scalar(y.size, "int32")))
    return [tf.gather(x, indices), indices]


def argwhere(tf: Ops, condition: TensorLike) -> Tensor:
    """The coordinates of the true values, one row each. This is tfjs's `whereAsync`.

    >>> tf.argwhere([[False, True], [True, False]]).array()
    [[0, 1], [1, 0]]
    """
    condition = tf.convert(condition, "condition", "bool")
    return tf.run(ArgWhere((tf.sum(condition).item(), condition.rank), "int32"), condition)


def _true_positions(tf: Ops, mask: Tensor) -> Tensor:
    return tf.reshape(argwhere(tf, tf.reshape(mask, [-1])), [-1])


def boolean_mask(tf: Ops, tensor: TensorLike, mask: TensorLike, axis: int | None = None) -> Tensor:
    """The slices of `tensor` where `mask` is true. The mask covers the axes from `axis` on.

    >>> tf.boolean_mask([[1, 2], [3, 4], [5, 6]], [True, False, True]).array()
    [[1.0, 2.0], [5.0, 6.0]]
    """
    tensor = tf.convert(tensor, "tensor", allowed=dtypes.REAL)
    mask = tf.convert(mask, "mask", "bool")
    start = 0 if axis is None else arguments.integer(axis, "axis", 0)
    end = start + mask.rank
    if not mask.rank:
        raise TfjsError("mask must not be a scalar")
    if tensor.shape[start:end] != mask.shape:
        raise TfjsError(
            f"a mask of shape {list(mask.shape)} does not match shape {list(tensor.shape)} "
            f"from axis {start}"
        )
    merged = tf.reshape(tensor, (*tensor.shape[:start], mask.size, *tensor.shape[end:]))
    return tf.gather(merged, _true_positions(tf, mask), start)


def _binned(tf: Ops, x: TensorLike, weights: TensorLike, size: int) -> tuple[Tensor, Tensor, int]:
    # tfjs reads plain numbers as float32 even here, and then refuses them.
    x = tf.convert(x, "x", allowed=["int32"])
    weights = tf.convert(weights, "weights", allowed=dtypes.REAL)
    if weights.size not in (0, x.size):
        raise TfjsError(f"weights must have {x.size} values or none, got {weights.size}")
    return x, weights, arguments.integer(size, "size", 0)


def bincount(tf: Ops, x: TensorLike, weights: TensorLike, size: int) -> Tensor:
    """For each number below `size`, the sum of its weights in the int32 tensor `x`.

    With empty `weights`, each counts 1. The result has the dtype of `weights`.

    >>> tf.bincount(tf.tensor([1, 1, 2, 9], dtype="int32"), [], 3)
    Tensor([0, 2, 1], dtype=float32)
    """
    x, weights, size = _binned(tf, x, weights, size)
    return tf.run(Bincount((size,), weights.dtype, False), x, weights)


def dense_bincount(
    tf: Ops, x: TensorLike, weights: TensorLike, size: int, binary_output: bool = False
) -> Tensor:
    """`bincount` of a vector, or of each row of a matrix.

    `binary_output` gives 1 for a number that appears at all. As in tfjs, a vector ignores it.

    >>> tf.dense_bincount(tf.tensor([[1, 1], [0, 2]], dtype="int32"), [], 3).array()
    [[0.0, 2.0, 0.0], [1.0, 0.0, 1.0]]
    """
    x, weights, size = _binned(tf, x, weights, size)
    if x.rank not in (1, 2):
        raise TfjsError(f"x must have rank 1 or 2, got shape {list(x.shape)}")
    binary = arguments.flag(binary_output, "binary_output") and x.rank == 2
    if x.rank == 2 and weights.size and weights.shape != x.shape and not binary:
        raise TfjsError(f"weights must have shape {list(x.shape)}, got {list(weights.shape)}")
    return tf.run(Bincount((*x.shape[:-1], size), weights.dtype, binary), x, weights)


def search_sorted(
    tf: Ops, sorted_sequence: TensorLike, values: TensorLike, side: str | None = "left"
) -> Tensor:
    """Where each value would go in its row of `sorted_sequence`, on this `side` of equal ones.

    As in tfjs, the result is always a matrix, and a `side` of None means "right".

    >>> tf.search_sorted([1, 3, 3, 5], [3, 6], "right")
    Tensor([[3, 4]], dtype=int32)
    """
    sequence = tf.convert(sorted_sequence, "sorted_sequence", allowed=dtypes.REAL)
    values = tf.convert(values, "values", allowed=dtypes.REAL)
    right = arguments.choice(side, "side", ("left", "right", None)) != "left"
    if not all(x.rank and x.shape[-1] for x in (sequence, values)):
        raise TfjsError("sorted_sequence and values must each have a last axis that is not empty")
    rows = prod(values.shape[:-1])
    if prod(sequence.shape[:-1]) != rows:
        raise TfjsError(
            "sorted_sequence and values must have as many rows, "
            f"got shapes {list(sequence.shape)} and {list(values.shape)}"
        )
    if sequence.dtype != values.dtype:
        dtype = dtypes.upcast(sequence.dtype, values.dtype)
        sequence, values = tf.cast(sequence, dtype), tf.cast(values, dtype)
    return tf.run(SearchSorted((rows, values.shape[-1]), "int32", right), sequence, values)


def lower_bound(tf: Ops, sorted_sequence: TensorLike, values: TensorLike) -> Tensor:
    """`search_sorted` on the left side.

    >>> tf.lower_bound([1, 3, 3, 5], [3])
    Tensor([[1]], dtype=int32)
    """
    return search_sorted(tf, sorted_sequence, values, "left")


def upper_bound(tf: Ops, sorted_sequence: TensorLike, values: TensorLike) -> Tensor:
    """`search_sorted` on the right side.

    >>> tf.upper_bound([1, 3, 3, 5], [3])
    Tensor([[3]], dtype=int32)
    """
    return search_sorted(tf, sorted_sequence, values, "right")
