"""The threads that help inside wasm."""

from __future__ import annotations

import contextlib
import threading

import wasmtime

from .heap import Block, Heap
from .instance import STACK_BYTES, Instance
from .module import Compiled, has_room_to_spare


def _serve(instance: Instance, number: int, stack: Block) -> None:
    while True:
        try:
            instance.call("work", number)
            return
        except (wasmtime.Trap, wasmtime.WasmtimeError):
            instance.reset_stack()
            instance.call("recover", True)


class Workers:
    """They start with the first large op. The caller holds the runtime's lock."""

    def __init__(self, compiled: Compiled, main: Instance, heap: Heap) -> None:
        self._compiled, self._main, self._heap = compiled, main, heap
        self._threads: list[threading.Thread] = []
        self.started = False

    def start(self, count: int) -> None:
        self.stop()
        self.started = True
        self._main.call("set_workers", count)
        with contextlib.suppress(MemoryError, RuntimeError):
            for number in range(count):
                # glibc reserves some 70 MiB of address space for each thread.
                if not has_room_to_spare():
                    break
                stack = self._heap.allocate(STACK_BYTES)
                instance = Instance(self._compiled, stack.address + STACK_BYTES)
                thread = threading.Thread(
                    target=_serve, args=(instance, number, stack), name="tfjs_wasm", daemon=True
                )
                thread.start()
                self._threads.append(thread)
        # Tasks are claimed, not assigned, so any number of workers will do.
        self._main.call("set_workers", len(self._threads))

    def stop(self) -> None:
        self.started = False
        self._main.call("set_workers", 0)
        while self._threads:
            self._threads[-1].join()
            self._threads.pop()
