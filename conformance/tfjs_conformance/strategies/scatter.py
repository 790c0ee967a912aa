"""Reading and writing the places that indices name, and moving blocks."""

import math

import numpy as np

from . import (
    ALL_DTYPES,
    DEFAULT,
    EXACT,
    NOT_FINITE,
    NUMERIC,
    Arguments,
    Draw,
    TensorData,
    op,
)
from ._differences import note_raw_bytes


def addresses(d: Draw, batch: list[int], bounds: list[int]) -> TensorData:
    """Coordinates into axes of these sizes. Rarely one is out of range."""
    columns = [d.indices(batch, size).array for size in bounds]
    array = np.stack(columns, -1) if bounds else np.zeros([*batch, 0])
    if array.size and d.rarely():
        axis = d.integer(0, len(bounds) - 1)
        array.flat[axis] = d.choice(bounds[axis], -1, 2**31 - 1)
        d.malformed("an index is out of range")
    d.malformed("an index is out of range", array.size and 0 in bounds)
    return TensorData(array, None, "int32")


def _slices(d: Draw, shape: list[int], dtype: str) -> tuple[TensorData, TensorData]:
    """Indices into `shape`, and an update for each."""
    depth = d.integer(not d.rarely(), len(shape))
    batch = d.shape((1, 2), max_elements=40)
    indices = addresses(d, batch, shape[:depth])
    if depth == len(batch) == 1 and d.boolean():
        indices = TensorData(indices.array, batch, "int32")
    return indices, d.tensor(batch + shape[depth:], dtype)


@op("gather_nd", tolerance=EXACT)
def _gather_nd(d: Draw) -> Arguments:
    x = d.tensor(d.shape((1, 4), max_elements=200), ALL_DTYPES[:-1])
    note_raw_bytes(d)
    bounds = x.shape[: d.integer(not d.rarely(), x.rank)]
    return x, d.tensor_like(addresses(d, d.shape((0, 2), max_elements=12), bounds))


@op("scatter_nd", tolerance=EXACT)
def _scatter_nd(d: Draw) -> Arguments:
    shape = d.shape((1, 4), max_elements=80)
    return *_slices(d, shape, d.dtype()), shape


@op("tensor_scatter_update", tolerance=EXACT)
def _tensor_scatter_update(d: Draw) -> Arguments:
    x = d.tensor(d.shape((1, 4), max_elements=80), NUMERIC)
    return x, *_slices(d, x.shape, x.dtype)


@op("sparse_to_dense", tolerance=EXACT)
def _sparse_to_dense(d: Draw) -> Arguments:
    shape, count = d.shape((1, 3), max_elements=200), d.size()
    indices = addresses(d, [count], shape)
    if len(shape) == 1 and d.boolean():
        indices = TensorData(indices.array, [] if count == 1 else [count], "int32")
    values = d.tensor(d.choice([count], [count], []), ALL_DTYPES[:-1])
    note_raw_bytes(d)
    return indices, values, shape, d.optional(d.tensor([], values.dtype))


@op("unsorted_segment_sum")
def _unsorted_segment_sum(d: Draw) -> Arguments:
    x = d.tensor(dtype=NUMERIC, values=NOT_FINITE, rank=(1, 3))
    segments = d.size(not d.rarely(), 9)
    shape = x.shape[:1]
    if d.rarely(15):
        shape = d.choice(shape + x.shape[d.integer(1, x.rank) :], d.broadcastable(x.shape))
    ids = d.indices(shape, segments + 2 * d.rarely(20)).array - d.rarely(20)
    return x, d.tensor_like(TensorData(ids, shape, "int32")), segments


@op("one_hot", tolerance=EXACT)
def _one_hot(d: Draw) -> Arguments:
    depth, dtype = d.size(2 - d.rarely()), d.choice("int32", "float32", "bool")
    indices = d.indices(d.shape((0, 3), max_elements=60), depth + 2)
    on, off = d.integer(-3, 9), d.integer(-3, 9)
    levels = {"int32": (on, off), "float32": (d.number(), d.number()), "bool": (on % 2, off % 2)}
    shifted = TensorData(indices.array - 1, None, "int32")
    if d.boolean():
        return d.tensor_like(shifted), depth
    # The chained method has no dtype, so only whole numbers fit its result.
    d.malformed("a fraction does not fit int32", dtype == "float32")
    return shifted, depth, *levels[dtype], DEFAULT if dtype == "int32" else dtype


@op("diag", tolerance=EXACT)
def _diag(d: Draw) -> Arguments:
    return [d.tensor(d.shape((0, 3), max_elements=20), NUMERIC)]


def _blocks(d: Draw) -> tuple[list[int], list[int], list[int]]:
    """A block shape, how many blocks lie along each axis, and the sizes of the axes after them."""
    rank = d.integer(1, 3)
    counts = [d.size(high=4) for _ in range(rank)]
    return d.integers(rank, 1, 3), counts, d.shape((0, 2), max_elements=5)


def _borders(d: Draw, block: list[int], counts: list[int]) -> list[list[int]]:
    """What to add to, or cut from, the two ends of each axis."""
    before = [d.integer(0, min(2, step * n)) for step, n in zip(block, counts, strict=True)]
    return [
        [first, d.integer(0, min(2, step * n - first))]
        for first, step, n in zip(before, block, counts, strict=True)
    ]


@op("space_to_batch_nd", tolerance=EXACT)
def _space_to_batch_nd(d: Draw) -> Arguments:
    block, counts, rest = _blocks(d)
    paddings = _borders(d, block, counts)
    space = [
        step * n - sum(pair) + d.rarely(2)
        for step, n, pair in zip(block, counts, paddings, strict=True)
    ]
    return d.tensor([d.size(high=2), *space, *rest], NUMERIC), block, paddings


@op("batch_to_space_nd", tolerance=EXACT)
def _batch_to_space_nd(d: Draw) -> Arguments:
    block, counts, rest = _blocks(d)
    batch = math.prod(block) * d.size(high=2) + d.rarely(3)
    return d.tensor([batch, *counts, *rest], NUMERIC), block, _borders(d, block, counts)


@op("depth_to_space", tolerance=EXACT)
def _depth_to_space(d: Draw) -> Arguments:
    size = d.choice(2, 2, 3, 4) - d.rarely(3)
    *space, depth = d.shape(4, max_elements=60)
    x = d.tensor([*space, depth * size * size + d.rarely(3)])
    return x, size, d.optional("NCHW" if d.rarely() else "NHWC")
