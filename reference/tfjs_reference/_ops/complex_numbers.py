"""Complex numbers."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import dtypes
from .._core.errors import TfjsError
from .._core.tensor import Tensor
from .._core.types import TensorLike
from .._specs.movement import ComplexPart, JoinComplex

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = ["complex", "real", "imag"]


def complex(tf: Ops, real: TensorLike, imag: TensorLike) -> Tensor:
    """A complex64 tensor from two parts of one shape.

    >>> tf.complex([1, 2], [3, 4])
    Tensor([1+3j, 2+4j], dtype=complex64)
    """
    real = tf.convert(real, "real", allowed=dtypes.REAL)
    imag = tf.convert(imag, "imag", allowed=dtypes.REAL)
    if real.shape != imag.shape:
        raise TfjsError(
            f"real and imag must have one shape, got {list(real.shape)} and {list(imag.shape)}"
        )
    return tf.run(JoinComplex(real.shape, "complex64"), real.to_float(), imag.to_float())


def real(tf: Ops, input: TensorLike) -> Tensor:
    """The real part of a complex tensor.

    >>> tf.real(tf.complex([1, 2], [3, 4]))
    Tensor([1, 2], dtype=float32)
    """
    z = tf.convert(input, "input", allowed=["complex64"])
    return tf.run(ComplexPart(z.shape, "float32", imaginary=False), z)


def imag(tf: Ops, input: TensorLike) -> Tensor:
    """The imaginary part of a complex tensor.

    >>> tf.imag(tf.complex([1, 2], [3, 4]))
    Tensor([3, 4], dtype=float32)
    """
    z = tf.convert(input, "input", allowed=["complex64"])
    return tf.run(ComplexPart(z.shape, "float32", imaginary=True), z)
