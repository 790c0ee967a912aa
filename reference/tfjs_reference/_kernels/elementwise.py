"""Broadcasting a scalar rule over tensors."""

from collections.abc import Iterable, Iterator
from typing import Any

from .._core.shapes import broadcast_strides, offsets
from .._core.types import Shape
from .._specs.elementwise import Elementwise
from .registry import Array, kernel
from .scalar import RULES


def stretched(x: Array, shape: Shape) -> Iterable[Any]:
    """The values of `x`, repeated along the axes that it lacks or has with size 1."""
    if x.shape == shape:
        return x.values
    return (x.values[at] for at in offsets(shape, broadcast_strides(x.shape, shape)))


@kernel(Elementwise)
def elementwise(spec: Elementwise, *inputs: Array) -> Iterator[Any]:
    rule = RULES[spec.rule]
    for values in zip(*(stretched(x, spec.shape) for x in inputs), strict=True):
        yield rule(*values, *spec.params)
