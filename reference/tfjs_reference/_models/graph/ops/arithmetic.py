"""Element-wise ops, reductions, matrix products and transforms."""

from __future__ import annotations

from ..calls import Op

_UNARY = {
    "Abs": "abs",
    "Acos": "acos",
    "Acosh": "acosh",
    "Asin": "asin",
    "Asinh": "asinh",
    "Atan": "atan",
    "Atanh": "atanh",
    "Ceil": "ceil",
    "ComplexAbs": "abs",
    "Cos": "cos",
    "Cosh": "cosh",
    "Elu": "elu",
    "Erf": "erf",
    "Exp": "exp",
    "Expm1": "expm1",
    "Floor": "floor",
    "Imag": "imag",
    "IsFinite": "is_finite",
    "IsInf": "is_inf",
    "IsNan": "is_nan",
    "Log": "log",
    "Log1p": "log1p",
    "LogSoftmax": "log_softmax",
    "LogicalNot": "logical_not",
    "Neg": "neg",
    "OnesLike": "ones_like",
    "Real": "real",
    "Reciprocal": "reciprocal",
    "Relu": "relu",
    "Relu6": "relu6",
    "Round": "round",
    "Rsqrt": "rsqrt",
    "Selu": "selu",
    "Sigmoid": "sigmoid",
    "Sign": "sign",
    "Sin": "sin",
    "Sinh": "sinh",
    "Softmax": "softmax",
    "Softplus": "softplus",
    "Sqrt": "sqrt",
    "Square": "square",
    "Tan": "tan",
    "Tanh": "tanh",
    "ZerosLike": "zeros_like",
}
_BINARY = {
    "Add": "add",
    "AddV2": "add",
    "Atan2": "atan2",
    "BiasAdd": "add",
    "BitwiseAnd": "bitwise_and",
    "Complex": "complex",
    "Div": "div",
    "DivNoNan": "div_no_nan",
    "Equal": "equal",
    "FloorDiv": "floor_div",
    "FloorMod": "mod",
    "Greater": "greater",
    "GreaterEqual": "greater_equal",
    "Less": "less",
    "LessEqual": "less_equal",
    "LogicalAnd": "logical_and",
    "LogicalOr": "logical_or",
    "LowerBound": "lower_bound",
    "Maximum": "maximum",
    "Minimum": "minimum",
    "Mod": "mod",
    "Mul": "mul",
    "NotEqual": "not_equal",
    "Pow": "pow",
    "Prelu": "prelu",
    "RealDiv": "div",
    "SquaredDifference": "squared_difference",
    "Sub": "sub",
    "UpperBound": "upper_bound",
}
_REDUCTIONS = {
    "All": "all",
    "Any": "any",
    "EuclideanNorm": "euclidean_norm",
    "Max": "max",
    "Mean": "mean",
    "Min": "min",
    "Prod": "prod",
    "Sum": "sum",
}


def _unary(name: str) -> Op:
    return Op(lambda tf, c: getattr(tf, name)(c[0]))


def _binary(name: str) -> Op:
    return Op(lambda tf, c: getattr(tf, name)(c[0], c[1]))


def _reduction(name: str) -> Op:
    return Op(lambda tf, c: getattr(tf, name)(c[0], c.array(1), c.flag("keep_dims")), reads=(1,))


def _cumulative(name: str) -> Op:
    return Op(
        lambda tf, c: getattr(tf, name)(c[0], c.integer(1), c.flag("exclusive"), c.flag("reverse")),
        reads=(1,),
    )


_SELECT = Op(lambda tf, c: tf.where(c[0], c[1], c[2]))
_BATCH_MAT_MUL = Op(lambda tf, c: tf.mat_mul(c[0], c[1], c.flag("adj_x"), c.flag("adj_y")))

OPS = {
    **{op: _unary(name) for op, name in _UNARY.items()},
    **{op: _binary(name) for op, name in _BINARY.items()},
    **{op: _reduction(name) for op, name in _REDUCTIONS.items()},
    "AddN": Op(lambda tf, c: tf.add_n(c.tensors())),
    "Cast": Op(lambda tf, c: tf.cast(c[0], c.text("DstT"))),
    "ClipByValue": Op(lambda tf, c: tf.clip_by_value(c[0], c.scalar(1), c.scalar(2)), reads=(1, 2)),
    "LeakyRelu": Op(lambda tf, c: tf.leaky_relu(c[0], c.number("alpha", 0.2))),
    "Select": _SELECT,
    "SelectV2": _SELECT,
    "ArgMax": Op(lambda tf, c: tf.arg_max(c[0], c.integer(1)), reads=(1,)),
    "ArgMin": Op(lambda tf, c: tf.arg_min(c[0], c.integer(1)), reads=(1,)),
    "Cumprod": _cumulative("cumprod"),
    "Cumsum": _cumulative("cumsum"),
    "Bincount": Op(lambda tf, c: tf.bincount(c[0], c[2], c.integer(1)), reads=(1,)),
    "DenseBincount": Op(
        lambda tf, c: tf.dense_bincount(c[0], c[2], c.integer(1), c.flag("binary_output")),
        reads=(1,),
    ),
    "TopKV2": Op(
        lambda tf, c: tf.topk(c[0], c.integer(1), c.attribute("sorted", bool, True)), reads=(1,)
    ),
    "MatMul": Op(
        lambda tf, c: tf.mat_mul(c[0], c[1], c.flag("transpose_a"), c.flag("transpose_b"))
    ),
    "BatchMatMul": _BATCH_MAT_MUL,
    "BatchMatMulV2": _BATCH_MAT_MUL,
    "Einsum": Op(lambda tf, c: tf.einsum(c.text("equation"), *c.tensors())),
    # tfjs takes both widths of the band from input 1.
    "MatrixBandPart": Op(
        lambda tf, c: tf.linalg.band_part(c[0], c.integer(1), c.integer(1)), reads=(1,)
    ),
    "FFT": Op(lambda tf, c: tf.spectral.fft(c[0])),
    "IFFT": Op(lambda tf, c: tf.spectral.ifft(c[0])),
    # tfjs ignores the fft_length input of these two.
    "RFFT": Op(lambda tf, c: tf.spectral.rfft(c[0])),
    "IRFFT": Op(lambda tf, c: tf.spectral.irfft(c[0])),
}
