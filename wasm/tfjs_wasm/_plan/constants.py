"""One copy of the packed and folded weights that several plans of a model have in common."""

from __future__ import annotations

from weakref import WeakValueDictionary

from .._runtime.heap import Block
from .._runtime.runtime import runtime

_SAMPLES = 64


class Constant:
    """Holds a block for as long as some plan holds this."""

    def __init__(self, block: Block) -> None:
        self.block = block


_shared: WeakValueDictionary[tuple[int, bytes], Constant] = WeakValueDictionary()


def shared(block: Block, words: int) -> Constant:
    """A constant with the contents of `block`: an earlier one, if there is one."""

    def contents(block: Block) -> memoryview:
        return runtime.bytes[block.address : block.address + 4 * words].cast("I")

    key = words, contents(block)[:: words // _SAMPLES + 1].tobytes()
    earlier = _shared.get(key)
    if earlier and contents(earlier.block) == contents(block):
        return earlier
    constant = _shared[key] = Constant(block)
    return constant
