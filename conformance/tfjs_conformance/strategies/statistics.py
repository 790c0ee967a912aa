"""Norms and statistics."""

import math

from . import MODERATE, NOT_FINITE, NUMERIC, Arguments, Draw, between, op
from ._differences import ONE_BIT


@op("norm euclidean_norm")
def _norm(d: Draw) -> Arguments:
    x = d.tensor(values=d.choice(MODERATE, MODERATE, NOT_FINITE), rank=(0, 4))
    order = [d.optional(d.choice("euclidean", 1, 2, math.inf, -math.inf, "fro"))]
    axis = d.choice(d.axes(x.rank), sorted(d.permutation(x.rank)[:2]) or None)
    return x, *order[: d.op == "norm"], axis, d.optional(d.boolean())


@op("moments")
def _moments(d: Draw) -> Arguments:
    x = d.tensor(dtype=NUMERIC, values=MODERATE)
    return d.tensor_like(x), d.axes(x.rank), d.optional(d.boolean())


@op("moving_average")
def _moving_average(d: Draw) -> Arguments:
    v = d.tensor(dtype=NUMERIC[:2], values=MODERATE, rank=(0, 3))
    x = d.tensor(v.shape, v.dtype, MODERATE)
    d.differs(ONE_BIT, v.dtype == x.dtype == "bool")
    decay = d.choice(d.real(0, 0.95), d.tensor([], values=between(0, 0.95)))
    return v, x, decay, d.optional(d.integer(1, 50)), d.optional(d.boolean())
