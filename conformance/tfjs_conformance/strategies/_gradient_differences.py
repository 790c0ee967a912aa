"""When tfjs's gradient of a call fails or is wrong: see docs/differences.md."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._values import DEFAULT, Call, TensorData, Value
from ._draw import Draw


def _array(argument: Value) -> Value:
    return argument.array if isinstance(argument, TensorData) else argument


def _broadcasts(a: Any, b: Any, *_: Any) -> bool:
    return np.shape(a) != np.shape(b)


# From a call's arguments, with arrays for tensors and None for defaults.
_FAULTS: dict[str, tuple[str, Callable[..., Any]]] = {
    "maximum minimum squared_difference prelu": ("a broadcast is summed back", _broadcasts),
    "cumsum": ("along any axis", lambda x, axis=None, *_: (axis or 0) != np.ndim(x) - 1),
    "mirror_pad": ("the mirrored copies count", lambda x, paddings, *_: np.any(paddings)),
}


def note_differences(d: Draw, program: Call) -> None:
    args = [None if argument is DEFAULT else _array(argument) for argument in program.args]
    for names, (reason, applies) in _FAULTS.items():
        if program.op in names.split():
            d.differs(f"the gradient of {program.op}: {reason}", applies(*args))
