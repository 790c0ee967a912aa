"""Activation functions."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.tensor import Tensor
from .._core.types import TensorLike
from .._specs.reduction import Softmax
from .unary import elementwise, float_rule, same_dtype_rule

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = [
    "relu",
    "relu6",
    "elu",
    "selu",
    "sigmoid",
    "softplus",
    "log_sigmoid",
    "leaky_relu",
    "prelu",
    "step",
    "clip_by_value",
    "softmax",
    "log_softmax",
]


def relu(tf: Ops, x: TensorLike) -> Tensor:
    """`max(0, x)`.

    >>> tf.relu([-1, 2])
    Tensor([0, 2], dtype=float32)
    """
    return same_dtype_rule(tf, "relu", x)


def relu6(tf: Ops, x: TensorLike) -> Tensor:
    """`min(max(0, x), 6)`.

    >>> tf.relu6([-1, 2, 7])
    Tensor([0, 2, 6], dtype=float32)
    """
    return same_dtype_rule(tf, "relu6", x)


def elu(tf: Ops, x: TensorLike) -> Tensor:
    """`x` above 0, and `exp(x) - 1` below.

    >>> tf.elu([-1, 2])
    Tensor([-0.6321205, 2], dtype=float32)
    """
    return float_rule(tf, "elu", tf.convert(x, "x", "float32"))


def selu(tf: Ops, x: TensorLike) -> Tensor:
    """The scaled exponential linear unit.

    >>> tf.selu([-1, 2])
    Tensor([-1.111331, 2.101402], dtype=float32)
    """
    return same_dtype_rule(tf, "selu", x)


def sigmoid(tf: Ops, x: TensorLike) -> Tensor:
    """`1 / (1 + exp(-x))`.

    >>> tf.sigmoid([0, 2])
    Tensor([0.5, 0.8807971], dtype=float32)
    """
    return float_rule(tf, "sigmoid", tf.convert(x, "x", "float32"))


def softplus(tf: Ops, x: TensorLike) -> Tensor:
    """`log(1 + exp(x))`.

    >>> tf.softplus([0, 2])
    Tensor([0.6931472, 2.126928], dtype=float32)
    """
    return same_dtype_rule(tf, "softplus", x)


def log_sigmoid(tf: Ops, x: TensorLike) -> Tensor:
    """`log(sigmoid(x))`, without underflow.

    >>> tf.log_sigmoid([0, -200])
    Tensor([-0.6931472, -200], dtype=float32)
    """
    return tf.neg(softplus(tf, tf.neg(x)))


def leaky_relu(tf: Ops, x: TensorLike, alpha: float | None = 0.2) -> Tensor:
    """`x` above 0, and `alpha * x` below.

    >>> tf.leaky_relu([-1, 2])
    Tensor([-0.2, 2], dtype=float32)
    """
    return float_rule(tf, "leaky_relu", x, arguments.number_or_zero(alpha, "alpha"))


def prelu(tf: Ops, x: TensorLike, alpha: TensorLike) -> Tensor:
    """`x` above 0, and `alpha * x` below, with `alpha` a tensor that broadcasts.

    >>> tf.prelu([-1, -1, 2], [0.5, 0.25, 0.5])
    Tensor([-0.5, -0.25, 2], dtype=float32)
    """
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    alpha = tf.convert(alpha, "alpha", allowed=dtypes.REAL)
    return elementwise(tf, "prelu", "float32", x.to_float(), alpha.to_float())


def step(tf: Ops, x: TensorLike, alpha: float | None = 0.0) -> Tensor:
    """1 above 0, and `alpha` elsewhere.

    >>> tf.step([-1, 0, 2], 0.5)
    Tensor([0.5, 0.5, 1], dtype=float32)
    """
    return same_dtype_rule(tf, "step", x, arguments.number_or_zero(alpha, "alpha"))


def clip_by_value(tf: Ops, x: TensorLike, clip_value_min: float, clip_value_max: float) -> Tensor:
    """Limit values to a range. NaN stays NaN.

    >>> tf.clip_by_value([-5, 0.5, 5], 0, 1)
    Tensor([0, 0.5, 1], dtype=float32)
    """
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    low = arguments.number(clip_value_min, "clip_value_min")
    high = arguments.number(clip_value_max, "clip_value_max")
    if not low <= high:
        raise TfjsError(f"clip_value_min ({low:g}) must not be above clip_value_max ({high:g})")
    if low == high:
        return tf.fill(x.shape, low, x.dtype)
    return same_dtype_rule(tf, "clip", x, low, high)


def _check_last_axis(logits: Tensor, axis: int, name: str) -> None:
    if arguments.integer(axis, name) not in (-1, logits.rank - 1):
        raise TfjsError(f"{name} must be the last axis of shape {list(logits.shape)}, got {axis}")
    if not logits.rank:
        raise TfjsError("logits must not be a scalar")


def softmax(tf: Ops, logits: TensorLike, dim: int = -1) -> Tensor:
    """Exponentials scaled to sum to 1 along the last axis.

    >>> tf.softmax([1, 2, 3])
    Tensor([0.09003057, 0.2447285, 0.6652409], dtype=float32)
    """
    logits = tf.convert(logits, "logits", "float32")
    _check_last_axis(logits, dim, "dim")
    return tf.run(Softmax(logits.shape, "float32"), logits)


def log_softmax(tf: Ops, logits: TensorLike, axis: int = -1) -> Tensor:
    """`log(softmax(logits))`, without underflow.

    >>> tf.log_softmax([1, 2, 3])
    Tensor([-2.407606, -1.407606, -0.4076059], dtype=float32)
    """
    logits = tf.convert(logits, "logits", allowed=dtypes.REAL)
    _check_last_axis(logits, axis, "axis")
    logits = logits.to_int() if logits.dtype == "bool" else logits
    shifted = tf.sub(logits, tf.max(logits, -1, True)).to_float()
    result = tf.sub(shifted, tf.log(tf.sum(tf.exp(shifted), -1, True)))
    return tf.as_one_op("log_softmax", result, logits)
