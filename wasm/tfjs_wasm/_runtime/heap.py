"""The allocator of wasm memory."""

from __future__ import annotations

import bisect
import threading
from collections import defaultdict

import wasmtime

from tfjs_reference._core.errors import TfjsMemoryError

from .module import PAGE, Memory

ALIGNMENT = 64
_LEAST_GROWTH = 4 * PAGE


def block_size(size: int) -> int:
    """Round up by at most 1/32, so that freed blocks fit later requests exactly."""
    step = max(ALIGNMENT, 1 << max(size.bit_length() - 6, 0))
    return max(-(-size // step), 1) * step


class Block:
    """Owns some memory. Its finalizer may run on any thread at any time, so it only appends."""

    __slots__ = ("address", "bin")

    def __init__(self, address: int, bin: list[int]) -> None:
        self.address = address
        self.bin = bin

    def __del__(self) -> None:
        # Ctrl-C can leave a block half made.
        try:  # noqa: SIM105 (suppress() would cost as much as a small op)
            self.bin.append(self.address)
        except AttributeError:
            pass


class Heap:
    """Freed blocks wait in a bin for their size, and merge into gaps only when memory is short."""

    def __init__(self, memory: Memory, start: int, capacity: int) -> None:
        self._memory = memory
        self._capacity = capacity
        self.lock = threading.Lock()
        self.bins: defaultdict[int, list[int]] = defaultdict(list)
        self._gaps: list[tuple[int, int]] = []
        self._gap_ends: dict[int, int] = {}
        self._gap_starts: dict[int, int] = {}
        self._start = block_size(start)
        self._add_gap(self._start, max(self.size, self._start))

    @property
    def size(self) -> int:
        """The bytes of wasm memory, which never shrinks."""
        return self._memory.data_len()

    @property
    def used(self) -> int:
        """The bytes in live blocks."""
        with self.lock:
            binned = sum(size * len(bin) for size, bin in list(self.bins.items()))
            return self.size - self._start - binned - sum(size for size, _ in self._gaps)

    def allocate(self, size: int) -> Block:
        size = block_size(size)
        bin = self.bins[size]
        try:
            return Block(bin.pop(), bin)
        except IndexError:
            return Block(self.carve(size), bin)

    def carve(self, size: int) -> int:
        """Take the address of a new block, of a size from `block_size`, out of the gaps."""
        with self.lock:
            if not self._has_gap(size):
                self._empty_bins()
            if not self._has_gap(size):
                self._grow(size)
            _, start = self._gaps[bisect.bisect_left(self._gaps, (size, 0))]
            self._add_gap(start + size, self._remove_gap(start))
            return start

    def _has_gap(self, size: int) -> bool:
        return bool(self._gaps) and self._gaps[-1][0] >= size

    def _empty_bins(self) -> None:
        for size, bin in list(self.bins.items()):
            # Other threads pop without the lock, so only popping tells that a bin is empty.
            while True:
                try:
                    start = bin.pop()
                except IndexError:
                    break
                self._add_gap(start, start + size)

    def _grow(self, size: int) -> None:
        end = self.size
        missing = size - (end - self._gap_starts.get(end, end))
        # The last page stays unused, so that the end of a buffer never wraps to address 0.
        room = self._capacity - PAGE - end
        try:
            if missing <= room:
                self._memory.grow(-(-min(max(missing, _LEAST_GROWTH), room) // PAGE))
        except wasmtime.WasmtimeError:
            pass
        if self.size == end:
            raise TfjsMemoryError(
                f"out of wasm memory: no room for {size:,} more bytes in the "
                f"{self._capacity >> 20:,} MiB that this process can address"
            )
        self._add_gap(end, self.size)

    # The order of the steps below means that Ctrl-C between them can lose a gap, but never hand
    # one out twice: `_gaps` has the last word on what is free.

    def _is_gap(self, start: int, end: int) -> bool:
        at = bisect.bisect_left(self._gaps, (end - start, start))
        return self._gaps[at : at + 1] == [(end - start, start)]

    def _add_gap(self, start: int, end: int) -> None:
        if self._is_gap(before := self._gap_starts.get(start, start), start):
            self._remove_gap(before)
            start = before
        if self._is_gap(end, self._gap_ends.get(end, end)):
            end = self._remove_gap(end)
        if start < end:
            self._gap_ends[start], self._gap_starts[end] = end, start
            bisect.insort(self._gaps, (end - start, start))

    def _remove_gap(self, start: int) -> int:
        end = self._gap_ends[start]
        del self._gaps[bisect.bisect_left(self._gaps, (end - start, start))]
        del self._gap_ends[start], self._gap_starts[end]
        return end
