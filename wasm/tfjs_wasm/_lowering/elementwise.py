"""Chains of element-wise rules. `rust-kernels/src/elementwise` reads them."""

from __future__ import annotations

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from tfjs_reference._core.shapes import broadcast_strides
from tfjs_reference._specs.elementwise import Elementwise

from .._runtime.code import F64, Argument, Buffer, Code
from .._runtime.runtime import runtime
from .registry import lowers
from .strided import merged_axes

MAX_OPERANDS = 12
MAX_STEPS = 16


class Step(NamedTuple):
    """`sources` number the chain's operands first, and then the results of earlier steps."""

    rule: str
    sources: tuple[int, ...]
    params: tuple[float, ...] = ()


class Chain(NamedTuple):
    """Writes its last step to `out`. Operands broadcast to that shape; one may be `out` itself."""

    out: Buffer | None = None
    operands: Sequence[Buffer] = ()
    steps: Sequence[Step] = ()

    def arguments(self) -> list[Argument]:
        """What `Chain::read` reads."""
        arguments: list[Argument] = [self.out, len(self.operands)]
        shape = self.out.shape if self.out else ()
        for operand in self.operands:
            axes = merged_axes(shape, broadcast_strides(operand.shape, shape)) or [[1, 1]]
            arguments += operand, [word for axis in reversed(axes) for word in axis]
        words: list[int] = []
        for rule, sources, params in self.steps:
            words += runtime.rules[rule], *(sources * 3)[:3]
            for param in (*params, 0.0, 0.0)[:2]:
                words += F64(param).words()
        return [*arguments, words]


class Finish(NamedTuple):
    """What a plan has a convolution or a matrix product do to each output while it is in cache.

    In order: add `bias`, which runs along the last axis; clamp to [`low`, `high`], keeping NaN;
    apply `chain`, whose first operand is the output itself.
    """

    bias: Buffer | None = None
    low: float = -inf
    high: float = inf
    chain: Chain = Chain()


@lowers(Elementwise)
def elementwise(code: Code, spec: Elementwise, out: Buffer, *inputs: Buffer) -> None:
    step = Step(f"{spec.rule}_{inputs[0].kind}", tuple(range(len(inputs))), spec.params)
    code.call("elementwise", *Chain(out, inputs, [step]).arguments(), flops=out.size)
