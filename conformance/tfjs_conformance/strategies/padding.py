"""Padding."""

from . import EXACT, NUMERIC, Arguments, Draw, op
from .slicing import ranked


@op("pad pad1d pad2d pad3d pad4d", tolerance=EXACT)
def _pad(d: Draw) -> Arguments:
    x = ranked(d)
    paddings = [d.integers(2, 0, 5 if x.rank < 3 else 1) for _ in x.shape]
    d.malformed("paddings are miscounted", d.op == "pad1d" and x.rank != 1)
    value = d.optional(d.number())
    return x, paddings[0] if d.op == "pad1d" and paddings else paddings, value


@op("mirror_pad", tolerance=EXACT)
def _mirror_pad(d: Draw) -> Arguments:
    x, mode = d.tensor(dtype=NUMERIC), d.choice("reflect", "symmetric")
    widest = [size - (mode == "reflect") + d.rarely(3) for size in x.shape]
    return x, [d.integers(2, 0, min(most, 5 if x.rank < 3 else 1)) for most in widest], mode
