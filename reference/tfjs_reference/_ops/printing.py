"""Showing a tensor."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import dtypes
from .._core.types import TensorLike

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = ["print"]


def print(tf: Ops, x: TensorLike, verbose: bool = False) -> None:
    """Print the values of a tensor, and with `verbose` its dtype and shape too.

    >>> tf.print([1, 2])
    Tensor([1, 2], dtype=float32)
    """
    tf.convert(x, "x", allowed=dtypes.ALL).print(verbose)
