"""Sparse and ragged tensors."""

import numpy as np

from . import EXACT, NOT_FINITE, NUMERIC, Arguments, Draw, TensorData, between, op
from .reshaping import same_size
from .scatter import addresses


def integers(values: object) -> TensorData:
    return TensorData(values, None, "int32")


def row_splits(d: Draw, rows: int) -> list[int]:
    """The splits of this many rows, each short and some empty."""
    return [0, *np.cumsum(d.indices([rows], 4).array).tolist()]


def _sorted_ids(d: Draw, count: int, limit: int) -> TensorData:
    ids = d.indices([count], limit).array
    return integers(ids - d.boolean() if d.rarely() else np.sort(ids))


@op("sparse.sparse_fill_empty_rows", tolerance=EXACT)
def _fill_empty_rows(d: Draw) -> Arguments:
    shape, count = d.shape((1, 3), max_elements=200), d.size()
    values = d.tensor([count], NUMERIC)
    return addresses(d, [count], shape), values, shape, d.tensor([], values.dtype)


@op("sparse.sparse_reshape")
def _reshape(d: Draw) -> Arguments:
    shape = d.shape((0, 4))
    new_shape = same_size(d, shape, d.integer(0, 4))
    if d.rarely(10):
        shape, new_shape = [*shape, 2**30], [2**30, *new_shape]
    return addresses(d, [d.size()], shape), integers(shape), d.tensor_like(integers(new_shape))


@op("sparse.sparse_segment_sum sparse.sparse_segment_mean", tolerance=EXACT)
def _segments(d: Draw) -> Arguments:
    data, count = d.tensor(d.shape((1, 3), max_elements=300), NUMERIC), d.size()
    indices = d.indices([count], data.shape[0] + d.rarely())
    return data, d.tensor_like(indices), _sorted_ids(d, count, d.size(1, 9))


@op("ragged_range", tolerance=EXACT)
def _ragged_range(d: Draw) -> Arguments:
    rows, dtype = d.size(high=9), d.choice("int32", "float32")
    shapes = [d.choice([rows], [rows], []) for _ in range(3)]
    starts, limits = (d.tensor(shape, dtype, between(-9, 9)) for shape in shapes[:2])
    if d.rarely():
        limits = d.tensor(shapes[1], dtype, NOT_FINITE)
        d.malformed("a range may have a length that is not a number")
    steps = d.tensor(shapes[2], dtype, between(1 if dtype == "int32" else 0.3, 3), exact=True)
    return starts, limits, TensorData(steps.array * d.choice(1, 1, 1, -1, -1, 0), None, dtype)


def _nested_splits(d: Draw) -> list[list[int]]:
    levels = [row_splits(d, d.size(high=6))]
    for _ in range(d.choice(0, 0, 1, 2)):
        levels.append(row_splits(d, levels[-1][-1]))
    return levels


@op("ragged_gather", tolerance=EXACT)
def _ragged_gather(d: Draw) -> Arguments:
    levels = _nested_splits(d)
    values = d.tensor([levels[-1][-1], *d.shape((0, 2), max_elements=6)], NUMERIC)
    indices = d.indices(d.shape((0, 3), max_elements=12), len(levels[0]) - 1 + d.rarely())
    if d.rarely(3):
        levels[-1].reverse()
    return list(map(integers, levels)), values, indices, len(levels) + indices.rank - 1


@op("ragged_tensor_to_tensor", tolerance=EXACT)
def _ragged_to_tensor(d: Draw) -> Arguments:
    levels = _nested_splits(d)
    element = d.shape((1, 2), max_elements=4) if d.rarely(20) else []
    d.differs("ragged values may have axes of their own", element)
    values = d.tensor([levels[-1][-1], *element], NUMERIC)
    default = d.tensor(d.broadcastable(element), values.dtype)
    shape = [d.choice(-1, d.integer(1, 4), d.integer(0, 6)) for _ in range(len(levels) + 1)]
    kinds = [d.choice("ROW_SPLITS", "VALUE_ROWIDS") for _ in levels]
    partitions = [
        integers(
            splits if kind == "ROW_SPLITS" else np.arange(len(splits) - 1).repeat(np.diff(splits))
        )
        for kind, splits in zip(kinds, levels, strict=True)
    ]
    if (kinds[0] == "VALUE_ROWIDS") != d.rarely():
        kinds, partitions = ["FIRST_DIM_SIZE", *kinds], [integers(len(levels[0]) - 1), *partitions]
    return shape + element, values, default, partitions, kinds
