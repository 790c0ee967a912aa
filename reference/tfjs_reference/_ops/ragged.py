"""Ragged tensors, in which row i is the values from `splits[i]` up to `splits[i + 1]`."""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.shapes import Layout
from .._core.tensor import Tensor
from .._core.types import Shape, TensorLike
from .._specs.ragged import CheckSorted, DensePlaces, RangeSplits, RangeValues
from .._specs.scatter import ScatterSet
from .slicing import check_indices

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = [
    "ragged_range",
    "ragged_gather",
    "ragged_tensor_to_tensor",
    "RaggedRanges",
    "GatheredRows",
]


class RaggedRanges(NamedTuple):
    """The result of `ragged_range`."""

    rt_nested_splits: Tensor
    rt_dense_values: Tensor


class GatheredRows(NamedTuple):
    """The result of `ragged_gather`."""

    output_nested_splits: list[Tensor]
    output_dense_values: Tensor


def check_sorted(tf: Ops, x: Tensor, name: str) -> None:
    tf.run_many(CheckSorted((), "int32", name), x)


def end_values(x: Tensor) -> list[int]:
    """The first and the last value of an int32 vector, without copying the rest."""
    values = x._view().cast("i")
    return [values[0], values[-1]]


def _checked_ends(tf: Ops, splits: Tensor, name: str) -> list[int]:
    if splits.rank != 1 or not splits.size:
        raise TfjsError(f"{name} must be a vector with values, got shape {list(splits.shape)}")
    check_sorted(tf, splits, name)
    return end_values(splits)


def _int_tensors(tf: Ops, values: Sequence[TensorLike], name: str) -> list[Tensor]:
    if not arguments.items(values, name):
        raise TfjsError(f"{name} must not be empty")
    return [tf.convert(value, f"{name}[{i}]", "int32") for i, value in enumerate(values)]


def ragged_range(
    tf: Ops, starts: TensorLike, limits: TensorLike, deltas: TensorLike
) -> RaggedRanges:
    """A row for each start, limit and delta, with that range. A scalar serves every row.

    >>> splits, values = tf.ragged_range([0, 5], [3, 7], 1)
    >>> splits.data(), values.data()
    ([0, 3, 5], [0.0, 1.0, 2.0, 5.0, 6.0])
    """
    starts = tf.convert(starts, "starts", allowed=dtypes.REAL)
    limits = tf.convert(limits, "limits", starts.dtype)
    deltas = tf.convert(deltas, "deltas", starts.dtype)
    shapes = [x.shape for x in (starts, limits, deltas)]
    rows = max(shapes) or (1,)
    if len(rows) > 1 or any(shape not in ((), rows) for shape in shapes):
        raise TfjsError(
            "starts, limits and deltas must be scalars, or vectors of one length, "
            f"got shapes {[list(shape) for shape in shapes]}"
        )
    splits = tf.run(RangeSplits((rows[0] + 1,), "int32"), starts, limits, deltas)
    spec = RangeValues((end_values(splits)[1],), starts.dtype)
    return RaggedRanges(splits, tf.run(spec, splits, starts, deltas))


def ragged_gather(
    tf: Ops,
    params_nested_splits: Sequence[TensorLike],
    params_dense_values: TensorLike,
    indices: TensorLike,
    output_ragged_rank: int | None = None,
) -> GatheredRows:
    """The rows of a ragged tensor that `indices` name. tfjs ignores `output_ragged_rank`.

    >>> (splits,), values = tf.ragged_gather([[0, 2, 2, 3]], [7, 8, 9], [2, 0], 1)
    >>> splits.data(), values.data()
    ([0, 1, 3], [9.0, 7.0, 8.0])
    """
    levels = _int_tensors(tf, params_nested_splits, "params_nested_splits")
    values = tf.convert(params_dense_values, "params_dense_values", allowed=dtypes.REAL)
    indices = tf.convert(indices, "indices", "int32")
    if not values.rank:
        raise TfjsError("params_dense_values must not be a scalar")
    for i, (splits, inner) in enumerate(zip(levels, [*levels[1:], values], strict=True)):
        name = f"params_nested_splits[{i}]"
        first, last = _checked_ends(tf, splits, name)
        if first < 0 or last > (inner.shape or (0,))[0]:
            raise TfjsError(f"{name} runs from {first} to {last}, outside what it splits")

    # The leading axes of the indices become ragged axes whose rows are all as long.
    nested = [
        tf.mul(tf.range(0, prod(indices.shape[:axis]) + 1, 1, "int32"), tf.scalar(size, "int32"))
        for axis, size in enumerate(indices.shape)
        if axis
    ]
    rows, one = tf.reshape(indices, [-1]), tf.scalar(1, "int32")
    for splits in levels:
        check_indices(tf, rows, "indices", splits.size - 1)
        starts, ends = tf.gather(splits, rows), tf.gather(splits, tf.add(rows, one))
        new_splits, rows = ragged_range(tf, starts, ends, one)
        nested.append(new_splits)
    gathered = tf.as_one_op("ragged_gather", tf.gather(values, rows), values)
    return GatheredRows(nested if indices.rank else nested[1:], gathered)


def _row_splits(tf: Ops, partition: Tensor, kind: str, rows: int) -> Tensor:
    """Splits for at most `rows` rows, from a partition of either kind."""
    kind = arguments.choice(kind, "a row partition type", ("ROW_SPLITS", "VALUE_ROWIDS"))
    if kind == "VALUE_ROWIDS":
        check_sorted(tf, partition, kind)
        check_indices(tf, partition, kind, rows)
        lengths = tf.bincount(partition, tf.zeros([0], "int32"), rows + 1)
        return tf.cumsum(lengths, 0, exclusive=True)
    if not partition.size:
        return tf.zeros([1], "int32")
    if _checked_ends(tf, partition, kind)[0]:
        raise TfjsError(f"{kind} must start at 0")
    if partition.size > rows + 1:
        raise TfjsError(f"{kind} has {partition.size - 1} rows, but its parent has only {rows}")
    return partition


def _longest_row(tf: Ops, splits: Tensor) -> int:
    if splits.size < 2:
        return 0
    lengths = tf.sub(tf.slice(splits, 1), tf.slice(splits, 0, splits.size - 1))
    return int(tf.max(lengths))


def _asked_shape(tf: Ops, shape: TensorLike, levels: int, element: Shape) -> Shape:
    """The sizes of the outer and ragged axes, with -1 for those that are left open."""
    asked = arguments.shape(tf.convert(shape, "shape", "int32", rank=1).data(), minimum=-1)
    if len(asked) != 1 + levels + len(element):
        raise TfjsError(f"shape must have {1 + levels + len(element)} entries, got {list(asked)}")
    if any(size not in (-1, own) for size, own in zip(asked[1 + levels :], element, strict=True)):
        raise TfjsError(f"shape {list(asked)} must end as the values do, in {list(element)}")
    return asked[: 1 + levels]


def ragged_tensor_to_tensor(
    tf: Ops,
    shape: TensorLike,
    values: TensorLike,
    default_value: TensorLike,
    row_partition_tensors: Sequence[TensorLike],
    row_partition_types: Sequence[str],
) -> Tensor:
    """A dense tensor of `shape`, with rows cut short or filled up. A size of -1 fits the longest.

    Each partition is "ROW_SPLITS" or "VALUE_ROWIDS". If the first is "VALUE_ROWIDS", the number of
    rows goes before it as "FIRST_DIM_SIZE".

    >>> tf.ragged_tensor_to_tensor([-1, -1], [7, 8, 9], 0, [[0, 2, 2, 3]], ["ROW_SPLITS"]).array()
    [[7.0, 8.0], [0.0, 0.0], [9.0, 0.0]]
    """
    values = tf.convert(values, "values", allowed=dtypes.REAL)
    default = tf.convert(default_value, "default_value", values.dtype)
    partitions = _int_tensors(tf, row_partition_tensors, "row_partition_tensors")
    kinds = arguments.items(row_partition_types, "row_partition_types", len(partitions))
    if default.rank >= values.rank:
        raise TfjsError(f"default_value must have a lower rank than values, got {default.rank}")
    if not partitions[0].size:
        raise TfjsError("the first row partition must not be empty")
    rows = partitions[0].size - 1
    if (
        arguments.choice(kinds[0], "the first type", ("FIRST_DIM_SIZE", "ROW_SPLITS"))
        != "ROW_SPLITS"
    ):
        rows = arguments.integer(partitions[0].data()[0], "FIRST_DIM_SIZE", 0)
        partitions, kinds = partitions[1:], kinds[1:]
    element = values.shape[1:]
    height, *widths = _asked_shape(tf, shape, len(partitions), element)

    dense = [rows if height < 0 else height]
    places = tf.minimum(tf.range(0, rows, 1, "int32"), tf.scalar(dense[0], "int32"))
    for partition, kind, width in zip(partitions, kinds, widths, strict=True):
        splits = _row_splits(tf, partition, kind, places.size)
        dense.append(_longest_row(tf, splits) if width < 0 else width)
        spare = Layout(tuple(dense), "int32").checked().size
        count = end_values(splits)[1]
        places = tf.run(DensePlaces((count,), "int32", dense[-1], spare), splits, places)
    if places.size > values.shape[0]:
        raise TfjsError(f"the partitions need {places.size} values, got {values.shape[0]}")

    padded = (prod(dense) + 1, *element)
    start = default if default.size == 1 else tf.broadcast_to(default, padded)
    spec = ScatterSet(padded, values.dtype, padded[:1], places.size, prod(element))
    filled = tf.run(spec, places, tf.slice(values, 0, places.size), start)
    return tf.reshape(tf.slice(filled, 0, prod(dense)), (*dense, *element))
