"""Matrix products."""

from __future__ import annotations

from tfjs_reference._specs.matmul import MatMul

from .._runtime.code import Argument, Buffer, Code
from .elementwise import Finish
from .registry import lowers
from .strided import transposed

PLAIN = Finish()


def finish_arguments(finish: Finish) -> list[Argument]:
    return [finish.bias, float(finish.low), float(finish.high), *finish.chain.arguments()]


def _swapped(code: Code, x: Buffer) -> Buffer:
    *stack, rows, columns = range(len(x.shape))
    return transposed(code, x, [*stack, columns, rows])


@lowers(MatMul)
def mat_mul(
    code: Code, spec: MatMul, out: Buffer, a: Buffer, b: Buffer, finish: Finish = PLAIN
) -> None:
    a = _swapped(code, a) if spec.transpose_a else a
    b = _swapped(code, b) if spec.transpose_b else b
    sizes = *a.shape[-2:], b.shape[-1]
    flops = 2 * out.size * a.shape[-1]
    code.call(f"mat_mul_{out.kind}", out, a, b, *sizes, *finish_arguments(finish), flops=flops)
