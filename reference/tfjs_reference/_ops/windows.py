"""The helpers of `tf.signal` that tfjs exports at its top level."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from .._core import arguments
from .._core.errors import TfjsError
from .._core.tensor import Tensor
from .._specs.signal import CosineWindow

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = ["cosine_window", "enclosing_power_of_two"]


def cosine_window(tf: Ops, window_length: int, a: float, b: float) -> Tensor:
    """`a - b * cos(angle)` over one turn: periodic at even lengths, and symmetric at odd ones.

    >>> tf.cosine_window(3, 2, 1)
    Tensor([1, 3, 1], dtype=float32)
    """
    length = arguments.integer(window_length, "window_length", 0)
    a, b = arguments.number(a, "a"), arguments.number(b, "b")
    return tf.run(CosineWindow((length,), "float32", length - length % 2, a, b))


def enclosing_power_of_two(tf: Ops, value: float) -> int:
    """The least power of two that is not below `value`, rounded down.

    tfjs divides logarithms, which doubles some exact powers, from 2²⁹ on.

    >>> tf.enclosing_power_of_two(400)
    512
    """
    number = arguments.number(value, "value")
    if not 0 <= number < math.inf:
        raise TfjsError(f"value must be finite and not negative, got {number}")
    return math.floor(2 ** math.ceil(math.log(number) / math.log(2))) if number else 0
