"""A bounded cache."""

from __future__ import annotations

import contextlib
from collections import OrderedDict
from collections.abc import Hashable
from typing import Generic, TypeVar

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Recent(Generic[K, V]):
    """Keeps the values that were used last. A race between threads costs at most a miss."""

    def __init__(self, capacity: int) -> None:
        self._capacity = capacity
        self._values: OrderedDict[K, V] = OrderedDict()

    def __reduce__(self) -> tuple[type[Recent[K, V]], tuple[int]]:
        # A copy starts empty: plans hold addresses, which mean nothing in another process.
        return type(self), (self._capacity,)

    def __len__(self) -> int:
        return len(self._values)

    def get(self, key: K) -> V | None:
        try:
            self._values.move_to_end(key)
            return self._values[key]
        except KeyError:
            return None

    def put(self, key: K, value: V) -> V:
        self._values[key] = value
        with contextlib.suppress(KeyError):
            while len(self._values) > self._capacity:
                self._values.popitem(last=False)
        return value

    def clear(self) -> None:
        self._values.clear()
