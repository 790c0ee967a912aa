"""Norms and statistics."""

from __future__ import annotations

from math import inf
from typing import TYPE_CHECKING, NamedTuple

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.tensor import Tensor
from .._core.types import Axes, TensorLike
from .reduction import reduced_shape

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = ["norm", "euclidean_norm", "moments", "Moments", "moving_average"]


class Moments(NamedTuple):
    """What `moments` returns."""

    mean: Tensor
    variance: Tensor


def _vector_norm(tf: Ops, x: Tensor, ord: float | str, axis: Axes) -> Tensor:
    ord = arguments.choice(ord, "ord of a vector", ("euclidean", 1, 2, inf, -inf))
    if ord in ("euclidean", 2):
        return tf.sqrt(tf.sum(tf.square(tf.abs(x) if x.dtype == "complex64" else x), axis))
    return (tf.sum if ord == 1 else tf.max if ord == inf else tf.min)(tf.abs(x), axis)


def _matrix_norm(tf: Ops, x: Tensor, ord: float | str, axis: Axes) -> Tensor:
    rows, columns = arguments.integers(axis, "axis", length=2)
    ord = arguments.choice(ord, "ord of a matrix", ("euclidean", "fro", 1, inf, -inf))
    if isinstance(ord, str):
        return tf.sqrt(tf.sum(tf.square(x), axis))
    if ord == 1:
        return tf.max(tf.sum(tf.abs(x), rows), columns - 1)
    return (tf.max if ord == inf else tf.min)(tf.sum(tf.abs(x), columns), rows)


def norm(
    tf: Ops,
    x: TensorLike,
    ord: float | str = "euclidean",
    axis: Axes = None,
    keep_dims: bool = False,
) -> Tensor:
    """The norm of all values, of the vectors along one axis, or of the matrices along two.

    `ord` is `"euclidean"`, 1, inf or -inf; also 2 for vectors, and `"fro"` for matrices. Give a
    matrix's axes as rising, non-negative numbers: tfjs takes the second reduction of orders 1 and
    ±inf along another axis otherwise, and so does this.

    >>> tf.norm([[3, 4], [6, 8]], axis=1)
    Tensor([5, 10], dtype=float32)
    """
    x = tf.convert(x, "x")
    axes = arguments.axes(axis, x.rank)
    if not x.rank:
        return tf.abs(x)
    is_vector = axis is None or len(axes) == 1 or x.rank == 1
    result = (_vector_norm if is_vector else _matrix_norm)(tf, x, ord, axis)
    if not arguments.flag(keep_dims, "keep_dims"):
        return result
    shape = list(result.shape)
    for reduced in axes:
        shape.insert(reduced, 1)
    return tf.reshape(result, shape)


def euclidean_norm(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """The square root of the sum of squares, over all values or along one or two axes.

    >>> tf.euclidean_norm([3, 4]).item()
    5.0
    """
    return norm(tf, x, "euclidean", axis, keep_dims)


def moments(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Moments:
    """The mean and the variance along the given axes, or all of them.

    >>> tf.moments([1, 2, 3, 6]).variance.item()
    3.5
    """
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    axes = arguments.axes(axis, x.rank)
    mean = tf.mean(x, axes, keep_dims)
    squares = tf.squared_difference(x, tf.reshape(mean, reduced_shape(x.shape, axes, True)))
    return Moments(mean, tf.mean(squares, axes, keep_dims))


def moving_average(
    tf: Ops,
    v: TensorLike,
    x: TensorLike,
    decay: TensorLike,
    step: TensorLike | None = None,
    zero_debias: bool = True,
) -> Tensor:
    """Move the average `v` by `1 - decay` of the way to `x`.

    With `zero_debias` the move is divided by `1 - decay ** step`, so that early averages do not
    lean towards the starting value.

    >>> tf.moving_average([0, 0], [4, 8], 0.75, zero_debias=False)
    Tensor([1, 2], dtype=float32)
    """
    v, x = tf.convert(v, "v"), tf.convert(x, "x")
    decay = tf.convert(decay, "decay", allowed=dtypes.REAL)
    if v._layout != x._layout:
        raise TfjsError(
            f"v is {v.dtype} of shape {list(v.shape)}, but x is {x.dtype} of shape {list(x.shape)}"
        )
    move = (x - v) * (1 - decay)
    if not arguments.flag(zero_debias, "zero_debias"):
        return v + move
    if step is None:
        raise TfjsError("step is needed unless zero_debias is false")
    return v + move / (1 - decay ** tf.convert(step, "step", allowed=dtypes.REAL))
