"""A node's attributes, which are protocol buffers written as JSON."""

from __future__ import annotations

import base64
from collections.abc import Callable
from typing import Any

from ..._core.errors import TfjsError

# TensorFlow's name and number for a type, and the dtype that tfjs holds it in.
_TYPES = [
    ("DT_FLOAT", 1, "float32"),
    ("DT_DOUBLE", 2, "float32"),
    ("DT_HALF", 19, "float32"),
    ("DT_INT32", 3, "int32"),
    ("DT_UINT8", 4, "int32"),
    ("DT_INT8", 6, "int32"),
    ("DT_INT64", 9, "int32"),
    ("DT_STRING", 7, "string"),
    ("DT_COMPLEX64", 8, "complex64"),
    ("DT_COMPLEX128", 18, "complex64"),
    ("DT_BOOL", 10, "bool"),
]
_DTYPES = {key: dtype for name, number, dtype in _TYPES for key in (name, number)}


def parse_dtype(value: Any) -> str | None:
    """The dtype for a TensorFlow type, or None if tfjs has none."""
    return _DTYPES.get(value) if isinstance(value, (str, int)) else None


def parse_shape(value: Any) -> list[int] | None:
    """A shape with -1 for each unknown size, or None if even the rank is unknown."""
    try:
        if value is None or value.get("unknownRank"):
            return None
        return [int(dim.get("size", 0)) for dim in value.get("dim") or []]
    except (AttributeError, TypeError, ValueError, OverflowError):
        raise TfjsError(f"{value!r:.80} is not a shape") from None


def _parse_text(value: Any) -> str:
    # Like tfjs, read one character from each byte and lower the case.
    data = bytes(list(value)) if isinstance(value, list) else base64.b64decode(value + "==")
    return data.decode("latin-1").lower()


def _parse_function(value: Any) -> str:
    return str(value["name"])


_PARSERS: dict[str, Callable[[Any], Any]] = {
    "i": int,
    "f": float,
    "s": _parse_text,
    "b": bool,
    "shape": parse_shape,
    "type": parse_dtype,
    "func": _parse_function,
}


def parse_attribute(name: str, record: Any) -> Any:
    """An attribute as a plain value; None for the kinds that tfjs does not read."""
    try:
        for field, parse in _PARSERS.items():
            if record.get(field) is not None:
                return parse(record[field])
        items = record.get("list")
        if items is None:
            return None
        for field, parse in _PARSERS.items():
            if items.get(field):
                return [parse(item) for item in items[field]]
        return []
    except (AttributeError, TypeError, ValueError, KeyError, OverflowError):
        raise TfjsError(f"attribute {name!r} is malformed: {record!r:.80}") from None
