"""The process's one wasm memory, and calls into it. `rust-kernels/src/abi.rs` is the other side."""

from __future__ import annotations

import ctypes
import functools
import os
import struct
import threading
from array import array
from collections.abc import Callable, Sequence

from tfjs_reference._core.errors import TfjsError
from tfjs_reference._core.spec import Spec

from .heap import Block, Heap
from .instance import Instance
from .module import load
from .threads import get_threads_count
from .workers import Workers

# The mailbox's words: the command, three details, the status, the program, the table, and room
# for a short table.
STATUS_WORD = 4
_SHORT_TABLE_WORD = 7
_SHORT_TABLE_SLOTS = 4096
RUNNING, _REFUSED = 1, 2


@functools.cache
def _packer(slots: int) -> Callable[..., None]:
    return struct.Struct(f"<{4 + slots}I").pack_into


class Runtime:
    def __init__(self) -> None:
        compiled = load()
        self._main = Instance(compiled)
        self.heap = Heap(compiled.memory, self._main.read_global("__heap_base"), compiled.capacity)
        self.workers = Workers(compiled, self._main, self.heap)
        self.call = self._main.quickest_run()
        # Calls release the GIL, and there is one mailbox and one main stack.
        self.lock = threading.Lock()

        # The memory never moves, so one view covers all that it can ever grow to.
        self.base = ctypes.addressof(compiled.memory.data_ptr().contents)
        self.bytes = memoryview((ctypes.c_ubyte * compiled.capacity).from_address(self.base)).cast(
            "B"
        )
        mailbox: int = self._main.call("mailbox")
        self.mailbox = self.bytes[mailbox:].cast("I")
        self.short_table = mailbox + 4 * _SHORT_TABLE_WORD

        length = self._main.call("describe")
        rules, *families = (
            self.mailbox[_SHORT_TABLE_WORD:].cast("B")[:length].tobytes().splitlines()
        )
        self.rules = {name: i for i, name in enumerate(rules.decode().split())}
        self.kernels = {
            name: family << 8 | i
            for family, names in enumerate(families)
            for i, name in enumerate(names.decode().split())
        }
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(
                before=self._before_fork,
                after_in_parent=self._after_fork,
                after_in_child=self._after_fork,
            )

    def _before_fork(self) -> None:
        """Threads do not survive a fork. Both processes start theirs again when they need them."""
        self.lock.acquire()
        self.workers.stop()
        self.heap.lock.acquire()

    def _after_fork(self) -> None:
        self.heap.lock.release()
        self.lock.release()

    def store(self, data: bytes | memoryview) -> Block:
        """A new block with a copy of some bytes."""
        block = self.heap.allocate(len(data))
        self.bytes[block.address : block.address + len(data)] = data
        return block

    def start_workers(self) -> None:
        with self.lock:
            if not self.workers.started:
                self.workers.start(get_threads_count() - 1)

    def run(self, program: Block, table: Sequence[int], specs: Sequence[Spec]) -> None:
        """Run a program whose slot `i + 1` is at `table[i]`; `specs` has each command's source."""
        address = self.short_table
        if len(table) >= _SHORT_TABLE_SLOTS:
            long_table = self.store(array("I", [0, *table]).tobytes())
            address, table = long_table.address, ()
        pack = _packer(len(table))
        with self.lock:
            pack(self.mailbox, 4 * STATUS_WORD, RUNNING, program.address, address, 0, *table)
            self.call()
            if self.mailbox[STATUS_WORD]:
                raise self.failure(specs)

    def failure(self, specs: Sequence[Spec]) -> TfjsError:
        """Explain why a program stopped early. The caller still holds the lock."""
        command, *details, status = struct.unpack_from("<5i", self.mailbox)
        if status == _REFUSED:
            return specs[int(command)].refusal(*details)
        self._main.call("recover", False)
        self._main.reset_stack()
        start, length, line = self.mailbox[1:4]
        place = f" at {self.bytes[start : start + length].tobytes().decode()}:{line}" * bool(length)
        return TfjsError(
            f"internal fault in the {type(specs[command]).__name__} kernel{place}; please report it"
        )


runtime = Runtime()
