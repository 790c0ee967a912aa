"""Reductions and running totals."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING, Literal

from .._core import arguments, dtypes
from .._core.shapes import Layout, with_axis
from .._core.tensor import Tensor
from .._core.types import Axes, DType, Ints, Shape, TensorLike
from .._specs.reduction import ArgReduce, Cumulative, Reduce, ReduceRule

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = [
    "sum",
    "mean",
    "prod",
    "max",
    "min",
    "all",
    "any",
    "log_sum_exp",
    "arg_max",
    "arg_min",
    "cumsum",
    "cumprod",
]


def reduced_shape(shape: Shape, axes: Ints, keep_dims: bool) -> Shape:
    """The shape that is left once `axes` are reduced."""
    return tuple(1 if i in axes else n for i, n in enumerate(shape) if keep_dims or i not in axes)


def _reduce(tf: Ops, rule: ReduceRule, x: Tensor, axis: Axes, keep_dims: bool) -> Tensor:
    axes = arguments.axes(axis, x.rank)
    return tf.run(_reduction(rule, x._layout, axes, arguments.flag(keep_dims, "keep_dims")), x)


@functools.lru_cache(maxsize=256)
def _reduction(rule: ReduceRule, x: Layout, axes: Shape, keep_dims: bool) -> Reduce:
    return Reduce(reduced_shape(x.shape, axes, keep_dims), x.dtype, rule, axes)


def _real(tf: Ops, x: TensorLike, at_least: DType = "bool") -> Tensor:
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    if x._layout[1] == "float32":
        return x
    dtype = dtypes.upcast(x.dtype, at_least)
    return x if dtype == x.dtype else x.cast(dtype)


def sum(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """The sum along the given axes, or all of them.

    >>> tf.sum([[1, 2], [3, 4]], 1)
    Tensor([3, 7], dtype=float32)
    """
    return _reduce(tf, "sum", _real(tf, x, "int32"), axis, keep_dims)


def mean(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """The mean, as float32, along the given axes, or all of them.

    >>> tf.mean([[1, 2], [3, 4]], 1)
    Tensor([1.5, 3.5], dtype=float32)
    """
    return _reduce(tf, "mean", _real(tf, x, "float32"), axis, keep_dims)


def prod(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """The product along the given axes, or all of them.

    >>> tf.prod([[1, 2], [3, 4]], 1)
    Tensor([2, 12], dtype=float32)
    """
    return _reduce(tf, "prod", _real(tf, x, "int32"), axis, keep_dims)


def max(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """The largest value along the given axes, or all of them.

    >>> tf.max([[1, 2], [3, 4]], 1)
    Tensor([2, 4], dtype=float32)
    """
    return _reduce(tf, "max", _real(tf, x), axis, keep_dims)


def min(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """The smallest value along the given axes, or all of them.

    >>> tf.min([[1, 2], [3, 4]], 1)
    Tensor([1, 3], dtype=float32)
    """
    return _reduce(tf, "min", _real(tf, x), axis, keep_dims)


def all(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """Whether every value is true along the given axes, or all of them.

    >>> tf.all([[True, False], [True, True]], 1)
    Tensor([False, True], dtype=bool)
    """
    return _reduce(tf, "all", tf.convert(x, "x", "bool"), axis, keep_dims)


def any(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """Whether some value is true along the given axes, or all of them.

    >>> tf.any([[True, False], [True, True]], 1)
    Tensor([True, True], dtype=bool)
    """
    return _reduce(tf, "any", tf.convert(x, "x", "bool"), axis, keep_dims)


def log_sum_exp(tf: Ops, x: TensorLike, axis: Axes = None, keep_dims: bool = False) -> Tensor:
    """`log(sum(exp(x)))`, without overflow.

    >>> tf.log_sum_exp([1000, 1000])
    Tensor(1000.693, dtype=float32)
    """
    x, keep_dims = _real(tf, x, "int32"), arguments.flag(keep_dims, "keep_dims")
    largest = max(tf, x, axis, True)
    logarithm = tf.log(sum(tf, tf.exp(tf.sub(x, largest)), axis, keep_dims))
    return tf.add(largest if keep_dims else tf.reshape(largest, logarithm.shape), logarithm)


def _arg_reduce(tf: Ops, rule: Literal["max", "min"], x: TensorLike, axis: int) -> Tensor:
    x = _real(tf, x)
    axis = arguments.axis_or_first(axis, x.rank)
    return tf.run(ArgReduce(with_axis(x.shape, axis), "int32", rule, axis), x)


def arg_max(tf: Ops, x: TensorLike, axis: int = 0) -> Tensor:
    """The first position of the largest value along an axis.

    >>> tf.arg_max([[1, 5], [3, 4]], 1)
    Tensor([1, 1], dtype=int32)
    """
    return _arg_reduce(tf, "max", x, axis)


def arg_min(tf: Ops, x: TensorLike, axis: int = 0) -> Tensor:
    """The first position of the smallest value along an axis.

    >>> tf.arg_min([[1, 5], [3, 4]], 1)
    Tensor([0, 0], dtype=int32)
    """
    return _arg_reduce(tf, "min", x, axis)


def _cumulative(
    tf: Ops, rule: Literal["sum", "prod"], x: TensorLike, axis: int, exclusive: bool, reverse: bool
) -> Tensor:
    x = _real(tf, x, "int32")
    axis = arguments.axis_or_first(axis, x.rank)
    options = arguments.flag(exclusive, "exclusive"), arguments.flag(reverse, "reverse")
    return tf.run(Cumulative(x.shape, x.dtype, rule, axis, *options), x)


def cumsum(
    tf: Ops, x: TensorLike, axis: int = 0, exclusive: bool = False, reverse: bool = False
) -> Tensor:
    """Running sums along an axis. If `exclusive`, each leaves out its own value.

    >>> tf.cumsum([1, 2, 3, 4])
    Tensor([1, 3, 6, 10], dtype=float32)
    """
    return _cumulative(tf, "sum", x, axis, exclusive, reverse)


def cumprod(
    tf: Ops, x: TensorLike, axis: int = 0, exclusive: bool = False, reverse: bool = False
) -> Tensor:
    """Running products along an axis. If `exclusive`, each leaves out its own value.

    >>> tf.cumprod([1, 2, 3, 4])
    Tensor([1, 2, 6, 24], dtype=float32)
    """
    return _cumulative(tf, "prod", x, axis, exclusive, reverse)
