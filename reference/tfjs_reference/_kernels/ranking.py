"""The largest values of each row, in the order that tfjs leaves them.

For finite values and a sorted result, all of this amounts to: by falling value, and equal values
by rising index. But an unsorted result shows how tfjs selects. So do NaNs and infinities, which
tfjs compares by subtracting.
"""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .._specs.ranking import InTopK, TopK
from .registry import Array, kernel


class Entry(NamedTuple):
    value: float
    position: int


def _compare(a: Entry, b: Entry) -> float:
    """Negative if `a` comes first. NaN if either is NaN, or both are the same infinity."""
    return (b.value - a.value) or (a.position - b.position)


def _sample(k: int, left: int, right: int) -> tuple[int, int]:
    """A short range around `k`, whose selection gives a pivot near the right one."""
    count, rank = right - left + 1, k - left + 1
    log = math.log(count)
    size = 0.5 * math.exp(2 * log / 3)
    side = (2 * rank > count) - (2 * rank < count)
    shift = 0.5 * math.sqrt(log * size * (count - size) / count) * side
    low = math.floor(k - rank * size / count + shift)
    high = math.floor(k + (count - rank) * size / count + shift)
    return max(left, low), min(right, high)


def _select(entries: list[Entry], k: int, left: int, right: int) -> None:
    """Floyd and Rivest's selection: move what comes before rank `k` to its left."""

    def swap(a: int, b: int) -> None:
        entries[a], entries[b] = entries[b], entries[a]

    while left < right:
        if right - left > 600:
            _select(entries, k, *_sample(k, left, right))
        pivot = entries[k]
        swap(left, k)
        if _compare(entries[right], pivot) > 0:
            swap(left, right)
        low, high = left, right
        while low < high:
            swap(low, high)
            low, high = low + 1, high - 1
            while _compare(entries[low], pivot) < 0:
                low += 1
            while _compare(entries[high], pivot) > 0:
                high -= 1
        if _compare(entries[left], pivot) == 0:
            swap(left, high)
        else:
            high += 1
            swap(high, right)
        if high <= k:
            left = high + 1
        if k <= high:
            right = high - 1


def _sorted(entries: list[Entry]) -> list[Entry]:
    """JavaScript leaves the place of NaN to the engine. For short arrays this is Node's: take the
    first run, and insert the rest by bisection. In long ones, NaN goes last."""
    if not 2 <= len(entries) < 64:
        numbers = [entry for entry in entries if not math.isnan(entry.value)]
        numbers.sort(key=lambda e: (-e.value, e.position if math.isfinite(e.value) else 0))
        return numbers + [entry for entry in entries if math.isnan(entry.value)]
    backwards = _compare(entries[1], entries[0]) < 0
    run = 2
    while run < len(entries) and (_compare(entries[run], entries[run - 1]) < 0) == backwards:
        run += 1
    result = entries[:run][:: -1 if backwards else 1]
    for entry in entries[run:]:
        low, high = 0, len(result)
        while low < high:
            middle = (low + high) // 2
            low, high = (low, middle) if _compare(entry, result[middle]) < 0 else (middle + 1, high)
        result.insert(low, entry)
    return result


def _rows(x: Array) -> Iterator[list[Entry]]:
    size = x.shape[-1]
    for start in range(0, len(x.values), size or 1):
        yield list(map(Entry, x.values[start : start + size], range(size)))


@kernel(TopK)
def top_k(spec: TopK, x: Array) -> tuple[Sequence[Any], Sequence[int]]:
    k = spec.shape[-1]
    best: list[Entry] = []
    for entries in _rows(x):
        if k < len(entries):
            _select(entries, k, 0, len(entries) - 1)
        best += _sorted(entries[:k]) if spec.sorted else entries[:k]
    return [entry.value for entry in best], [entry.position for entry in best]


@kernel(InTopK)
def in_top_k(spec: InTopK, predictions: Array, targets: Array) -> Iterator[bool]:
    for entries, target in zip(_rows(predictions), targets.values, strict=True):
        yield any(entry.position == target for entry in _sorted(entries)[: spec.k])
