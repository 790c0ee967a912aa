"""Convolutions and their gradients."""

from __future__ import annotations

from dataclasses import replace
from math import prod

from tfjs_reference._core.shapes import strides_of
from tfjs_reference._specs import convolution as specs

from .._runtime.code import Buffer, Code
from .elementwise import Finish
from .product import PLAIN, finish_arguments, multiply
from .regions import backward_stretches, forward_stretches, window_regions
from .registry import lowers
from .strided import transposed

_MODES = (
    specs.Conv,
    specs.ConvBackpropInput,
    specs.ConvBackpropFilter,
    specs.DepthwiseConv,
    specs.DepthwiseBackpropInput,
    specs.DepthwiseBackpropFilter,
)


def plain(
    code: Code, spec: specs.Convolution, out: Buffer, a: Buffer, b: Buffer, finish: Finish = PLAIN
) -> None:
    mode = [*_MODES].index(type(spec))
    x, filter, y = (t.shape for t in [(a, b, out), (out, b, a), (a, out, b)][mode % 3])
    befores = [before for before, _ in spec.paddings]
    axes = zip(y[1:-1], x[1:-1], filter, spec.strides, spec.dilations, befores, strict=False)
    words = [1, 1, 1, 1, 1, 0] * (3 - len(befores)) + [word for axis in axes for word in axis]
    flops = 2 * prod(y[:-1]) * prod(filter)
    code.call(
        "conv_plain",
        out,
        a,
        b,
        mode,
        x[0],
        x[-1],
        y[-1],
        *words,
        *finish_arguments(finish),
        flops=flops,
    )


for _mode in _MODES[3:]:
    lowers(_mode)(plain)


def _by_tap(filter: Buffer) -> Buffer:
    return filter.view([1, prod(filter.shape[:-2]), *filter.shape[-2:]])


@lowers(specs.Conv)
def conv(
    code: Code, spec: specs.Conv, out: Buffer, x: Buffer, filter: Buffer, finish: Finish = PLAIN
) -> None:
    if out.dtype == "int32":
        return plain(code, spec, out, x, filter)
    window = filter.shape[:-2]
    stretches = forward_stretches(spec, x.shape[1:-1], window, out.shape[1:-1])
    regions = window_regions(stretches, x.shape, window, strides_of(out.shape), x.shape[-1])
    multiply(code, out, x, _by_tap(filter), regions, finish)


@lowers(specs.ConvBackpropInput)
def conv_backprop_input(
    code: Code,
    spec: specs.ConvBackpropInput,
    dx: Buffer,
    dy: Buffer,
    filter: Buffer,
    finish: Finish = PLAIN,
) -> None:
    window = filter.shape[:-2]
    stretches = backward_stretches(spec, dx.shape[1:-1], window, dy.shape[1:-1])
    regions = window_regions(stretches, dy.shape, window, strides_of(dx.shape), dy.shape[-1])
    multiply(code, dx, dy, _by_tap(filter), regions, finish, flipped=True)


@lowers(specs.ConvBackpropFilter)
def conv_backprop_filter(
    code: Code, spec: specs.ConvBackpropFilter, out: Buffer, x: Buffer, dy: Buffer
) -> None:
    """This is a convolution of x by dy, in which batch and channels change roles, as do strides
    and dilations."""
    *space, last = range(1, len(x.shape))
    x, dy = transposed(code, x, [last, *space, 0]), transposed(code, dy, [*space, 0, last])
    swapped = replace(spec, strides=spec.dilations, dilations=spec.strides)
    *tap_steps, channel_step, _ = strides_of(out.shape)
    window = dy.shape[:-2]
    stretches = forward_stretches(swapped, x.shape[1:-1], window, out.shape[:-2])
    regions = window_regions(stretches, x.shape, window, (channel_step, *tap_steps), x.shape[-1])
    multiply(code, out, x, _by_tap(dy), regions)
