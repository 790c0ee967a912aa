"""Sparse tensors: a matrix of indices, a value for each of its rows, and a dense shape."""

from __future__ import annotations

from math import prod
from typing import TYPE_CHECKING, NamedTuple

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.limits import MAX_DIMENSION
from .._core.tensor import Tensor
from .._core.types import Shape, TensorLike
from .._specs.sparse import CountRows, FillEmptyRows, Readdress, SparseSegments
from .ragged import check_sorted, end_values
from .slicing import check_indices

if TYPE_CHECKING:
    from .namespace import Ops

NAMESPACE = "sparse"
__all__ = [
    "sparse_fill_empty_rows",
    "sparse_reshape",
    "sparse_segment_sum",
    "sparse_segment_mean",
    "FilledRows",
    "ReshapedIndices",
]

# JavaScript counts exactly up to here.
_MAX_DENSE_SIZE = 2**53


class FilledRows(NamedTuple):
    """The result of `sparse.sparse_fill_empty_rows`."""

    output_indices: Tensor
    output_values: Tensor
    empty_row_indicator: Tensor
    reverse_index_map: Tensor


class ReshapedIndices(NamedTuple):
    """The result of `sparse.sparse_reshape`."""

    output_indices: Tensor
    output_shape: Tensor


def _shape(tf: Ops, shape: TensorLike, name: str, minimum: int = 0) -> Shape:
    return arguments.shape(tf.convert(shape, name, "int32", rank=1).data(), name, minimum)


def sparse_fill_empty_rows(
    tf: Ops,
    indices: TensorLike,
    values: TensorLike,
    dense_shape: TensorLike,
    default_value: TensorLike,
) -> FilledRows:
    """Put the entries in order of rows, and start each empty row with `default_value`.

    Also tells which rows were empty, and where each entry went.

    >>> filled = tf.sparse.sparse_fill_empty_rows([[2, 1], [0, 3]], [5, 6], [3, 4], -1)
    >>> filled.output_indices.array(), filled.output_values.data()
    ([[0, 3], [1, 0], [2, 1]], [6.0, -1.0, 5.0])
    """
    indices = tf.convert(indices, "indices", "int32", rank=2)
    values = tf.convert(values, "values", allowed=dtypes.REAL, rank=1)
    dense = tf.convert(dense_shape, "dense_shape", "int32", rank=1)
    default = tf.convert(default_value, "default_value", values.dtype, rank=0)
    count, rank = indices.shape
    if not dense.size:
        raise TfjsError("dense_shape must not be empty")
    height = arguments.integer(dense.data()[0], "the first entry of dense_shape", 0)
    if not rank and (count or height):
        raise TfjsError("indices must have a column for the row")
    if values.size != count:
        raise TfjsError(f"there are {count} indices but {values.size} values")
    counts, empty, total = tf.run_many(CountRows((height,), "int32"), indices)
    spec = FillEmptyRows((total.item(),), values.dtype, count, rank)
    new_values, new_indices, moved_to = tf.run_many(spec, indices, values, default, counts)
    return FilledRows(new_indices, new_values, empty, moved_to)


def sparse_reshape(
    tf: Ops, input_indices: TensorLike, input_shape: TensorLike, new_shape: TensorLike
) -> ReshapedIndices:
    """The indices of the same entries under `new_shape`, in which one size may be -1.

    >>> indices, shape = tf.sparse.sparse_reshape([[0, 3], [1, 1]], [2, 4], [-1, 2])
    >>> indices.array(), shape.data()
    ([[1, 1], [2, 1]], [4, 2])
    """
    indices = tf.convert(input_indices, "input_indices", "int32", rank=2)
    old, asked = _shape(tf, input_shape, "input_shape"), _shape(tf, new_shape, "new_shape", -1)
    count, size, known = indices.shape[0], prod(old), abs(prod(asked))
    if count and indices.shape[1] != len(old):
        raise TfjsError(f"input_indices must have {len(old)} columns, got {indices.shape[1]}")
    if size > _MAX_DENSE_SIZE:
        raise TfjsError(f"input_shape {list(old)} is past the limit of 2⁵³ places")
    if asked.count(-1) > 1:
        raise TfjsError(f"new_shape may hold only one -1, got {list(asked)}")
    new = tuple([size // known if n == -1 and known else n for n in asked])
    if prod(new) != size or not all(0 <= n <= MAX_DIMENSION for n in new):
        raise TfjsError(f"new_shape {list(asked)} does not fit input_shape {list(old)}")
    spec = Readdress((count, len(new)), "int32", old, count if old or new else 0, 1, new)
    return ReshapedIndices(tf.run(spec, indices), tf.from_values(new, [len(new)], "int32"))


def _segments(
    tf: Ops, data: TensorLike, indices: TensorLike, segment_ids: TensorLike, mean: bool
) -> Tensor:
    data = tf.convert(data, "data", allowed=dtypes.REAL)
    indices = tf.convert(indices, "indices", "int32", rank=1)
    ids = tf.convert(segment_ids, "segment_ids", "int32", rank=1)
    if not data.rank:
        raise TfjsError("data must not be a scalar")
    if ids.size != indices.size:
        raise TfjsError(f"there are {indices.size} indices but {ids.size} segment_ids")
    if data.dtype == "bool":
        return tf.cast(_segments(tf, tf.cast(data, "int32"), indices, ids, mean), "bool")
    check_sorted(tf, ids, "segment_ids")
    check_indices(tf, indices, "indices", data.shape[0])
    first, last = end_values(ids) if ids.size else (0, -1)
    if first < 0:
        raise TfjsError(f"segment_ids must not be negative, got {first}")
    return tf.run(SparseSegments((last + 1, *data.shape[1:]), data.dtype, mean), data, indices, ids)


def sparse_segment_sum(
    tf: Ops, data: TensorLike, indices: TensorLike, segment_ids: TensorLike
) -> Tensor:
    """For each of the sorted `segment_ids`, the sum of the rows of `data` at its `indices`.

    >>> tf.sparse.sparse_segment_sum([1, 2, 4], [0, 2, 1], [0, 0, 2])
    Tensor([5, 0, 2], dtype=float32)
    """
    return _segments(tf, data, indices, segment_ids, False)


def sparse_segment_mean(
    tf: Ops, data: TensorLike, indices: TensorLike, segment_ids: TensorLike
) -> Tensor:
    """As `sparse_segment_sum`, but the mean. It is 0 for an empty segment.

    >>> tf.sparse.sparse_segment_mean([1, 2, 4], [0, 2, 1], [0, 0, 2])
    Tensor([2.5, 0, 2], dtype=float32)
    """
    return _segments(tf, data, indices, segment_ids, True)
