"""Padding."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.tensor import Tensor
from .._core.types import Ints, Paddings, Shape, TensorLike
from .._specs.movement import MirrorPad, Pad
from .creation import element_bytes

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = ["pad", "pad1d", "pad2d", "pad3d", "pad4d", "mirror_pad"]


def _padded(x: Tensor, paddings: Paddings) -> tuple[Shape, tuple[tuple[int, int], ...]]:
    if not x.rank:
        raise TfjsError("x must not be a scalar")
    pairs = arguments.pairs(paddings, "paddings", x.rank)
    return tuple([size + sum(pair) for size, pair in zip(x.shape, pairs, strict=True)]), pairs


def pad(tf: Ops, x: TensorLike, paddings: Paddings, constant_value: float = 0) -> Tensor:
    """Surround `x` with a constant. `paddings` has a [before, after] pair for each axis.

    >>> tf.pad([[1, 2]], [[1, 0], [0, 1]], 9)
    Tensor([[9, 9, 9], [1, 2, 9]], dtype=float32)
    """
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    shape, pairs = _padded(x, paddings)
    given = arguments.number_or_zero(constant_value, "constant_value")
    # tfjs starts from zeros and fills in only other values, so -0 pads with 0.
    value = element_bytes(given or 0, "constant_value", x.dtype)
    return tf.run(Pad(shape, x.dtype, pairs, value), x)


def pad1d(tf: Ops, x: TensorLike, paddings: Ints, constant_value: float = 0) -> Tensor:
    """`pad` for rank 1, with a single pair.

    >>> tf.pad1d([1, 2], [1, 2])
    Tensor([0, 1, 2, 0, 0], dtype=float32)
    """
    return pad(tf, x, [paddings], constant_value)


def pad2d(tf: Ops, x: TensorLike, paddings: Paddings, constant_value: float = 0) -> Tensor:
    """`pad` for rank 2.

    >>> tf.pad2d([[1]], [[0, 0], [1, 1]])
    Tensor([[0, 1, 0]], dtype=float32)
    """
    return pad(tf, tf.convert(x, "x", rank=2), paddings, constant_value)


def pad3d(tf: Ops, x: TensorLike, paddings: Paddings, constant_value: float = 0) -> Tensor:
    """`pad` for rank 3.

    >>> tf.pad3d([[[1]]], [[0, 0], [0, 0], [1, 1]])
    Tensor([[[0, 1, 0]]], dtype=float32)
    """
    return pad(tf, tf.convert(x, "x", rank=3), paddings, constant_value)


def pad4d(tf: Ops, x: TensorLike, paddings: Paddings, constant_value: float = 0) -> Tensor:
    """`pad` for rank 4.

    >>> tf.pad4d([[[[1]]]], [[0, 0], [0, 0], [0, 0], [1, 1]])
    Tensor([[[[0, 1, 0]]]], dtype=float32)
    """
    return pad(tf, tf.convert(x, "x", rank=4), paddings, constant_value)


def mirror_pad(tf: Ops, x: TensorLike, paddings: Paddings, mode: str) -> Tensor:
    """Surround `x` with its mirror image. `"symmetric"` repeats the edge; `"reflect"` does not.

    >>> tf.mirror_pad([1, 2, 3], [[2, 1]], "reflect")
    Tensor([3, 2, 1, 2, 3, 2], dtype=float32)
    """
    skip = int(arguments.choice(mode, "mode", ("reflect", "symmetric")) == "reflect")
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    shape, pairs = _padded(x, paddings)
    for axis, (size, pair) in enumerate(zip(x.shape, pairs, strict=True)):
        if max(pair) > size - skip:
            raise TfjsError(
                f"paddings {list(pair)} are too wide to mirror axis {axis}, of size {size}, "
                f"in mode {mode!r}"
            )
    return tf.run(MirrorPad(shape, x.dtype, pairs, skip), x)
