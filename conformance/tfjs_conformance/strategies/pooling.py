"""Pooling and dilation."""

from .._values import Value
from . import ANY, DEFAULT, EXACT, NOT_FINITE, NUMERIC, Arguments, Draw, TensorData, Values, op
from ._differences import note_rounded_integers


def images(d: Draw, axes: int = 2, *, batched: bool = False, most: int = 1500) -> list[int]:
    """The shape of a batch or, unless it must be `batched`, sometimes of one image."""
    batch, channels = d.choice(1, 1, 1, 2, 3), d.choice(1, 3, d.size(1), d.size(1))
    room, sizes = most // (batch * channels), []
    for _ in range(axes):
        sizes.insert(0, min(d.choice(d.integer(1, 9), d.size(1)), max(room, 1)))
        room //= sizes[0]
    shape = [batch, *sizes, channels]
    if d.rarely(3):
        shape[d.integer(0, axes + 1)] = 0
    return shape[1:] if not batched and d.rarely(20) else shape


def _per_axis(d: Draw, highest: list[int]) -> Value:
    """One number for all axes, or a list."""
    if d.rarely(35):
        return d.integer(1, min(highest))
    return [d.integer(1, high) for high in highest]


def _window(d: Draw, x: TensorData, axes: int) -> Value:
    sizes = x.shape[-1 - axes : -1]
    if d.rarely(10):
        return [max(size, 1) for size in sizes]
    return _per_axis(d, [min(size + d.rarely(10), d.choice(3, 3, 7)) for size in sizes])


def _pad(d: Draw, axes: int = 2) -> Value:
    form = d.choice("valid", "same", "same", "number", "pairs" if axes == 2 else "number")
    if form == "pairs":
        return [[0, 0], d.integers(2, 0, 2), d.integers(2, 0, 2), [0, 0]]
    return d.integer(0, 2) if form == "number" else form


def _rounding(d: Draw, pad: Value) -> Value:
    if isinstance(pad, str) and not d.rarely(3):
        return DEFAULT
    return d.optional(d.choice("floor", "round", "ceil"))


def _pool_arguments(d: Draw, values: Values, *, batched: bool = False) -> list[Value]:
    axes = 3 if d.op.endswith("3d") else 2
    x = d.tensor(images(d, axes, batched=batched), NUMERIC if "max" in d.op else "float32", values)
    if d.op == "max_pool3d":
        note_rounded_integers(d, x)
    return [x, _window(d, x, axes), _per_axis(d, [3] * axes), _pad(d, axes)]


@op("max_pool max_pool3d", tolerance=EXACT)
@op("avg_pool avg_pool3d")
def _plain_pool(d: Draw) -> Arguments:
    arguments = _pool_arguments(d, ANY if "max" in d.op else NOT_FINITE)
    return *arguments, _rounding(d, arguments[-1])


@op("max_pool_with_argmax", tolerance=EXACT)
def _max_pool_with_argmax(d: Draw) -> Arguments:
    x, *geometry = _pool_arguments(d, ANY, batched=True)
    d.differs("indexes are int32, whatever the dtype of x", x.dtype == "bool")
    return x, *geometry, d.optional(d.boolean())


@op("pool")
def _pool(d: Draw) -> Arguments:
    x, pad = d.tensor(images(d), values=NOT_FINITE), _pad(d)
    dilations, strides = DEFAULT, d.optional(_per_axis(d, [3, 3]))
    if d.boolean():
        dilations, strides = _per_axis(d, [3, 3]), strides if d.rarely() else DEFAULT
    return x, _window(d, x, 2), d.choice("max", "avg"), pad, dilations, strides, _rounding(d, pad)


@op("dilation2d", tolerance=EXACT)
def _dilation2d(d: Draw) -> Arguments:
    x = d.tensor(images(d), values=NOT_FINITE)
    window = [d.integer(1, min(size, 4)) for size in x.shape[-3:-1]]
    filter = d.tensor([*window, x.shape[-1]], values=NOT_FINITE)
    return x, filter, _per_axis(d, [3, 3]), _pad(d), d.optional(_per_axis(d, [2, 2]))
