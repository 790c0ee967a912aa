"""Gradients of the kernels that write to the places that indices name."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core.tensor import Tensor
from .._specs.movement import Gather
from .._specs.scatter import OneHot, SegmentSum
from .registry import Applied, Gradients, gradient

if TYPE_CHECKING:
    from .._ops.namespace import Ops


@gradient(SegmentSum)
def segment_sum(tf: Ops, op: Applied[SegmentSum]) -> Gradients:
    """Each value gets the gradient of its segment, and zero if it is in none."""
    x, ids = op.inputs

    def of_x() -> Tensor:
        if not (x.size and op.dy.size):
            return tf.zeros(x.shape)
        segments, rows = op.dy.shape[0], x.shape[0]
        width = x.size // rows
        if ids.size == rows:
            return tf.run(Gather(x.shape, "float32", 1, 1, segments, rows, width), op.dy, ids)
        # Each value has its own id, so each column is a batch.
        spec = Gather((width, rows), "float32", width, 1, segments, rows, 1)
        columns = op.dy.as2d(segments, width).transpose(), ids.as2d(rows, width).transpose()
        return tf.run(spec, *columns).transpose().reshape(x.shape)

    return [of_x, None]


@gradient(OneHot)
def one_hot(tf: Ops, op: Applied[OneHot]) -> Gradients:
    return [None]
