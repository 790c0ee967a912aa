"""Convolutions and their gradients. All six walk the same links between inputs and outputs."""

from collections.abc import Iterator, Sequence
from math import prod
from typing import Any

from .._core.dtypes import to_int32
from .._core.shapes import positions, strides_of
from .._core.types import Shape
from .._core.windows import covered
from .._specs.convolution import (
    Conv,
    ConvBackpropFilter,
    ConvBackpropInput,
    Convolution,
    DepthwiseBackpropFilter,
    DepthwiseBackpropInput,
    DepthwiseConv,
)
from .matmul import dot
from .registry import Array, kernel


def _links(spec: Convolution, x: Shape, filter: Shape, y: Shape) -> Iterator[tuple[int, int, int]]:
    """Where an input pixel, a tap of the filter, and the output pixel that they feed each start."""
    if 0 in x or 0 in filter:
        return
    x_steps, filter_steps = strides_of(x), strides_of(filter)
    geometry = x[1:-1], filter[:-2], spec.strides, spec.dilations, spec.paddings
    for pixel, (batch, *place) in enumerate(positions(y[:-1])):
        for tap, cell in covered(tuple(place), *geometry):
            yield dot((batch, *cell), x_steps), dot(tap, filter_steps), pixel * y[-1]


def _run(x: Array, start: int, length: int) -> Sequence[Any]:
    return x.values[start : start + length]


@kernel(Conv)
def conv(spec: Conv, x: Array, filter: Array) -> list[Any]:
    inputs, outputs = filter.shape[-2:]
    y: list[Any] = [0] * prod(spec.shape)
    for at_x, at_filter, at_y in _links(spec, x.shape, filter.shape, spec.shape):
        pixel, tap = _run(x, at_x, inputs), _run(filter, at_filter, inputs * outputs)
        for out in range(outputs):
            if spec.dtype == "float32":
                y[at_y + out] += dot(pixel, tap[out::outputs])
            else:
                for value, weight in zip(pixel, tap[out::outputs], strict=True):
                    y[at_y + out] = to_int32(y[at_y + out] + value * weight)
    return y


@kernel(ConvBackpropInput)
def conv_backprop_input(spec: ConvBackpropInput, dy: Array, filter: Array) -> list[float]:
    inputs, outputs = filter.shape[-2:]
    dx = [0.0] * prod(spec.shape)
    for at_x, at_filter, at_y in _links(spec, spec.shape, filter.shape, dy.shape):
        pixel = _run(dy, at_y, outputs)
        for channel in range(inputs):
            dx[at_x + channel] += dot(pixel, _run(filter, at_filter + channel * outputs, outputs))
    return dx


@kernel(ConvBackpropFilter)
def conv_backprop_filter(spec: ConvBackpropFilter, x: Array, dy: Array) -> list[float]:
    inputs, outputs = spec.shape[-2:]
    dfilter = [0.0] * prod(spec.shape)
    for at_x, at_filter, at_y in _links(spec, x.shape, spec.shape, dy.shape):
        for channel, value in enumerate(_run(x, at_x, inputs)):
            for out, slope in enumerate(_run(dy, at_y, outputs)):
                dfilter[at_filter + channel * outputs + out] += value * slope
    return dfilter


def _depthwise_links(
    spec: Convolution, x: Shape, filter: Shape, y: Shape
) -> Iterator[tuple[int, int, int]]:
    """The same for single values: each input channel feeds `multiplier` outputs of its own."""
    multiplier = filter[-1]
    for at_x, at_filter, at_y in _links(spec, x, filter, y):
        for out in range(y[-1]):
            yield at_x + out // multiplier, at_filter + out, at_y + out


@kernel(DepthwiseConv)
def depthwise(spec: DepthwiseConv, x: Array, filter: Array) -> list[float]:
    y = [0.0] * prod(spec.shape)
    for at_x, at_filter, at_y in _depthwise_links(spec, x.shape, filter.shape, spec.shape):
        y[at_y] += x.values[at_x] * filter.values[at_filter]
    return y


@kernel(DepthwiseBackpropInput)
def depthwise_backprop_input(spec: DepthwiseBackpropInput, dy: Array, filter: Array) -> list[float]:
    dx = [0.0] * prod(spec.shape)
    for at_x, at_filter, at_y in _depthwise_links(spec, spec.shape, filter.shape, dy.shape):
        dx[at_x] += dy.values[at_y] * filter.values[at_filter]
    return dx


@kernel(DepthwiseBackpropFilter)
def depthwise_backprop_filter(spec: DepthwiseBackpropFilter, x: Array, dy: Array) -> list[float]:
    dfilter = [0.0] * prod(spec.shape)
    for at_x, at_filter, at_y in _depthwise_links(spec, x.shape, spec.shape, dy.shape):
        dfilter[at_filter] += x.values[at_x] * dy.values[at_y]
    return dfilter
