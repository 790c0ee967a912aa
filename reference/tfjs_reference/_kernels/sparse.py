"""Sparse tensors."""

from collections.abc import Iterator
from itertools import groupby
from math import prod
from typing import Any

from .._core import dtypes
from .._core.shapes import strides_of
from .._specs.sparse import CountRows, FillEmptyRows, Readdress, SparseSegments
from .registry import Array, kernel
from .scatter import places


@kernel(CountRows)
def count_rows(spec: CountRows, indices: Array) -> tuple[list[int], list[bool], list[int]]:
    counts = [0] * spec.shape[0]
    for i in range(indices.shape[0]):
        row = indices[i, 0]
        if not 0 <= row < len(counts):
            raise spec.refusal(row)
        counts[row] += 1
    return counts, [not count for count in counts], [indices.shape[0] + counts.count(0)]


@kernel(FillEmptyRows)
def fill_empty_rows(
    spec: FillEmptyRows, indices: Array, values: Array, default: Array, counts: Array
) -> tuple[list[Any], list[int], list[int]]:
    members: list[list[int]] = [[] for _ in counts.values]
    for i in range(spec.count):
        members[indices[i, 0]].append(i)
    new_values: list[Any] = []
    new_indices: list[int] = []
    moved_to = [0] * spec.count
    for row, entries in enumerate(members):
        for i in entries:
            moved_to[i] = len(new_values)
            new_values.append(values.values[i])
            new_indices += indices.values[i * spec.rank : (i + 1) * spec.rank]
        if not entries:
            new_values.append(default.values[0])
            new_indices += [row] + [0] * (spec.rank - 1)
    return new_values, new_indices, moved_to


@kernel(Readdress)
def readdress(spec: Readdress, addresses: Array) -> Iterator[int]:
    axes = list(zip(strides_of(spec.new_shape), spec.new_shape, strict=True))
    for place in places(spec, addresses):
        yield from (place // stride % size for stride, size in axes)


@kernel(SparseSegments)
def sparse_segments(spec: SparseSegments, data: Array, indices: Array, ids: Array) -> list[Any]:
    width = prod(spec.shape[1:])
    out: list[Any] = [0] * prod(spec.shape)
    for segment, members in groupby(range(len(ids.values)), ids.values.__getitem__):
        rows = [indices.values[i] for i in members]
        for column in range(width):
            total = 0
            for row in rows:
                (total,) = dtypes.store([total + data.values[row * width + column]], spec.dtype)
            out[segment * width + column] = total / len(rows) if spec.mean else total
    return out
