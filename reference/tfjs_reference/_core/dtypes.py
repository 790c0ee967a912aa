"""The five dtypes, and what happens to a value when it is stored as one."""

from __future__ import annotations

import math
from array import array
from collections.abc import Iterable, MutableSequence, Sequence
from typing import Any

from .errors import TfjsTypeError
from .types import DType

# Each holds every value of those before it.
NUMERIC: tuple[DType, ...] = ("bool", "int32", "float32", "complex64")
REAL: tuple[DType, ...] = NUMERIC[:3]
SLICEABLE: tuple[DType, ...] = (*REAL, "string")
ALL: tuple[DType, ...] = (*NUMERIC, "string")

ITEM_BYTES = {"bool": 1, "int32": 4, "float32": 4, "complex64": 8}
_TYPECODES = {"bool": "B", "int32": "i", "float32": "f", "complex64": "f"}


def upcast(a: DType, b: DType) -> DType:
    """The dtype in which values of `a` and `b` meet."""
    if a == b:
        return a
    if "string" in (a, b):
        raise TfjsTypeError(f"cannot combine {a} and {b} tensors")
    return max(a, b, key=NUMERIC.index)


def to_float32(value: float) -> float:
    return array("f", [value])[0]


def to_int32(value: float) -> int:
    """Truncate and wrap, as an Int32Array does; NaN and the infinities become 0."""
    if not isinstance(value, int) and not math.isfinite(value):
        return 0
    return (int(value) + 2**31) % 2**32 - 2**31


def store(values: Iterable[Any], dtype: DType) -> MutableSequence[Any]:
    """Round Python values to `dtype`, as writing them to a JavaScript typed array would."""
    match dtype:
        case "float32":
            return array("f", values)
        case "int32":
            return array("i", map(to_int32, values))
        case "bool":
            return array("B", (v if type(v) is bool else to_int32(v) % 256 != 0 for v in values))
        case "complex64":
            return [complex(to_float32(z.real), to_float32(z.imag)) for z in values]
        case "string":
            return list(values)


def encode(values: Sequence[Any], dtype: DType) -> memoryview:
    """The bytes of numeric values that `store` made."""
    if dtype == "complex64":
        values = array("f", (part for z in values for part in (z.real, z.imag)))
    assert isinstance(values, array)
    return memoryview(values).cast("B")


def decode(data: bytes | memoryview, dtype: DType) -> Sequence[Any]:
    """The inverse of `encode`."""
    values: array[Any] = array(_TYPECODES[dtype])
    values.frombytes(data)
    if dtype == "complex64":
        return list(map(complex, values[::2], values[1::2]))
    return store(values, dtype) if dtype == "bool" else values
