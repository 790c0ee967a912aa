"""Gradients of pooling, dilation, resizing and local response normalization."""

from __future__ import annotations

import itertools
from math import prod
from typing import TYPE_CHECKING

from .._core.tensor import Tensor
from .._core.types import Shape
from .._specs.movement import Gather
from .._specs.normalization import LocalResponse, LocalResponseGrad
from .._specs.pooling import (
    AvgPoolGrad,
    Dilation,
    DilationArgmax,
    DilationGrad,
    MaxPoolGrad,
    Pool,
    PoolArgmax,
)
from .._specs.resizing import Resize, ResizeGrad
from .registry import Applied, Gradients, gradient

if TYPE_CHECKING:
    from .._ops.namespace import Ops


def _picked(tf: Ops, x: Tensor, places: Tensor) -> Tensor:
    """The values at flat positions, and zero for -1."""
    return tf.run(Gather(places.shape, "float32", 1, 1, x.size, places.size, 1), x, places)


@gradient(Pool, "max")
def max_pool(tf: Ops, op: Applied[Pool]) -> Gradients:
    return [tf.run(MaxPoolGrad(op.x.shape, "float32", op.spec), op.x, op.dy)]


@gradient(MaxPoolGrad)
def max_pool_grad(tf: Ops, op: Applied[MaxPoolGrad]) -> Gradients:
    pool = op.spec.forward
    argmax = PoolArgmax(pool.shape, "int32", pool, True)
    return [None, lambda: _picked(tf, op.dy, tf.run(argmax, op.x))]


@gradient(Pool, "avg")
def avg_pool(tf: Ops, op: Applied[Pool]) -> Gradients:
    return [tf.run(AvgPoolGrad(op.x.shape, "float32", op.spec), op.dy)]


def _shares_on_input(tf: Ops, pool: Pool, sizes: Shape) -> Tensor:
    """How much of each window is not padding, as [*spatial axes, 1]."""
    counts, strides, _, paddings = pool.windows
    by_axis = []
    for size, window, count, stride, (before, _) in zip(
        sizes, pool.window, counts, strides, paddings, strict=True
    ):
        starts = range(-before, count * stride - before, stride)
        by_axis.append([max(min(at + window, size) - max(at, 0), 0) / window for at in starts])
    return tf.from_values(map(prod, itertools.product(*by_axis)), (*counts, 1), "float32")


@gradient(AvgPoolGrad)
def avg_pool_grad(tf: Ops, op: Applied[AvgPoolGrad]) -> Gradients:
    """The kernel divides by the whole window, and pooling by the part that is on the input."""
    shares = _shares_on_input(tf, op.spec.forward, op.spec.shape[1:-1])
    return [tf.where(shares > 0, tf.run(op.spec.forward, op.dy) * shares, 0)]


@gradient(Dilation)
def dilation(tf: Ops, op: Applied[Dilation]) -> Gradients:
    x, filter = op.inputs
    return [
        lambda: tf.run(DilationGrad(x.shape, "float32", op.spec, "x"), x, filter, op.dy),
        lambda: tf.run(DilationGrad(filter.shape, "float32", op.spec, "filter"), x, filter, op.dy),
    ]


@gradient(DilationGrad)
def dilation_grad(tf: Ops, op: Applied[DilationGrad]) -> Gradients:
    x, filter, dy = op.inputs
    argmax = DilationArgmax(dy.shape, "int32", op.spec.forward, op.spec.of)
    return [None, None, lambda: _picked(tf, op.dy, tf.run(argmax, x, filter))]


@gradient(Resize)
def resize(tf: Ops, op: Applied[Resize]) -> Gradients:
    convention = op.spec.method, op.spec.align_corners, op.spec.half_pixel_centers
    return [tf.run(ResizeGrad(op.x.shape, "float32", *convention), op.dy)]


@gradient(ResizeGrad)
def resize_grad(tf: Ops, op: Applied[ResizeGrad]) -> Gradients:
    convention = op.spec.method, op.spec.align_corners, op.spec.half_pixel_centers
    return [tf.run(Resize(op.x.shape, "float32", *convention), op.dy)]


def _neighbour_sums(tf: Ops, x: Tensor, radius: int) -> Tensor:
    if radius < 0:
        return tf.zeros(x.shape)
    padded = tf.pad(x, [[0, 0]] * (x.rank - 1) + [[radius, radius]])
    return tf.add_n([padded[..., i : i + x.shape[-1]] for i in range(2 * radius + 1)])


@gradient(LocalResponse)
def local_response(tf: Ops, op: Applied[LocalResponse]) -> Gradients:
    spec, x = op.spec, op.x
    if not tf.thread.tapes:
        return [tf.run(LocalResponseGrad(x.shape, "float32", spec), x, op.y, op.dy)]
    # The same in ops, which the outer tape can differentiate.
    base = spec.bias + spec.alpha * _neighbour_sums(tf, x.square(), spec.radius)
    pull = _neighbour_sums(tf, op.dy * op.y / base, spec.radius)
    return [op.dy * base**-spec.beta - 2 * spec.alpha * spec.beta * x * pull]
