"""Constant and evenly spaced values."""

from collections.abc import Iterator
from math import prod
from typing import Any

from .._core import dtypes
from .._core.types import DType
from .._specs.creation import Fill, Progression
from .registry import kernel


def element(data: bytes, dtype: DType) -> Any:
    """The value that a spec holds as bytes."""
    return data if dtype == "string" else dtypes.decode(data, dtype)[0]


@kernel(Fill)
def fill(spec: Fill) -> list[Any]:
    return [element(spec.value, spec.dtype)] * prod(spec.shape)


@kernel(Progression)
def progression(spec: Progression) -> Iterator[float]:
    rounded = dtypes.to_int32 if spec.dtype == "int32" else dtypes.to_float32
    value = rounded(spec.start)
    for _ in range(spec.shape[0]):
        yield value
        value = rounded(value + spec.step)
