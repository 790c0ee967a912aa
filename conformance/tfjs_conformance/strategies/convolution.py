"""Convolutions."""

from math import prod
from typing import Any

from . import DEFAULT, Arguments, Draw, TensorData, op
from ._differences import ONE_BIT
from ._windows import images, padding, per_axis, rounding
from .matmul import factor_values

# The reference does about this many multiplications for each input value, at most.
_WORK = 200


def _window(d: Draw, sizes: list[int]) -> list[int]:
    return [d.integer(1, min(size + d.rarely(15), d.choice(3, 3, 6))) for size in sizes]


def convolution_arguments(d: Draw, axes: int, *, depthwise: bool = False) -> dict[str, Any]:
    """The keywords of a convolution with the channels last."""
    shape = images(d, axes, most=500)
    window, inputs = _window(d, shape[-1 - axes : -1]), shape[-1] + d.rarely(2)
    outputs = d.choice(1, 1, 2, 3) if depthwise else d.size(1, max(1, _WORK // prod(window)))
    values = factor_values(d, prod(window) * (1 if depthwise else inputs))
    strides, dilations = per_axis(d, [3] * axes), DEFAULT
    if d.rarely(35):
        strides, dilations = strides if d.rarely() else 1, per_axis(d, [3] * axes)
    return {
        "x": d.tensor(shape, values=values),
        "filter": d.tensor([*window, inputs, outputs], values=values),
        "strides": strides,
        "pad": padding(d, axes),
        "data_format": DEFAULT,
        "dilations": dilations,
    }


def image_arguments(d: Draw) -> dict[str, Any]:
    """The keywords of `conv2d` or `depthwise_conv2d`, fused or not."""
    depthwise = "depthwise" in d.op
    arguments = convolution_arguments(d, 2, depthwise=depthwise)
    pad = arguments["pad"]
    if d.rarely(5 if depthwise else 25):
        x = arguments["x"]
        d.differs("depthwise convolutions honour NCHW", depthwise)
        *batch, height, width, channels = x.shape
        arguments["x"] = TensorData(x.values, [*batch, channels, height, width], x.dtype)
        arguments["data_format"] = "NCHW"
        if isinstance(pad, list):
            arguments["pad"] = [pad[0], pad[3], pad[1], pad[2]]
    return {**arguments, "dim_rounding_mode": rounding(d, pad)}


@op("conv2d depthwise_conv2d")
def _conv2d(d: Draw) -> Arguments:
    return list(image_arguments(d).values())


@op("conv1d")
def _conv1d(d: Draw) -> Arguments:
    x, filter, stride, pad, _, dilation = convolution_arguments(d, 1).values()
    stride, dilation = (step[0] if isinstance(step, list) else step for step in (stride, dilation))
    if not isinstance(pad, str) and not d.rarely(10):
        pad = d.choice(0, [[0, 0], [0, 0], d.integers(2, 0, 3), [0, 0]])
    return x, filter, stride, pad, d.optional("NWC"), dilation, rounding(d, pad)


@op("conv3d")
def _conv3d(d: Draw) -> Arguments:
    arguments = convolution_arguments(d, 3)
    d.differs(ONE_BIT, arguments["x"].dtype == "bool")  # tfjs adds up the terms in a byte.
    return list(arguments.values())


@op("separable_conv2d")
def _separable_conv2d(d: Draw) -> Arguments:
    x, filter, strides, pad, _, dilations = convolution_arguments(d, 2, depthwise=True).values()
    channels = prod(filter.shape[2:])
    pointwise = d.tensor([1, 1, channels, d.size(1)], values=factor_values(d, filter.size))
    return x, filter, pointwise, strides, pad, dilations


@op("conv2d_transpose conv3d_transpose")
def _transposed(d: Draw) -> Arguments:
    axes = 3 if "3d" in d.op else 2
    shape = images(d, axes, most=500)
    sizes = shape[-1 - axes : -1]
    window, strides, pad = _window(d, sizes), per_axis(d, [3] * axes), padding(d, axes)
    mode = rounding(d, pad) if axes == 2 else DEFAULT
    steps = strides if isinstance(strides, list) else [strides] * axes
    pairs = (
        pad[1:-1] if isinstance(pad, list) else [[0 if isinstance(pad, str) else pad] * 2] * axes
    )
    counts = []
    # With one number as the pad, tfjs counts the columns by the height's window and stride.
    by_height = axes == 2 and isinstance(pad, int)
    spans, steps = ([window[0]] * 2, [steps[0]] * 2) if by_height else (window, steps)
    for size, taps, step, pair in zip(sizes, spans, steps, pairs, strict=True):
        room = size - 1 if pad == "same" else size + sum(pair) - taps
        extra = {"ceil": step - 1, "round": step // 2}.get(mode, 0) if isinstance(mode, str) else 0
        d.malformed("the window does not fit the output", room + step < 0)
        counts.append(max(0, (room + extra) // step + 1))
    inputs = d.size(1, max(1, _WORK // prod(window)))
    values = factor_values(d, prod(window) * inputs)
    x = d.tensor([*shape[: -1 - axes], *counts, inputs], values=values)
    filter = d.tensor([*window, shape[-1], inputs], values=values)
    return x, filter, shape, strides, pad, mode
