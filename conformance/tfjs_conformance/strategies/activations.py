"""Activation functions."""

from . import ANY, DEFAULT, EXACT, MODERATE, NOT_FINITE, Arguments, Draw, Tolerance, op
from ._differences import ONE_BIT
from .unary import FEW_ULPS, operand


@op("relu relu6", tolerance=EXACT)
@op("elu selu sigmoid softplus log_sigmoid", tolerance=FEW_ULPS)
def _activation(d: Draw) -> Arguments:
    return [d.tensor_like(operand(d))]


@op("leaky_relu step", tolerance=FEW_ULPS)
def _with_alpha(d: Draw) -> Arguments:
    return operand(d), d.optional(d.number(NOT_FINITE))


@op("prelu", tolerance=FEW_ULPS)
def _prelu(d: Draw) -> Arguments:
    x = operand(d)
    return x, d.tensor_like(d.tensor(d.broadcastable(x.shape)))


@op("clip_by_value", tolerance=EXACT)
def _clip_by_value(d: Draw) -> Arguments:
    bounds = [d.number(), d.number()]
    x = operand(d)
    d.differs(ONE_BIT, x.dtype == "bool" and (max(bounds) < -255 or min(bounds) > 255))
    return x, *(bounds if d.rarely() else sorted(bounds))


@op("softmax log_softmax", tolerance=Tolerance(1e-5, 1e-6))
def _softmax(d: Draw) -> Arguments:
    x = d.tensor(values=d.choice(MODERATE, ANY))
    d.differs(ONE_BIT, d.op == "log_softmax" and x.dtype == "bool")
    return d.tensor_like(x), d.choice(DEFAULT, DEFAULT, -1, x.rank - 1, x.rank - 1, 0)
