"""Free ranges of addresses, for the heap and for a plan's arena."""

import bisect


class Gaps:
    """Neighbours merge, and a request takes the smallest gap that fits.

    Ctrl-C between the steps of a method can lose a gap, but never hands one out twice, because
    `_by_size` has the last word on what is free.
    """

    def __init__(self) -> None:
        self._by_size: list[tuple[int, int]] = []
        self._end_of: dict[int, int] = {}
        self._start_of: dict[int, int] = {}

    @property
    def total(self) -> int:
        return sum(size for size, _ in self._by_size)

    def fits(self, size: int) -> bool:
        return bool(self._by_size) and self._by_size[-1][0] >= size

    def size_ending_at(self, end: int) -> int:
        start = self._start_of.get(end, end)
        return end - start if self._is_gap(start, end) else 0

    def take(self, size: int) -> int:
        """The start of a range of `size`, which must fit."""
        length, start = self._by_size[bisect.bisect_left(self._by_size, (size, 0))]
        self._remove(start, start + length)
        self.add(start + size, start + length)
        return start

    def add(self, start: int, end: int) -> None:
        if before := self.size_ending_at(start):
            self._remove(start - before, start)
            start -= before
        if self._is_gap(end, after := self._end_of.get(end, end)):
            self._remove(end, after)
            end = after
        if start < end:
            self._end_of[start], self._start_of[end] = end, start
            bisect.insort(self._by_size, (end - start, start))

    def _is_gap(self, start: int, end: int) -> bool:
        at = bisect.bisect_left(self._by_size, (end - start, start))
        return self._by_size[at : at + 1] == [(end - start, start)]

    def _remove(self, start: int, end: int) -> None:
        del self._by_size[bisect.bisect_left(self._by_size, (end - start, start))]
        del self._end_of[start], self._start_of[end]
