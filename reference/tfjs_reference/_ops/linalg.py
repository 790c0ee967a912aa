"""Linear algebra."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, overload

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.tensor import Tensor
from .._core.types import TensorLike
from .._specs.linalg import GramSchmidt, Qr

if TYPE_CHECKING:
    from .namespace import Ops

NAMESPACE = "linalg"
__all__ = ["band_part", "gram_schmidt", "qr"]


def _matrix_size(x: Tensor, name: str) -> tuple[int, int]:
    if x.rank < 2:
        raise TfjsError(f"{name} must have at least 2 axes, got shape {list(x.shape)}")
    return x.shape[-2], x.shape[-1]


def _band_width(tf: Ops, value: int | Tensor, name: str, most: int) -> Tensor:
    if isinstance(value, Tensor):
        width, whole = tf.convert(value, name, "int32", rank=0), tf.convert(most, name, "int32")
        return tf.where(tf.less(width, 0), whole, tf.minimum(width, whole))
    number = arguments.integer(value, name)
    if number > most:
        raise TfjsError(f"{name} must be at most the matrix's size, {most}, got {number}")
    return tf.convert(most if number < 0 else number, name, "int32")


def band_part(tf: Ops, a: TensorLike, num_lower: int | Tensor, num_upper: int | Tensor) -> Tensor:
    """Zero all of each matrix but its diagonal and so many below and above; negative keeps all.

    >>> tf.linalg.band_part(tf.ones([3, 3]), 0, -1)
    Tensor([[1, 1, 1], [0, 1, 1], [0, 0, 1]], dtype=float32)
    """
    a = tf.convert(a, "a", allowed=dtypes.REAL)
    rows, columns = _matrix_size(a, "a")
    if not a.size:
        raise TfjsError(f"a must not be empty, got shape {list(a.shape)}")
    lower = _band_width(tf, num_lower, "num_lower", rows)
    upper = _band_width(tf, num_upper, "num_upper", columns)
    i, j = tf.range(0, rows, 1, "int32").as2d(rows, 1), tf.range(0, columns, 1, "int32")
    return tf.where((j >= i - lower) & (j <= i + upper), a, tf.zeros([], a.dtype))


@overload
def gram_schmidt(tf: Ops, xs: Tensor) -> Tensor: ...
@overload
def gram_schmidt(tf: Ops, xs: Sequence[Tensor]) -> list[Tensor]: ...
@overload
def gram_schmidt(tf: Ops, xs: TensorLike) -> Tensor: ...
def gram_schmidt(tf: Ops, xs: TensorLike | Sequence[Tensor]) -> Tensor | list[Tensor]:
    """Make the rows of a matrix, or a list of tensors, orthonormal, one after the other.

    >>> tf.linalg.gram_schmidt([[2, 0, 0], [1, 0, -3]])
    Tensor([[1, 0, 0], [0, 0, -1]], dtype=float32)
    """
    listed = isinstance(xs, list | tuple) and any(isinstance(x, Tensor) for x in xs)
    matrix = tf.convert(tf.stack(tf.convert_all(xs, "xs")) if listed else xs, "xs", "float32")
    if matrix.rank != 2 or not 0 < matrix.shape[0] <= matrix.shape[1]:
        raise TfjsError(
            "xs must be one or more vectors, and no more than each has values, "
            f"got shape {list(matrix.shape)}"
        )
    result = tf.run(GramSchmidt(matrix.shape, "float32"), matrix)
    return tf.unstack(result) if listed else result


def qr(tf: Ops, x: TensorLike, full_matrices: bool = False) -> list[Tensor]:
    """[q, r], with orthonormal columns in q, r upper triangular, and q @ r = x.

    With `full_matrices`, q is square even if x is tall. As in tfjs, matrices in a batch must be
    square, and a column that depends exactly on those before it gives NaN.

    >>> tf.linalg.qr([[0], [2]])
    [Tensor([[0], [1]], dtype=float32), Tensor([[2]], dtype=float32)]
    """
    x = tf.convert(x, "x", "float32")
    rows, columns = _matrix_size(x, "x")
    inner = rows if arguments.flag(full_matrices, "full_matrices") else min(rows, columns)
    # tfjs gives a batch's factors the shape of x, which only square or empty ones can take.
    if x.rank > 2 and ((rows != columns and inner) or 0 in x.shape[:-2]):
        raise TfjsError(f"a batch must hold one or more square matrices, got shape {list(x.shape)}")
    if x.rank > 2 and not inner:
        return [tf.zeros_like(x), tf.zeros_like(x)]
    return tf.run_many(Qr(x.shape, "float32", inner), x)
