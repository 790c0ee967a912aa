"""Matrix products."""

from __future__ import annotations

from functools import lru_cache
from math import prod
from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.shapes import broadcast
from .._core.tensor import Tensor
from .._core.types import DType, Shape, TensorLike
from .._specs.matmul import MatMul

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = ["mat_mul"]


def mat_mul(
    tf: Ops, a: TensorLike, b: TensorLike, transpose_a: bool = False, transpose_b: bool = False
) -> Tensor:
    """The product of two matrices, or of each pair from two stacks of them.

    As in tfjs, the shorter stack repeats from its start. That is ordinary broadcasting whenever
    the axes that it lacks, or has at size 1, come first.

    >>> tf.mat_mul([[1, 2]], [[1, 2], [3, 4]])
    Tensor([[7, 10]], dtype=float32)
    """
    a = tf.convert(a, "a", allowed=dtypes.REAL)
    b = tf.convert(b, "b", allowed=dtypes.REAL)
    flags = arguments.flag(transpose_a, "transpose_a"), arguments.flag(transpose_b, "transpose_b")
    if a.dtype == b.dtype == "bool":
        return mat_mul(tf, a.to_int(), b.to_int(), *flags).to_bool()
    if a.dtype != b.dtype:
        dtype = dtypes.upcast(a.dtype, b.dtype)
        a, b = tf.cast(a, dtype), tf.cast(b, dtype)
    return tf.run(_product(a.shape, b.shape, a.dtype, *flags), a, b)


@lru_cache(maxsize=256)
def _product(a: Shape, b: Shape, dtype: DType, transpose_a: bool, transpose_b: bool) -> MatMul:
    shapes = f"shapes {list(a)} and {list(b)}"
    if len(a) < 2 or len(b) < 2:
        raise TfjsError(f"a and b must have rank 2 or more, got {shapes}")
    rows, a_inner = reversed(a[-2:]) if transpose_a else a[-2:]
    b_inner, columns = reversed(b[-2:]) if transpose_b else b[-2:]
    if a_inner != b_inner:
        raise TfjsError(
            f"the inner sizes of a ({a_inner}) and b ({b_inner}) must match, got {shapes} "
            f"with transpose_a={transpose_a} and transpose_b={transpose_b}"
        )
    stack = broadcast(a[:-2], b[:-2])
    if prod(stack) > max(prod(a[:-2]), prod(b[:-2])):
        raise TfjsError(f"only one of a and b may be broadcast, got {shapes}; use broadcast_to")
    return MatMul((*stack, rows, columns), dtype, transpose_a, transpose_b)
