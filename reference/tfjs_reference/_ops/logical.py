"""Comparisons and logic."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import dtypes
from .._core.tensor import Tensor
from .._core.types import TensorLike
from .binary import matched
from .unary import elementwise

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = [
    "equal",
    "not_equal",
    "less",
    "less_equal",
    "greater",
    "greater_equal",
    "logical_and",
    "logical_or",
    "logical_xor",
    "logical_not",
    "where",
]


def _compare(tf: Ops, rule: str, a: TensorLike, b: TensorLike) -> Tensor:
    return elementwise(tf, rule, "bool", *matched(tf, a, b, (*dtypes.REAL, "string")))


def _combine(tf: Ops, rule: str, a: TensorLike, b: TensorLike) -> Tensor:
    return elementwise(tf, rule, "bool", tf.convert(a, "a", "bool"), tf.convert(b, "b", "bool"))


def equal(tf: Ops, a: TensorLike, b: TensorLike) -> Tensor:
    """`a == b`, for numbers or strings, with broadcasting.

    >>> tf.equal([1, 2, 3], 2)
    Tensor([False, True, False], dtype=bool)
    """
    return _compare(tf, "equal", a, b)


def not_equal(tf: Ops, a: TensorLike, b: TensorLike) -> Tensor:
    """`a != b`, for numbers or strings, with broadcasting.

    >>> tf.not_equal([1, 2, 3], 2)
    Tensor([True, False, True], dtype=bool)
    """
    return _compare(tf, "not_equal", a, b)


def less(tf: Ops, a: TensorLike, b: TensorLike) -> Tensor:
    """`a < b`, for numbers or strings, with broadcasting.

    >>> tf.less([1, 2, 3], 2)
    Tensor([True, False, False], dtype=bool)
    """
    return _compare(tf, "less", a, b)


def less_equal(tf: Ops, a: TensorLike, b: TensorLike) -> Tensor:
    """`a <= b`, for numbers or strings, with broadcasting.

    >>> tf.less_equal([1, 2, 3], 2)
    Tensor([True, True, False], dtype=bool)
    """
    return _compare(tf, "less_equal", a, b)


def greater(tf: Ops, a: TensorLike, b: TensorLike) -> Tensor:
    """`a > b`, for numbers or strings, with broadcasting.

    >>> tf.greater([1, 2, 3], 2)
    Tensor([False, False, True], dtype=bool)
    """
    return _compare(tf, "greater", a, b)


def greater_equal(tf: Ops, a: TensorLike, b: TensorLike) -> Tensor:
    """`a >= b`, for numbers or strings, with broadcasting.

    >>> tf.greater_equal([1, 2, 3], 2)
    Tensor([False, True, True], dtype=bool)
    """
    return _compare(tf, "greater_equal", a, b)


def logical_and(tf: Ops, a: TensorLike, b: TensorLike) -> Tensor:
    """Whether both `a` and `b` are true.

    >>> tf.logical_and([True, True, False], [True, False, False])
    Tensor([True, False, False], dtype=bool)
    """
    return _combine(tf, "logical_and", a, b)


def logical_or(tf: Ops, a: TensorLike, b: TensorLike) -> Tensor:
    """Whether `a` or `b` is true.

    >>> tf.logical_or([True, True, False], [True, False, False])
    Tensor([True, True, False], dtype=bool)
    """
    return _combine(tf, "logical_or", a, b)


def logical_xor(tf: Ops, a: TensorLike, b: TensorLike) -> Tensor:
    """Whether exactly one of `a` and `b` is true.

    >>> tf.logical_xor([True, True, False], [True, False, False])
    Tensor([False, True, False], dtype=bool)
    """
    return _combine(tf, "logical_xor", a, b)


def logical_not(tf: Ops, x: TensorLike) -> Tensor:
    """Whether `x` is false.

    >>> tf.logical_not([True, False])
    Tensor([False, True], dtype=bool)
    """
    return elementwise(tf, "logical_not", "bool", tf.convert(x, "x", "bool"))


def where(tf: Ops, condition: TensorLike, a: TensorLike, b: TensorLike) -> Tensor:
    """`a` where `condition` is true and `b` elsewhere. All three broadcast.

    >>> tf.where([True, False], [1, 2], 0)
    Tensor([1, 0], dtype=float32)
    """
    condition = tf.convert(condition, "condition", "bool")
    a, b = matched(tf, a, b, dtypes.REAL)
    return elementwise(tf, "select", a.dtype, condition, a, b)
