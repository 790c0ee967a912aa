"""Slicing, reversing and gathering."""

from . import ALL_DTYPES, DEFAULT, EXACT, NUMERIC, Arguments, Draw, TensorData, op
from ._differences import note_raw_bytes


def ranked(d: Draw, dtypes: tuple[str, ...] = NUMERIC) -> TensorData:
    """A tensor of the rank that the op's name ends in, as in `slice3d`, or else of any rank."""
    rank = int(d.op[-2]) if d.op[-2].isdigit() and not d.rarely() else None
    return d.tensor(dtype=dtypes, rank=(0, 6) if rank is None else rank)


@op("slice slice1d slice2d slice3d slice4d", tolerance=EXACT)
def _slice(d: Draw) -> Arguments:
    x = ranked(d, ALL_DTYPES)
    note_raw_bytes(d)
    begin = [d.integer(0, size - 1 + d.rarely()) for size in x.shape]
    rests = (size - start for size, start in zip(x.shape, begin, strict=True))
    size = [
        d.choice(rest, -1, d.integer(1, rest), d.integer(0, rest + d.rarely())) for rest in rests
    ]
    if d.op == "slice1d" and x.rank:
        return x, begin[0], size[0]
    if d.op == "slice" and x.rank and d.boolean():
        count = d.integer(1, x.rank)
        return x, d.choice(begin[:count], begin[0]), d.choice(DEFAULT, None, size[:count], size[0])
    return x, begin, size


def _drops_and_strides(*args: Arguments) -> bool:
    strides, shrink_mask = args[3], args[8]
    return bool(shrink_mask) and isinstance(strides, list) and any(s != 1 for s in strides)


@op("strided_slice", tolerance=EXACT)
def _strided_slice(d: Draw) -> Arguments:
    x = d.tensor(dtype=ALL_DTYPES, rank=(1, 6))
    sizes = x.shape[: d.choice(x.rank, x.rank, d.integer(1, x.rank))]
    begin, end, strides = [], [], []
    for size in sizes:
        step = d.choice(1, 1, 1, 2, 3, -1, -2) if not d.rarely(1) else 0
        low, high = d.integer(0, size // 2), size + 1 - d.integer(0, size // 2 + 1)
        first, last = (low, high) if (step > 0) != d.rarely() else (high - 1, low - 1)
        begin.append(first - size * d.rarely(20))
        end.append(last - size * d.rarely(20))
        strides.append(step)
    masks = [d.integer(0, 2 ** len(sizes) - 1) if d.rarely(30) else 0 for _ in range(4)]
    ellipsis = 1 << d.integer(0, len(sizes) - 1) if d.rarely(20) else 3 * d.rarely(2)
    note_raw_bytes(d)
    d.differs_by_arguments("a strided slice may drop an axis and stride", _drops_and_strides)
    return (
        x,
        begin,
        end,
        d.optional(strides) if set(strides) == {1} else strides,
        *masks[:2],
        ellipsis,
        *masks[2:],
    )


@op("reverse reverse1d reverse2d reverse3d reverse4d", tolerance=EXACT)
def _reverse(d: Draw) -> Arguments:
    x = ranked(d)
    return [x] if d.op == "reverse1d" else [x, d.axes(x.rank)]


@op("gather", tolerance=EXACT)
def _gather(d: Draw) -> Arguments:
    x = d.tensor(d.shape((1, 5), max_elements=300), NUMERIC)
    axis = d.integer(0, x.rank - 1)
    batch_dims = d.integer(0, axis)
    shape = x.shape[:batch_dims] + d.shape((0, 2), max_elements=9)
    indices = d.indices(shape, x.shape[axis] + d.rarely())
    if d.rarely(15):
        axis, batch_dims = axis - d.choice(x.rank, 0), batch_dims - d.choice(0, indices.rank)
    return x, d.tensor_like(indices), axis or d.optional(0), batch_dims or d.optional(0)
