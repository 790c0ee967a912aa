"""Joining and splitting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError, TfjsMemoryError, TfjsTypeError
from .._core.limits import MAX_OUTPUTS
from .._core.shapes import with_axis
from .._core.spec import Reshape
from .._core.tensor import Tensor
from .._core.types import Ints, TensorLike
from .._specs.movement import Concat, Split

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = ["concat", "concat1d", "concat2d", "concat3d", "concat4d", "stack", "split", "unstack"]


def check_alike(tensors: Sequence[Tensor]) -> None:
    """Refuse a list whose tensors differ in shape or dtype."""
    first = tensors[0]
    for i, x in enumerate(tensors):
        if x._layout != first._layout:
            raise TfjsError(
                f"tensors[{i}] is {x.dtype} of shape {list(x.shape)}, "
                f"but tensors[0] is {first.dtype} of shape {list(first.shape)}"
            )


def concat(tf: Ops, tensors: Sequence[TensorLike], axis: int = 0) -> Tensor:
    """Join tensors along an axis.

    As in tfjs, the result has the dtype of the first or, if only one is not empty, of that one.

    >>> tf.concat([[1, 2], [3]])
    Tensor([1, 2, 3], dtype=float32)
    """
    parts = tf.convert_all(tensors, "tensors", allowed=dtypes.ALL)
    first = parts[0]
    if len(parts) == 1:
        return tf.clone(first)
    axis = arguments.axis_or_first(axis, first.rank)
    filled = [part for part in parts if part.size]
    dtype = filled[0].dtype if len(filled) == 1 and first.dtype != "complex64" else first.dtype
    for i, part in enumerate(parts):
        if part.rank != first.rank or with_axis(part.shape, axis) != with_axis(first.shape, axis):
            raise TfjsError(
                f"tensors[{i}] has shape {list(part.shape)}, which differs from "
                f"{list(first.shape)} outside axis {axis}"
            )
        if part.dtype == dtype:
            continue
        if not part.size and first.dtype != "complex64":
            parts[i] = tf.from_values([], part.shape, dtype)
        elif part.dtype in dtypes.REAL and dtype in dtypes.REAL:
            parts[i] = (part.to_int() if dtype == "bool" else part).cast(dtype)
        else:
            raise TfjsTypeError(f"tensors[{i}] is {part.dtype}, but another is {dtype}")
    shape = with_axis(first.shape, axis, sum(part.shape[axis] for part in parts))
    return tf.run(Concat(shape, dtype, axis), *parts)


def concat1d(tf: Ops, tensors: Sequence[TensorLike]) -> Tensor:
    """`concat` along axis 0.

    >>> tf.concat1d([[1], [2]])
    Tensor([1, 2], dtype=float32)
    """
    return concat(tf, tensors)


def concat2d(tf: Ops, tensors: Sequence[TensorLike], axis: int = 0) -> Tensor:
    """`concat`, named for rank 2.

    >>> tf.concat2d([[[1]], [[2]]], 1)
    Tensor([[1, 2]], dtype=float32)
    """
    return concat(tf, tensors, axis)


def concat3d(tf: Ops, tensors: Sequence[TensorLike], axis: int = 0) -> Tensor:
    """`concat`, named for rank 3.

    >>> tf.concat3d([[[[1]]], [[[2]]]], 2)
    Tensor([[[1, 2]]], dtype=float32)
    """
    return concat(tf, tensors, axis)


def concat4d(tf: Ops, tensors: Sequence[TensorLike], axis: int = 0) -> Tensor:
    """`concat`, named for rank 4.

    >>> tf.concat4d([[[[[1]]]], [[[[2]]]]], 3)
    Tensor([[[[1, 2]]]], dtype=float32)
    """
    return concat(tf, tensors, axis)


def stack(tf: Ops, tensors: Sequence[TensorLike], axis: int = 0) -> Tensor:
    """Join tensors of one shape and dtype along a new axis.

    >>> tf.stack([[1, 2], [3, 4]], 1)
    Tensor([[1, 3], [2, 4]], dtype=float32)
    """
    parts = tf.convert_all(tensors, "tensors", allowed=dtypes.ALL)
    check_alike(parts)
    return concat(tf, [tf.expand_dims(part, axis) for part in parts], axis)


def _equal_sizes(count: int, size: int) -> tuple[int, ...]:
    if count > MAX_OUTPUTS:
        raise TfjsMemoryError(f"{count:,} parts are past the limit of {MAX_OUTPUTS:,}")
    return (size,) * count


def split(tf: Ops, x: TensorLike, num_or_size_splits: int | Ints, axis: int = 0) -> list[Tensor]:
    """Cut `x` into a number of equal parts, or parts of given sizes.

    One size other than the first may be -1, for the rest.

    >>> tf.split([1, 2, 3], [1, -1])
    [Tensor([1], dtype=float32), Tensor([2, 3], dtype=float32)]
    """
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    axis = arguments.axis_or_first(axis, x.rank)
    length, name = x.shape[axis], "num_or_size_splits"
    if arguments.is_list(num_or_size_splits):
        given = arguments.integers(num_or_size_splits, name, -1)
        if given.count(-1) > 1:
            raise TfjsError(f"{name} may hold only one -1, got {arguments.shown(given)}")
        if given[:1] == (-1,):
            raise TfjsError(f"{name} must not start with -1: tfjs can infer only a later size")
        rest = max(length - sum(given) - 1, 0)
        sizes = tuple([rest if size == -1 else size for size in given])
    else:
        count = arguments.integer(num_or_size_splits, name, 1)
        sizes = _equal_sizes(count, length // count)
    if not sizes or sum(sizes) != length:
        raise TfjsError(
            f"{name} {arguments.shown(num_or_size_splits)} does not divide up axis {axis}, "
            f"of size {length}"
        )
    return tf.run_many(Split(x.shape, x.dtype, axis, sizes), x)


def unstack(tf: Ops, x: TensorLike, axis: int = 0) -> list[Tensor]:
    """Cut `x` into its slices along an axis, which they lose.

    >>> tf.unstack([[1, 2], [3, 4]])
    [Tensor([1, 2], dtype=float32), Tensor([3, 4], dtype=float32)]
    """
    x = tf.convert(x, "x", allowed=dtypes.SLICEABLE)
    axis = arguments.axis(axis, x.rank)
    parts = tf.run_many(Split(x.shape, x.dtype, axis, _equal_sizes(x.shape[axis], 1)), x)
    squeezed = Reshape(with_axis(x.shape, axis), x.dtype)
    return [tf.run(squeezed, part) for part in parts]
