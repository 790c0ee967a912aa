"""Finding and counting values."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

from .._core import dtypes
from .._core.shapes import positions
from .._specs.searching import ArgWhere, Bincount, SearchSorted, Unique
from .registry import Array, kernel


@kernel(Unique)
def unique(spec: Unique, x: Array) -> tuple[list[int], list[int], list[int]]:
    (count,), width = spec.shape, prod(x.shape[1:])
    comparable = [value if value == value else None for value in x.values]
    numbers: dict[tuple[Any, ...], int] = {}
    ids: list[int] = []
    firsts: list[int] = []
    for i in range(count):
        row = tuple(comparable[i * width : (i + 1) * width])
        if row not in numbers:
            numbers[row] = len(firsts)
            firsts.append(i)
        ids.append(numbers[row])
    return ids, firsts + [0] * (count - len(firsts)), [len(firsts)]


@kernel(Bincount)
def bincount(spec: Bincount, x: Array, weights: Array) -> list[Any]:
    size = spec.shape[-1]
    out: list[Any] = [0] * prod(spec.shape)
    for i, value in enumerate(x.values):
        if value < 0:
            raise spec.refusal(value)
        if value < size:
            place = value + (i // x.shape[1] * size if len(spec.shape) == 2 else 0)
            total = out[place] + (weights.values[i] if weights.values else 1)
            (out[place],) = dtypes.store([1 if spec.binary else total], spec.dtype)
    return out


def _bisect(row: Sequence[float], value: float, right: bool) -> int:
    """The first place that `value` does not belong after. A NaN belongs after nothing."""
    return bisect_left(row, True, key=lambda item: not (item <= value if right else item < value))


@kernel(SearchSorted)
def search_sorted(spec: SearchSorted, sequence: Array, values: Array) -> Iterator[int]:
    (rows, count), size = spec.shape, sequence.shape[-1]
    for i in range(rows):
        row = sequence.values[i * size : (i + 1) * size]
        for value in values.values[i * count : (i + 1) * count]:
            yield _bisect(row, value, spec.right)


@kernel(ArgWhere)
def arg_where(spec: ArgWhere, condition: Array) -> Iterator[int]:
    for index, value in zip(positions(condition.shape), condition.values, strict=True):
        if value:
            yield from index
