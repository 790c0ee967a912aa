"""Matrix products."""

from typing import Any

from . import MODERATE, NOT_FINITE, NUMERIC, Arguments, Draw, Values, op


def factor_values(d: Draw, terms: int) -> Values:
    """What fills the factors of sums of this many products."""
    d.tolerance(absolute=1e-5 + 2e-6 * terms)
    return NOT_FINITE if d.rarely(15) else MODERATE


def product_arguments(d: Draw, dtype: str | tuple[str, ...]) -> tuple[dict[str, Any], list[int]]:
    """The keywords of a product, and the shape of its result."""
    rows, columns = d.size(), d.size()
    depth = d.integer(1020, 1100) if rows * columns < 20 and d.rarely(10) else d.size()
    stack = d.choice([], [], [], [1], [2], [3], [2, 2], [2, 1, 2]) if rows * depth < 300 else []
    stacks = d.choice(
        (stack, stack), (stack, d.broadcastable(stack)), ([], stack), (stack[1:], stack)
    )
    flags, values = (d.boolean(), d.boolean()), factor_values(d, depth)
    sizes = [rows, depth], [depth + d.rarely(3), columns]
    a, b = (
        d.tensor([*outer, *(inner[::-1] if flag else inner)], dtype, values)
        for outer, inner, flag in zip(stacks, sizes, flags, strict=True)
    )
    return {"a": a, "b": b, "transpose_a": flags[0], "transpose_b": flags[1]}, [
        *stack,
        rows,
        columns,
    ]


@op("mat_mul")
def _mat_mul(d: Draw) -> Arguments:
    return list(product_arguments(d, d.dtype(NUMERIC))[0].values())
