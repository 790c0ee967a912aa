"""For the ops that take one image or a batch of them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core.errors import TfjsError
from .._core.tensor import Tensor

if TYPE_CHECKING:
    from .namespace import Ops


def batched(tf: Ops, x: Tensor, axes: int, name: str = "x") -> Tensor:
    """`x`, which has this many spatial axes, with a batch axis."""
    if x.rank == axes + 2:
        return x
    if x.rank != axes + 1:
        raise TfjsError(
            f"{name} must have rank {axes + 1} or {axes + 2}, got shape {list(x.shape)}"
        )
    return tf.reshape(x, (1, *x.shape))


def batched_like(tf: Ops, y: Tensor, x: Tensor) -> Tensor:
    """`y`, without its batch axis if `x` had none."""
    return y if y.rank == x.rank else tf.reshape(y, y.shape[1:])
