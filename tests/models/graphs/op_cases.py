"""One-node graphs, at least one for each op that needs no other node around it."""

import numpy as np

from models.graphs.builder import BOOL, FLOAT, INT, Graph, wave

CASES = {}


def case(op, *inputs, outputs=1, **attrs):
    g = Graph()
    g.node(op, *inputs, name="y", **attrs)
    number = sum(name.partition("-")[0] == op for name in CASES)
    CASES[f"{op}-{number}"] = g, [f"y:{index}" for index in range(outputs)], [{}]


X, ROW, IMAGE, VOLUME = wave(2, 3), wave(3), wave(1, 5, 6, 2), wave(1, 3, 4, 3, 2)
SPECIAL = np.array([np.nan, np.inf, -np.inf, 0, 1.5], "float32")
COMPLEX = wave(2, 4) + 1j * wave(8).reshape(2, 4)
MASK = X > 0

UNARY = """
    Abs Acos Acosh Asin Asinh Atan Atanh Ceil Cos Cosh Elu Erf Exp Expm1 Floor Log Log1p LogSoftmax
    Neg OnesLike Reciprocal Relu Round Rsqrt Selu Sigmoid Sign Sin Sinh Softmax Softplus Sqrt Square
    Tan Tanh ZerosLike Identity Snapshot StopGradient FakeQuantWithMinMaxVars PlaceholderWithDefault
    Shape Size Rank LeakyRelu
"""
for op in UNARY.split():
    case(op, X)
BINARY = """
    Add AddV2 BiasAdd Sub Mul Div RealDiv FloorDiv Mod FloorMod Maximum Minimum Pow Atan2
    SquaredDifference Prelu Greater GreaterEqual Less LessEqual Equal NotEqual
"""
for op in BINARY.split():
    case(op, X, [X[0, 0], 0.5, -1.0])
for op in ("IsNan", "IsInf", "IsFinite"):
    case(op, SPECIAL)
for op in ("Real", "Imag", "ComplexAbs", "FFT", "IFFT"):
    case(op, COMPLEX)
for op in ("Max", "Min", "Mean", "Sum", "Prod", "EuclideanNorm"):
    case(op, wave(2, 3, 2), [0, -1], keep_dims=True)
    case(op, X, 1)
for op in ("All", "Any"):
    case(op, MASK, [0])
for op in ("ArgMax", "ArgMin"):
    case(op, X, -1)
for op in ("Cumsum", "Cumprod"):
    case(op, X, 1, exclusive=True)
    case(op, X, 0, reverse=True)
for op in ("LogicalAnd", "LogicalOr"):
    case(op, MASK, [True, False, True])
for op in ("Select", "SelectV2"):
    case(op, MASK, X, ROW)
for op in ("LowerBound", "UpperBound"):
    case(op, [[0.0, 1, 1, 3]], [[1.0, 2, 9]])
case("Sum", X, np.zeros(0, int))
case("Relu6", X * 5)
case("LeakyRelu", X, alpha=0.3)
case("RealDiv", [7, -7], [2, 2])
case("DivNoNan", X, [0.0, 2, 0])
case("LogicalNot", MASK)
case("AddN", X, X * 2, -X * X)
case("Complex", X, -X)
case("RFFT", wave(2, 6), [4])
case("IRFFT", COMPLEX, [4])
case("ClipByValue", X, -0.5, 1.0)
case("Cast", X, DstT={"type": "DT_INT64"})
case("Cast", [0, 2], DstT=BOOL)
case("Cast", MASK, DstT={"type": 1})
case("TopKV2", X, 2, sorted=True, outputs=2)
case("Bincount", [1, 1, 3, 9], 4, np.zeros(0, int))
case("Bincount", [1, 1, 3], 4, ROW)
case("DenseBincount", [[1, 1], [0, 2]], 3, np.zeros(0), binary_output=True)
case("IdentityN", X, [1, 2], outputs=2)
case("ShapeN", X, ROW, outputs=2)
case("Print", X, ROW, message="seen")
case("NoOp")

case("MatMul", X, X, transpose_b=True)
case("MatMul", X, X, transpose_a=True)
case("BatchMatMul", wave(2, 3, 2), wave(2, 3, 4), adj_x=True)
case("BatchMatMulV2", wave(2, 3, 2), wave(1, 4, 2), adj_y=True)
case("Einsum", X, wave(3, 4), equation="ij,jk->ki", N=2)
case("MatrixBandPart", wave(4, 4), 1, 2)

case("Fill", [2, 3], 1.5, T=FLOAT)
case("Fill", [2], 7, T=INT)
case("Fill", [2], 7)
case("Fill", [2], True, T=BOOL)
case("Fill", [2], np.array("é"), T={"type": "DT_STRING"})
case("LinSpace", 0.0, 1.0, 4)
case("OneHot", [[0, 2], [-1, 1]], 3, 5.0, -1.0, T=FLOAT, axis=0)
case("OneHot", [1], 2, 1, 0)
case("Ones", [2, 1], T=INT)
case("Zeros", [2])
case("Range", 1, 8, 3, Tidx=INT)
case("Range", 1.0, -1.0, -0.5)
case("RandomStandardNormal", [4], seed=7, dtype=FLOAT)
case("TruncatedNormal", [4], seed=7, means=1.0, stddev=2.0, dtype=FLOAT)
case("RandomUniform", [3], minval=4.0, maxval=5.0, dtype=INT)
case("RandomUniformInt", [5], seed=3, minval=2, maxval=30)
case("Multinomial", X, 5, seed=3)

case("BroadcastArgs", [2, 1], [3, 1, 4])
case("BroadcastTo", ROW, [2, 3])
case("EnsureShape", X, [2, 3])
case("Reshape", X, [-1, 2])
case("Reshape", X, [3.0, 2.0])
case("Reshape", [[4.0]], np.zeros(0, int))
case("Reshape", ["a", "b"], [2, 1])
case("ExpandDims", X, -1)
case("Squeeze", wave(1, 2, 1), squeeze_dims=[])
case("Squeeze", wave(1, 2, 1), squeeze_dims=[-1])
case("Squeeze", wave(1, 2, 1), axis=[0])
case("Transpose", wave(2, 3, 2), [1, 2, 0])
case("Tile", X, [2, 1])
case("Tile", [["a", "b"]], [2, 1])
case("Pad", X, [[1, 0], [0, 2]])
case("Pad", X, [[1, 0], [0, 2]], constant_value=3.0)
case("PadV2", X, [[1, 0], [0, 2]], -1.0)
case("MirrorPad", X, [[1, 0], [2, 2]], mode="REFLECT")
case("MirrorPad", X, [[1, 0], [2, 2]], mode="SYMMETRIC")
case("Reverse", X, [False, True])
case("ReverseV2", X, [0])
case("SpaceToBatchND", IMAGE, [2, 3], [[1, 0], [0, 0]])
case("BatchToSpaceND", wave(4, 2, 2, 1), [2, 2], [[0, 1], [0, 0]])
case("DepthToSpace", wave(1, 2, 1, 8), block_size=2, data_format="NHWC")
case("Concat", 1, X, -X, N=2)
case("ConcatV2", X, -X, X * X, -1, N=3)
case("ConcatV2", X, -X, X * X, 0)
case("Pack", X, -X, axis=1)
case("Pack", ROW, -ROW[None])
case("Unpack", X, axis=1, num=3, outputs=3)
case("Split", 1, wave(2, 4), num_split=2, outputs=2)
case("SplitV", wave(2, 4), [1, -1], 1, outputs=2)
case("Slice", X, [0, 1], [-1, 2])
case("StridedSlice", IMAGE, [0, 1, 5], [1, 0, 0], [1, 2, -2], end_mask=2)
case("StridedSlice", X, [1], [2], [1], shrink_axis_mask=1)
case("StridedSlice", IMAGE, [0, 0, 1], [0, 0, 2], [1, 1, 1], ellipsis_mask=1, new_axis_mask=2)
case("StridedSlice", X, [1], [1], [1], begin_mask=1)
case("Gather", X, [1.0, 0.0])
case("GatherV2", X, [[2, 0]], 1)
case("GatherV2", X, [[2], [0]], 1, batch_dims=1)
case("GatherNd", X, [[1, 2], [0, 0]])
case("ScatterNd", [[1], [1], [0]], ROW, [3])
case("TensorScatterUpdate", X, [[1, 1]], [9.0])
case("SparseToDense", [[0, 1]], [2, 2], [4.0], -1)

STEP = {"strides": [1, 2, 1, 1], "padding": "SAME", "dilations": [1, 1, 1, 1]}
SPREAD = {"strides": [1, 1, 1, 1], "padding": "VALID", "dilations": [1, 2, 1, 1]}
EXPLICIT = {**STEP, "padding": "EXPLICIT", "explicit_paddings": [0, 0, 1, 0, 0, 2, 0, 0]}
FILTER, FOUR = wave(2, 3, 2, 4), wave(4)
for attrs in (STEP, SPREAD, EXPLICIT):
    case("Conv2D", IMAGE, FILTER, **attrs)
    case("DepthwiseConv2dNative", IMAGE, wave(2, 3, 2, 2), **attrs)
case("Conv2D", wave(1, 2, 4, 5), FILTER, **{**STEP, "strides": [1, 1, 2, 2]}, data_format="NCHW")
case("DepthwiseConv2d", IMAGE, wave(2, 2, 2, 1), **STEP)
case("Conv1D", wave(1, 6, 2), wave(3, 2, 2), stride=2, padding="SAME")
case("Conv2DBackpropInput", [1, 5, 6, 2], FILTER, wave(1, 3, 6, 4), **STEP)
case("Dilation2D", IMAGE, wave(2, 2, 2), strides=[1, 1, 1, 1], rates=[1, 2, 1, 1], padding="SAME")
case(
    "Conv3D",
    VOLUME,
    wave(2, 2, 1, 2, 2),
    strides=[1, 1, 2, 1, 1],
    dilations=[1, 1, 1, 1, 1],
    padding="VALID",
    data_format="NDHWC",
)
for op, inputs, attrs in [
    ("_FusedConv2D", (IMAGE, FILTER), STEP),
    ("FusedDepthwiseConv2dNative", (IMAGE, wave(2, 3, 2, 2)), EXPLICIT),
    ("_FusedMatMul", (X, wave(4, 3)), {"transpose_b": True}),
]:
    case(op, *inputs, FOUR, fused_ops=["BiasAdd"], num_args=1, **attrs)
    case(op, *inputs, FOUR, -FOUR, fused_ops=["BiasAdd", "Prelu"], num_args=2, **attrs)
    case(op, *inputs, fused_ops=["NoOp", "Relu"], num_args=0, **attrs)
    case(op, *inputs, fused_ops=["Relu"], num_args=0, **attrs)
    for activation in ("Relu", "Relu6", "Elu", "Sigmoid", "LeakyRelu"):
        if (op, activation) == ("FusedDepthwiseConv2dNative", "LeakyRelu"):
            continue  # tfjs loses the slope and gives NaN.
        fused = {"fused_ops": ["BiasAdd", activation], "leakyrelu_alpha": 0.3}
        case(op, *inputs, FOUR, num_args=1, **fused, **attrs)
case("_FusedConv2D", IMAGE, FILTER, FOUR, fused_ops=["NoOp", "Prelu"], num_args=1, **STEP)
for op in ("AvgPool", "MaxPool"):
    case(op, IMAGE, ksize=[1, 3, 2, 1], strides=[1, 2, 2, 1], padding="SAME")
    case(op + "3D", VOLUME, ksize=[1, 2, 3, 1, 1], strides=[1, 1, 1, 2, 1], padding="VALID")
case(
    "MaxPoolWithArgmax",
    wave(2, 2, 4, 1),
    ksize=[1, 2, 2, 1],
    strides=[1, 2, 2, 1],
    padding="VALID",
    include_batch_in_index=True,
    outputs=2,
)
for op in ("FusedBatchNorm", "FusedBatchNormV2", "FusedBatchNormV3"):
    case(op, wave(1, 2, 2, 2), [2.0, 3], [0.5, -1], [0.1, 0.2], [0.01, 4.0])
case("FusedBatchNormV3", wave(1, 2, 2, 2), [2.0, 3], [0.5, -1], [0.1, 0.2], [1.0, 4], epsilon=0.5)
case("LRN", wave(1, 1, 2, 8))
case("LRN", wave(1, 1, 2, 8), depth_radius=1, bias=2.0, alpha=0.3, beta=0.75)
for op in ("ResizeBilinear", "ResizeNearestNeighbor"):
    case(op, IMAGE, [3, 4], align_corners=True)
    case(op, IMAGE, [3, 4], half_pixel_centers=True)
for method in ("bilinear", "nearest"):
    box = [[0.1, 0.2, 0.8, 1.2]]
    case("CropAndResize", IMAGE, box, [0], [2, 3], method=method, extrapolation_value=9.0)
case(
    "ImageProjectiveTransformV3",
    IMAGE,
    [[1.0, 0.5, -1, 0, 1, 0.25, 0, 0]],
    [3, 4],
    7.0,
    interpolation="BILINEAR",
    fill_mode="CONSTANT",
)

BOXES = [[0.0, 0, 1, 1], [0, 0.1, 1, 1.1], [0, 5, 1, 6], [0, 9, 1, 10]], [0.9, 0.8, 0.7, 0.1]
case("NonMaxSuppressionV2", *BOXES, 3, 0.5)
case("NonMaxSuppressionV3", *BOXES, 3, 0.5, 0.2)
case("NonMaxSuppressionV4", *BOXES, 3, 0.5, 0.2, pad_to_max_output_size=True, outputs=2)
case("NonMaxSuppressionV5", *BOXES, 4, 1.0, 0.0, 0.5, outputs=2)
case("Where", [[0.0, 2], [3, 0]])
case("ListDiff", [1, 2, 3, 2], [2], outputs=2)
case("Unique", [3, 1, 3, 2], outputs=2)
case("UniqueV2", [[1, 2, 1], [3, 4, 3]], [1], outputs=2)
case("SparseFillEmptyRows", [[0, 1], [2, 0]], [5, 6], [4, 2], -1, outputs=4)
case("SparseReshape", [[0, 1], [1, 2]], [2, 3], [3, -1], outputs=2)
case("SparseSegmentSum", X, [0, 1, 1], [0, 0, 2])
case("SparseSegmentMean", X, [0, 1, 1], [0, 0, 2])
case("StaticRegexReplace", ["Aa-a"], pattern="A", rewrite="X", replace_global=True)
case("StaticRegexReplace", ["aa"], pattern="a", rewrite="b", replace_global=False)
case("StringSplit", ["a  b", "c"], np.array(" "), skip_empty=False, outputs=3)
case("StringSplit", ["a  b", "c"], np.array(" "), outputs=3)
case("StringToHashBucketFast", ["cat", "dog", ""], num_buckets=1000)
case(
    "StringNGrams",
    ["a", "B", "c"],
    [0, 2, 3],
    separator="é",
    ngram_widths=[1, 2],
    left_pad="LEFT",
    right_pad=">",
    pad_width=-1,
    preserve_short_sequences=False,
    outputs=2,
)
