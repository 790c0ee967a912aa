"""Convolutions and their gradients."""

from __future__ import annotations

from math import prod

from tfjs_reference._specs import convolution as specs

from .._runtime.code import Buffer, Code
from .elementwise import Finish
from .matmul import PLAIN, finish_arguments
from .registry import lowers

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


for _mode in _MODES:
    lowers(_mode)(plain)
