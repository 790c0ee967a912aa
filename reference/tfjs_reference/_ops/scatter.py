"""Reading and writing the places that indices name."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError, TfjsTypeError
from .._core.shapes import broadcast
from .._core.tensor import Tensor, as_float
from .._core.types import DType, Ints, Shape, TensorLike
from .._specs.scatter import Diag, GatherND, OneHot, ScatterAdd, ScatterSet, SegmentSum
from .creation import element_bytes

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = [
    "gather_nd",
    "scatter_nd",
    "tensor_scatter_update",
    "sparse_to_dense",
    "unsorted_segment_sum",
    "one_hot",
    "diag",
]


def gather_nd(tf: Ops, x: TensorLike, indices: TensorLike) -> Tensor:
    """The values or slices of `x` whose coordinates lie along the last axis of `indices`.

    >>> tf.gather_nd([[1, 2], [3, 4]], [[1, 0], [0, 1]])
    Tensor([3, 2], dtype=float32)
    """
    x = tf.convert(x, "x", allowed=dtypes.SLICEABLE)
    indices = tf.convert(indices, "indices", "int32")
    if not (x.rank and indices.rank):
        raise TfjsError("neither x nor indices may be a scalar")
    if not x.size:
        raise TfjsError(f"x must not be empty, got shape {list(x.shape)}")
    batch, depth = indices.shape[:-1], indices.shape[-1]
    if depth > x.rank:
        raise TfjsError(f"indices hold {depth} coordinates each, but x has rank {x.rank}")
    bounds, rest = x.shape[:depth], x.shape[depth:]
    return tf.run(GatherND(batch + rest, x.dtype, bounds, prod(batch), prod(rest)), indices, x)


def _addresses(indices: Tensor, depth: int, shape: Shape) -> tuple[Shape, int, int]:
    """The fields of an `Addressed` spec. tfjs reads no address if the output is empty."""
    count = indices.size // depth if depth and prod(shape) else 0
    return shape[:depth], count, prod(shape[depth:])


def _slice_addresses(indices: Tensor, updates: Tensor, shape: Shape) -> tuple[Shape, int, int]:
    if not (indices.rank and shape):
        raise TfjsError("neither indices nor the output may be a scalar")
    batch, depth = indices.shape, 1
    if indices.rank > 1:
        batch, depth = indices.shape[:-1], indices.shape[-1]
    if depth > len(shape):
        raise TfjsError(f"indices hold {depth} coordinates each, for a shape of {list(shape)}")
    if updates.shape != batch + shape[depth:]:
        raise TfjsError(
            f"updates must have shape {list(batch + shape[depth:])}, got {list(updates.shape)}"
        )
    return _addresses(indices, depth, shape)


def scatter_nd(tf: Ops, indices: TensorLike, updates: TensorLike, shape: Ints) -> Tensor:
    """Zeros of `shape`, with each of `updates` added at its index.

    >>> tf.scatter_nd([[3], [1], [3]], [10, 20, 30], [4])
    Tensor([0, 20, 0, 40], dtype=float32)
    """
    sizes = arguments.shape(shape)
    indices = tf.convert(indices, "indices", "int32")
    updates = tf.convert(updates, "updates", allowed=dtypes.REAL)
    spec = ScatterAdd(sizes, updates.dtype, *_slice_addresses(indices, updates, sizes))
    return tf.run(spec, indices, updates)


def tensor_scatter_update(
    tf: Ops, tensor: TensorLike, indices: TensorLike, updates: TensorLike
) -> Tensor:
    """A copy of `tensor`, with each of `updates` at its index. The last for an index stays.

    >>> tf.tensor_scatter_update([[1, 2], [3, 4]], [[1, 0]], [9])
    Tensor([[1, 2],
            [9, 4]], dtype=float32)
    """
    tensor = tf.convert(tensor, "tensor", allowed=dtypes.REAL)
    indices = tf.convert(indices, "indices", "int32")
    updates = tf.convert(updates, "updates", allowed=dtypes.REAL)
    if updates.dtype != tensor.dtype:
        raise TfjsTypeError(f"updates must be {tensor.dtype}, as tensor is, got {updates.dtype}")
    spec = ScatterSet(tensor.shape, tensor.dtype, *_slice_addresses(indices, updates, tensor.shape))
    return tf.run(spec, indices, updates, tensor)


def sparse_to_dense(
    tf: Ops,
    sparse_indices: TensorLike,
    sparse_values: TensorLike,
    output_shape: Ints,
    default_value: TensorLike = 0,
) -> Tensor:
    """`default_value` everywhere but at `sparse_indices`, which get one value or one each.

    >>> tf.sparse_to_dense([[0, 1], [1, 0]], [5, 6], [2, 2], -1)
    Tensor([[-1, 5],
            [6, -1]], dtype=float32)
    """
    shape = arguments.shape(output_shape, "output_shape")
    indices = tf.convert(sparse_indices, "sparse_indices", "int32")
    values = tf.convert(sparse_values, "sparse_values", allowed=dtypes.SLICEABLE)
    default = tf.convert(default_value, "default_value", values.dtype)
    if indices.rank > 2:
        raise TfjsError(f"sparse_indices must have rank 2 at most, got shape {list(indices.shape)}")
    count, depth = (*indices.shape, 1, 1)[:2]
    if len(shape) != depth:
        raise TfjsError(f"output_shape must have {depth} entries, got {list(shape)}")
    if values.shape not in ((), (count,)):
        raise TfjsError(f"sparse_values must have shape [] or [{count}], got {list(values.shape)}")
    if default.size != 1:
        raise TfjsError(f"default_value must be one value, got shape {list(default.shape)}")
    spec = ScatterSet(shape, values.dtype, *_addresses(indices, depth, shape))
    return tf.run(spec, indices, values, default)


def unsorted_segment_sum(
    tf: Ops, x: TensorLike, segment_ids: TensorLike, num_segments: int
) -> Tensor:
    """For each id below `num_segments`, the float32 sum of the rows of `x` that have it.

    As in tfjs, a NaN or an infinity makes its column NaN in every other segment.

    >>> tf.unsorted_segment_sum([1, 2, 3, 4], [1, 2, 0, 1], 3)
    Tensor([3, 5, 2], dtype=float32)
    """
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    ids = tf.convert(segment_ids, "segment_ids", "int32")
    segments = arguments.integer(num_segments, "num_segments", 1)
    x = as_float(x)
    if ids.rank != 1 or ids.shape != x.shape[:1]:
        # tfjs gives the ids the rank of x after their first axis, broadcasts, and adds along it.
        ids = tf.reshape(ids, ids.shape[:1] + (1,) * (x.rank - ids.rank) + ids.shape[1:])
        shape = broadcast(ids.shape, x.shape)
        if not shape:
            raise TfjsError("x and segment_ids must not both be scalars")
        x, ids = tf.broadcast_to(x, shape), tf.broadcast_to(ids, shape)
    return tf.run(SegmentSum((segments, *x.shape[1:]), "float32"), x, ids)


def one_hot(
    tf: Ops,
    indices: TensorLike,
    depth: int,
    on_value: float = 1,
    off_value: float = 0,
    dtype: DType = "int32",
) -> Tensor:
    """A new last axis of `depth`, which is on at each index. An index outside it is all off.

    >>> tf.one_hot([0, 2, -1], 3)
    Tensor([[1, 0, 0],
            [0, 0, 1],
            [0, 0, 0]], dtype=int32)
    """
    indices = tf.convert(indices, "indices", "int32")
    shape = (*indices.shape, arguments.integer(depth, "depth", 2))
    dtype = arguments.dtype(dtype, dtypes.REAL, "int32")

    def level(value: float | None, name: str) -> bytes:
        number = arguments.number_or_zero(value, name)
        if dtype != "float32" and not number.is_integer():
            raise TfjsError(f"{name} {number} does not fit {dtype}; pass dtype='float32'")
        return element_bytes(bool(number) if dtype == "bool" else number, name, dtype)

    spec = OneHot(shape, dtype, level(on_value, "on_value"), level(off_value, "off_value"))
    return tf.run(spec, indices)


def diag(tf: Ops, x: TensorLike) -> Tensor:
    """A tensor of twice the rank, with `x` on its diagonal and zeros elsewhere.

    >>> tf.diag([1, 2])
    Tensor([[1, 0],
            [0, 2]], dtype=float32)
    """
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    return tf.run(Diag(x.shape * 2, x.dtype), x)
