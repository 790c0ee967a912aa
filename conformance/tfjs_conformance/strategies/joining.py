"""Joining and splitting."""

from . import ALL_DTYPES, EXACT, Arguments, Draw, op
from ._differences import ONE_BIT, note_raw_bytes


def _note_empty_complex(d: Draw) -> None:
    d.differs(
        "empty complex tensors can be joined",
        lambda *parts: all(x.dtype == "complex64" and not x.size for x in parts) and parts[1:],
    )


@op("concat concat1d concat2d concat3d concat4d", tolerance=EXACT)
def _concat(d: Draw) -> Arguments:
    shape = d.shape((1, 6) if d.op == "concat" else int(d.op[-2]), max_elements=1100)
    axis, dtype = d.integer(0, len(shape) - 1), d.dtype(ALL_DTYPES)
    sizes = [shape[axis], *(d.size(high=9) for _ in range(d.choice(1, 2, 0, 4)))]
    parts = [d.tensor([*shape[:axis], size, *shape[axis + 1 :]], dtype) for size in sizes]
    _note_empty_complex(d)
    d.differs(ONE_BIT, parts[0].dtype == "bool" and any(x.dtype != "bool" for x in parts))
    if d.op == "concat1d":
        return [parts]
    return parts, d.choice(axis, axis - len(shape)) or d.optional(0)


@op("stack", tolerance=EXACT)
def _stack(d: Draw) -> Arguments:
    shape, dtype = d.shape((0, 5), max_elements=1100), d.dtype(ALL_DTYPES)
    parts = [d.tensor(shape, dtype) for _ in range(d.choice(1, 2, 2, 3, 5, 0))]
    _note_empty_complex(d)
    return parts, d.optional(d.axis(len(shape) + 1))


@op("split", tolerance=EXACT)
def _split(d: Draw) -> Arguments:
    x = d.tensor(dtype=ALL_DTYPES, rank=(1, 6))
    axis = d.integer(-x.rank, x.rank - 1)
    length = x.shape[axis]
    note_raw_bytes(d)
    if d.boolean():
        counts = [count for count in range(1, 9) if length % count == 0]
        return x, d.integer(1, 4) if d.rarely() else d.choice(*counts), axis or d.optional(0)
    cuts = sorted(d.integers(d.integer(0, 3), 0, length))
    sizes = [end - start for start, end in zip([0, *cuts], [*cuts, length], strict=True)]
    sizes = [-1 if d.rarely(15) else size for size in sizes]
    return x, sizes, axis or d.optional(0)


@op("unstack", tolerance=EXACT)
def _unstack(d: Draw) -> Arguments:
    x = d.tensor(d.shape((1, 6), max_elements=260), ALL_DTYPES)
    note_raw_bytes(d)
    d.malformed("complex tensors are not cut, even into no parts", x.dtype == "complex64")
    return x, d.optional(d.axis(x.rank))
