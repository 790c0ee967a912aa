"""Element-wise math on one tensor."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.shapes import broadcast
from .._core.tensor import Tensor, as_float
from .._core.types import DType, TensorLike
from .._specs.elementwise import Elementwise

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = [
    "cast",
    "abs",
    "neg",
    "sign",
    "square",
    "sqrt",
    "rsqrt",
    "reciprocal",
    "ceil",
    "floor",
    "round",
    "exp",
    "expm1",
    "log",
    "log1p",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
    "asinh",
    "acosh",
    "atanh",
    "is_nan",
    "is_inf",
    "is_finite",
    "erf",
]

# Making a spec costs as much as a small kernel.
_remembered_spec = functools.lru_cache(maxsize=256)(Elementwise)


def elementwise(
    tf: Ops, rule: str, dtype: DType, *inputs: Tensor, params: tuple[float, ...] = ()
) -> Tensor:
    """Run a scalar rule on tensors that already have the dtypes that it needs."""
    shape = broadcast(*[x.shape for x in inputs]) if len(inputs) > 1 else inputs[0].shape
    return tf.run(_remembered_spec(shape, dtype, rule, params), *inputs)


def same_dtype_rule(tf: Ops, rule: str, x: TensorLike, *params: float) -> Tensor:
    """Apply a rule and keep the dtype, as tfjs does even where that truncates the result."""
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    if x.dtype == "bool":
        return cast(tf, same_dtype_rule(tf, rule, cast(tf, x, "int32"), *params), "bool")
    return elementwise(tf, rule, x.dtype, x, params=params)


def float_rule(
    tf: Ops, rule: str, x: TensorLike, *params: float, result: DType = "float32"
) -> Tensor:
    """Apply a rule to `x` cast to float32."""
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    floats = as_float(x)
    return elementwise(tf, rule, result, floats, params=params)


def cast(tf: Ops, x: TensorLike, dtype: DType) -> Tensor:
    """Convert to another numeric dtype. int32 truncates and wraps; a complex loses `imag`.

    >>> tf.cast([1.9, -1.9], "int32")
    Tensor([1, -1], dtype=int32)
    """
    x = tf.convert(x, "x")
    dtype = arguments.choice(dtype, "dtype", dtypes.NUMERIC)
    if dtype == x.dtype:
        return tf.clone(x)
    if dtype == "complex64":
        return tf.as_one_op("cast", tf.complex(cast(tf, x, "float32"), tf.zeros(x.shape)), x)
    if x.dtype == "complex64":
        return tf.as_one_op("cast", cast(tf, tf.real(x), dtype), x)
    return elementwise(tf, f"to_{dtype}", dtype, x)


def abs(tf: Ops, x: TensorLike) -> Tensor:
    """The absolute value, or the magnitude of a complex number.

    >>> tf.abs([-1, 2])
    Tensor([1, 2], dtype=float32)
    """
    x = tf.convert(x, "x")
    if x.dtype == "complex64":
        modulus = elementwise(tf, "hypot", "float32", tf.real(x), tf.imag(x))
        return tf.as_one_op("complex_abs", modulus, x)
    return same_dtype_rule(tf, "abs", x)


def neg(tf: Ops, x: TensorLike) -> Tensor:
    """The negative.

    >>> tf.neg([1, -2])
    Tensor([-1, 2], dtype=float32)
    """
    return same_dtype_rule(tf, "neg", x)


def sign(tf: Ops, x: TensorLike) -> Tensor:
    """-1, 0 or 1 by the sign; 0 for NaN.

    >>> tf.sign([-3, 0, 0.5])
    Tensor([-1, 0, 1], dtype=float32)
    """
    return same_dtype_rule(tf, "sign", x)


def square(tf: Ops, x: TensorLike) -> Tensor:
    """The square.

    >>> tf.square([2, -3])
    Tensor([4, 9], dtype=float32)
    """
    return same_dtype_rule(tf, "square", x)


def sqrt(tf: Ops, x: TensorLike) -> Tensor:
    """The square root.

    >>> tf.sqrt([4, -1])
    Tensor([2, nan], dtype=float32)
    """
    return float_rule(tf, "sqrt", tf.convert(x, "x", "float32"))


def rsqrt(tf: Ops, x: TensorLike) -> Tensor:
    """One over the square root.

    >>> tf.rsqrt([4, 0])
    Tensor([0.5, inf], dtype=float32)
    """
    return float_rule(tf, "rsqrt", tf.convert(x, "x", "float32"))


def reciprocal(tf: Ops, x: TensorLike) -> Tensor:
    """One over each value.

    >>> tf.reciprocal([2, 0])
    Tensor([0.5, inf], dtype=float32)
    """
    return same_dtype_rule(tf, "reciprocal", x)


def ceil(tf: Ops, x: TensorLike) -> Tensor:
    """Round up.

    >>> tf.ceil([0.5, -1.5])
    Tensor([1, -1], dtype=float32)
    """
    return float_rule(tf, "ceil", tf.convert(x, "x", "float32"))


def floor(tf: Ops, x: TensorLike) -> Tensor:
    """Round down.

    >>> tf.floor([0.5, -1.5])
    Tensor([0, -2], dtype=float32)
    """
    return float_rule(tf, "floor", tf.convert(x, "x", "float32"))


def round(tf: Ops, x: TensorLike) -> Tensor:
    """Round to the nearest whole number, and halves to the even one.

    >>> tf.round([0.5, 1.5, 2.6])
    Tensor([0, 2, 3], dtype=float32)
    """
    return same_dtype_rule(tf, "round", x)


def exp(tf: Ops, x: TensorLike) -> Tensor:
    """e to the power of each value.

    >>> tf.exp([0, 1])
    Tensor([1, 2.718282], dtype=float32)
    """
    return float_rule(tf, "exp", x)


def expm1(tf: Ops, x: TensorLike) -> Tensor:
    """`exp(x) - 1`, accurate near 0.

    >>> tf.expm1([0, 1])
    Tensor([0, 1.718282], dtype=float32)
    """
    return same_dtype_rule(tf, "expm1", x)


def log(tf: Ops, x: TensorLike) -> Tensor:
    """The natural logarithm.

    >>> tf.log([1, 2, 0])
    Tensor([0, 0.6931472, -inf], dtype=float32)
    """
    return float_rule(tf, "log", tf.convert(x, "x", "float32"))


def log1p(tf: Ops, x: TensorLike) -> Tensor:
    """`log(1 + x)`, accurate near 0.

    >>> tf.log1p([0, 1])
    Tensor([0, 0.6931472], dtype=float32)
    """
    return same_dtype_rule(tf, "log1p", x)


def sin(tf: Ops, x: TensorLike) -> Tensor:
    """The sine.

    >>> tf.sin([0, 1])
    Tensor([0, 0.841471], dtype=float32)
    """
    return float_rule(tf, "sin", tf.convert(x, "x", "float32"))


def cos(tf: Ops, x: TensorLike) -> Tensor:
    """The cosine.

    >>> tf.cos([0, 1])
    Tensor([1, 0.5403023], dtype=float32)
    """
    return float_rule(tf, "cos", tf.convert(x, "x", "float32"))


def tan(tf: Ops, x: TensorLike) -> Tensor:
    """The tangent.

    >>> tf.tan([0, 1])
    Tensor([0, 1.557408], dtype=float32)
    """
    return float_rule(tf, "tan", tf.convert(x, "x", "float32"))


def asin(tf: Ops, x: TensorLike) -> Tensor:
    """The inverse sine.

    >>> tf.asin([0, 1])
    Tensor([0, 1.570796], dtype=float32)
    """
    return same_dtype_rule(tf, "asin", x)


def acos(tf: Ops, x: TensorLike) -> Tensor:
    """The inverse cosine.

    >>> tf.acos([0, 1])
    Tensor([1.570796, 0], dtype=float32)
    """
    return same_dtype_rule(tf, "acos", x)


def atan(tf: Ops, x: TensorLike) -> Tensor:
    """The inverse tangent.

    >>> tf.atan([0, 1])
    Tensor([0, 0.7853982], dtype=float32)
    """
    return same_dtype_rule(tf, "atan", x)


def sinh(tf: Ops, x: TensorLike) -> Tensor:
    """The hyperbolic sine.

    >>> tf.sinh([0, 1])
    Tensor([0, 1.175201], dtype=float32)
    """
    return same_dtype_rule(tf, "sinh", x)


def cosh(tf: Ops, x: TensorLike) -> Tensor:
    """The hyperbolic cosine.

    >>> tf.cosh([0, 1])
    Tensor([1, 1.543081], dtype=float32)
    """
    return float_rule(tf, "cosh", tf.convert(x, "x", "float32"))


def tanh(tf: Ops, x: TensorLike) -> Tensor:
    """The hyperbolic tangent.

    >>> tf.tanh([0, 1])
    Tensor([0, 0.7615942], dtype=float32)
    """
    return float_rule(tf, "tanh", tf.convert(x, "x", "float32"))


def asinh(tf: Ops, x: TensorLike) -> Tensor:
    """The inverse hyperbolic sine.

    >>> tf.asinh([0, 1])
    Tensor([0, 0.8813736], dtype=float32)
    """
    return same_dtype_rule(tf, "asinh", x)


def acosh(tf: Ops, x: TensorLike) -> Tensor:
    """The inverse hyperbolic cosine.

    >>> tf.acosh([1, 2])
    Tensor([0, 1.316958], dtype=float32)
    """
    return same_dtype_rule(tf, "acosh", x)


def atanh(tf: Ops, x: TensorLike) -> Tensor:
    """The inverse hyperbolic tangent.

    >>> tf.atanh([0, 0.5])
    Tensor([0, 0.5493062], dtype=float32)
    """
    return same_dtype_rule(tf, "atanh", x)


def is_nan(tf: Ops, x: TensorLike) -> Tensor:
    """Whether each value is NaN.

    >>> tf.is_nan([1, float("inf"), float("nan")])
    Tensor([False, False, True], dtype=bool)
    """
    return float_rule(tf, "is_nan", x, result="bool")


def is_inf(tf: Ops, x: TensorLike) -> Tensor:
    """Whether each value is infinite.

    >>> tf.is_inf([1, float("inf"), float("nan")])
    Tensor([False, True, False], dtype=bool)
    """
    return float_rule(tf, "is_inf", x, result="bool")


def is_finite(tf: Ops, x: TensorLike) -> Tensor:
    """Whether each value is neither NaN nor infinite.

    >>> tf.is_finite([1, float("inf"), float("nan")])
    Tensor([True, False, False], dtype=bool)
    """
    return float_rule(tf, "is_finite", x, result="bool")


def erf(tf: Ops, x: TensorLike) -> Tensor:
    """The Gauss error function.

    >>> tf.erf([0, 1])
    Tensor([0, 0.8427007], dtype=float32)
    """
    return float_rule(tf, "erf", tf.convert(x, "x", allowed=("int32", "float32")))
