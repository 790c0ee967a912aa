"""A lock that a forked child can take."""

import os
from threading import RLock
from weakref import WeakSet


class ForkSafeLock:
    """Take it with `with lock.current`.

    The thread that holds a lock during a fork does not exist in the child, and would never
    release it, so the child gets a new one. What it guards must be whole at every moment.
    """

    def __init__(self) -> None:
        self.current = RLock()
        _locks.add(self)


_locks: WeakSet[ForkSafeLock] = WeakSet()


def _renew() -> None:
    for lock in _locks:
        lock.current = RLock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_renew)
