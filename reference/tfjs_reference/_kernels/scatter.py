"""Reading and writing the places that indices name."""

from collections.abc import Iterator
from math import isfinite, nan, prod
from typing import Any

from .._core import dtypes
from .._specs.scatter import Addressed, Diag, GatherND, OneHot, ScatterAdd, ScatterSet, SegmentSum
from .creation import element
from .registry import Array, kernel


def places(spec: Addressed, addresses: Array) -> Iterator[int]:
    """The flat position of each value of each slice that the addresses name."""
    coordinates = iter(addresses.values)
    for _ in range(spec.count):
        row = 0
        for axis, size in enumerate(spec.bounds):
            coordinate = next(coordinates)
            if not 0 <= coordinate < size:
                raise spec.refusal(coordinate, axis)
            row = row * size + coordinate
        yield from range(row * spec.slice, (row + 1) * spec.slice)


@kernel(GatherND)
def gather_nd(spec: GatherND, addresses: Array, x: Array) -> list[Any]:
    return [x.values[place] for place in places(spec, addresses)]


@kernel(ScatterAdd)
def scatter_add(spec: ScatterAdd, addresses: Array, updates: Array) -> list[Any]:
    out: list[Any] = [0] * prod(spec.shape)
    for i, place in enumerate(places(spec, addresses)):
        (out[place],) = dtypes.store([out[place] + updates.values[i]], spec.dtype)
    return out


@kernel(ScatterSet)
def scatter_set(spec: ScatterSet, addresses: Array, updates: Array, start: Array) -> list[Any]:
    out = list(start.values) * (prod(spec.shape) if len(start.values) == 1 else 1)
    for i, place in enumerate(places(spec, addresses)):
        out[place] = updates.values[i % len(updates.values)]
    return out


@kernel(SegmentSum)
def segment_sum(spec: SegmentSum, x: Array, ids: Array) -> Iterator[float]:
    segments, width = spec.shape[0], prod(spec.shape[1:])
    sums = [0.0] * (segments * width)
    # For each column, the segments that hold a value that is not finite.
    spoilers: list[set[int]] = [set() for _ in range(width)]
    for i, value in enumerate(x.values):
        row, column = divmod(i, width)
        segment = ids.values[i if ids.shape == x.shape else row]
        if 0 <= segment < segments:
            sums[segment * width + column] += value
        if not isfinite(value):
            spoilers[column].add(segment)
    for i, total in enumerate(sums):
        segment, column = divmod(i, width)
        yield total if spoilers[column] <= {segment} else nan


@kernel(OneHot)
def one_hot(spec: OneHot, indices: Array) -> list[Any]:
    on, off = element(spec.on, spec.dtype), element(spec.off, spec.dtype)
    return [on if i == index else off for index in indices.values for i in range(spec.shape[-1])]


@kernel(Diag)
def diag(spec: Diag, x: Array) -> list[Any]:
    size = len(x.values)
    return [value if i == j else 0 for i, value in enumerate(x.values) for j in range(size)]
