"""The public setting for the number of threads."""

import os

from tfjs_reference._core import arguments
from tfjs_reference._core.errors import TfjsError

MAX_THREADS = 256
_VARIABLE = "TFJS_WASM_THREADS"

_chosen: int | None = None


def get_threads_count() -> int:
    """How many threads large ops use: by default, one for each core that the process may use."""
    if _chosen is not None:
        return _chosen
    if setting := os.environ.get(_VARIABLE, "").strip():
        if not setting.isdecimal() or not 1 <= int(setting) <= MAX_THREADS:
            raise TfjsError(f"must be a number from 1 to {MAX_THREADS}, got {setting!r}", _VARIABLE)
        return int(setting)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(cores or 1, MAX_THREADS)


def set_threads_count(count: int) -> None:
    """Use `count` threads from now on, the calling one included. Results do not depend on it."""
    from .runtime import runtime

    global _chosen
    try:
        count = arguments.integer(count, "count", 1)
        if count > MAX_THREADS:
            raise TfjsError(f"count must be at most {MAX_THREADS}, got {count}")
    except TfjsError as error:
        error.op = "set_threads_count"
        raise
    with runtime.lock:
        _chosen = count
        runtime.workers.stop()
