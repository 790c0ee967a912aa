"""Convolutions."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.tensor import Tensor, as_float
from .._core.types import Shape, TensorLike
from .._core.windows import Pad, RoundingMode, check_strides_or_dilations, per_axis, place_windows
from .._specs.convolution import Conv, ConvBackpropInput, DepthwiseConv
from .batching import batched, batched_like

if TYPE_CHECKING:
    from .namespace import Ops

__all__ = [
    "conv1d",
    "conv2d",
    "conv3d",
    "depthwise_conv2d",
    "separable_conv2d",
    "conv2d_transpose",
    "conv3d_transpose",
]

DataFormat: TypeAlias = Literal["NHWC", "NCHW"]


def _check_channels(name: str, channels: int, filter: Tensor, axis: int) -> None:
    if channels != filter.shape[axis]:
        raise TfjsError(
            f"{name} has {channels} channels, but a filter of shape {list(filter.shape)} "
            f"needs {filter.shape[axis]}"
        )


def _convolve(
    tf: Ops,
    kind: type[Conv | DepthwiseConv],
    x: Tensor,
    filter: Tensor,
    strides: Any,
    pad: Pad,
    dilations: Any,
    rounding: RoundingMode | None = None,
    *,
    channels_first: bool = False,
) -> Tensor:
    *window, inputs, outputs = filter.shape
    axes = len(window)
    images = batched(tf, x, axes)
    if channels_first:
        images = tf.transpose(images, [0, 2, 3, 1])
    batch, *space, channels = images.shape
    _check_channels("x", channels, filter, -2)
    strides, dilations = per_axis(strides, "strides", axes), per_axis(dilations, "dilations", axes)
    check_strides_or_dilations(strides, dilations)
    out_sizes, *_, paddings = place_windows(
        tuple(space),
        tuple(window),
        strides,
        dilations,
        pad,
        rounding,
        channels_first=channels_first,
    )
    shape = (batch, *out_sizes, outputs * inputs if kind is DepthwiseConv else outputs)
    y = tf.run(kind(shape, x.dtype, strides, dilations, paddings), images, filter)
    return batched_like(tf, tf.transpose(y, [0, 3, 1, 2]) if channels_first else y, x)


def _convolve_2d(
    tf: Ops,
    kind: type[Conv | DepthwiseConv],
    x: TensorLike,
    filter: TensorLike,
    strides: Any,
    pad: Pad,
    data_format: DataFormat,
    dilations: Any,
    rounding: RoundingMode | None,
) -> Tensor:
    x = tf.convert(x, "x", "float32")
    filter = tf.convert(filter, "filter", "float32", rank=4)
    first = arguments.choice(data_format, "data_format", ("NHWC", "NCHW")) == "NCHW"
    return _convolve(tf, kind, x, filter, strides, pad, dilations, rounding, channels_first=first)


def conv1d(
    tf: Ops,
    x: TensorLike,
    filter: TensorLike,
    stride: int,
    pad: Pad,
    data_format: Literal["NWC"] = "NWC",
    dilation: int = 1,
    dim_rounding_mode: RoundingMode | None = None,
) -> Tensor:
    """Convolve x [batch?, width, in] with a filter [width, in, out].

    It runs as `conv2d` on an image of one row, so an explicit `pad` has four pairs, of which the
    third counts, and the only number that `pad` can be is 0.

    >>> tf.conv1d([[1], [2], [3]], [[[1]], [[10]]], 1, "valid")
    Tensor([[21], [32]], dtype=float32)
    """
    x = tf.convert(x, "x", "float32")
    filter = tf.convert(filter, "filter", "float32", rank=3)
    arguments.choice(data_format, "data_format", ("NWC",))
    batch, width, channels = batched(tf, x, 1).shape
    _check_channels("x", channels, filter, -2)
    strides = 1, arguments.integer(stride, "stride", minimum=1)
    dilations = 1, arguments.integer(dilation, "dilation", minimum=1)
    row = tf.reshape(x, (batch, 1, width, channels))
    filter = tf.reshape(filter, (1, *filter.shape))
    y = _convolve(tf, Conv, row, filter, strides, pad, dilations, dim_rounding_mode)
    if y.shape[1] != 1 and y.size:
        raise TfjsError(
            f"pad {arguments.shown(pad)} would also pad the height; "
            "write [[0, 0], [0, 0], [before, after], [0, 0]]"
        )
    return tf.reshape(y, (*x.shape[:-2], *y.shape[2:]))


def conv2d(
    tf: Ops,
    x: TensorLike,
    filter: TensorLike,
    strides: int | Sequence[int],
    pad: Pad,
    data_format: DataFormat = "NHWC",
    dilations: int | Sequence[int] = (1, 1),
    dim_rounding_mode: RoundingMode | None = None,
) -> Tensor:
    """Convolve x [batch?, height, width, in] with a filter [height, width, in, out].

    `pad` is "same", "valid", a number of cells for every side, or a pair for each of four axes.

    >>> tf.conv2d(tf.ones([2, 2, 1]), tf.ones([2, 2, 1, 1]), 1, "same").squeeze()
    Tensor([[4, 2], [2, 1]], dtype=float32)
    """
    return _convolve_2d(
        tf, Conv, x, filter, strides, pad, data_format, dilations, dim_rounding_mode
    )


def conv3d(
    tf: Ops,
    x: TensorLike,
    filter: TensorLike,
    strides: int | Sequence[int],
    pad: Pad,
    data_format: Literal["NDHWC"] = "NDHWC",
    dilations: int | Sequence[int] = (1, 1, 1),
) -> Tensor:
    """Convolve x [batch?, depth, height, width, in] with a filter [depth, height, width, in, out].

    >>> tf.conv3d(tf.ones([3, 2, 2, 1]), tf.ones([2, 2, 2, 1, 1]), 1, "valid").squeeze()
    Tensor([8, 8], dtype=float32)
    """
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    filter = tf.convert(filter, "filter", allowed=dtypes.REAL, rank=5)
    arguments.choice(data_format, "data_format", ("NDHWC",))
    if x.dtype == "bool":
        return conv3d(tf, x.to_int(), filter, strides, pad, data_format, dilations).to_bool()
    if filter.dtype not in ("float32", x.dtype):
        filter = tf.cast(filter, x.dtype)
    return _convolve(tf, Conv, x, filter, strides, pad, dilations)


def depthwise_conv2d(
    tf: Ops,
    x: TensorLike,
    filter: TensorLike,
    strides: int | Sequence[int],
    pad: Pad,
    data_format: DataFormat | None = "NHWC",
    dilations: int | Sequence[int] | None = (1, 1),
    dim_rounding_mode: RoundingMode | None = None,
) -> Tensor:
    """Convolve each channel on its own, with a filter [height, width, in, multiplier].

    >>> tf.depthwise_conv2d([[[1, 2]]], [[[[1, 10], [100, 1000]]]], 1, "valid")
    Tensor([[[1, 10, 200, 2000]]], dtype=float32)
    """
    data_format = "NHWC" if data_format is None else data_format
    dilations = 1 if dilations is None else dilations
    return _convolve_2d(
        tf, DepthwiseConv, x, filter, strides, pad, data_format, dilations, dim_rounding_mode
    )


def separable_conv2d(
    tf: Ops,
    x: TensorLike,
    depthwise_filter: TensorLike,
    pointwise_filter: TensorLike,
    strides: int | Sequence[int],
    pad: Pad,
    dilation: int | Sequence[int] | None = (1, 1),
    data_format: Literal["NHWC"] = "NHWC",
) -> Tensor:
    """`depthwise_conv2d`, then `conv2d` with a filter [1, 1, in * multiplier, out].

    >>> tf.separable_conv2d([[[1, 2]]], [[[[3], [4]]]], [[[[1], [10]]]], 1, "valid")
    Tensor([[[83]]], dtype=float32)
    """
    x = tf.convert(x, "x", "float32")
    depthwise = tf.convert(depthwise_filter, "depthwise_filter", "float32", rank=4)
    pointwise = tf.convert(pointwise_filter, "pointwise_filter", "float32", rank=4)
    arguments.choice(data_format, "data_format", ("NHWC",))
    channels = depthwise.shape[2] * depthwise.shape[3]
    if pointwise.shape[:3] != (1, 1, channels):
        raise TfjsError(
            f"pointwise_filter must have shape [1, 1, {channels}, out], got {list(pointwise.shape)}"
        )
    spread = depthwise_conv2d(tf, batched(tf, x, 2), depthwise, strides, pad, "NHWC", dilation)
    return batched_like(tf, conv2d(tf, spread, pointwise, 1, "valid"), x)


def _transpose(
    tf: Ops,
    axes: int,
    x: TensorLike,
    filter: TensorLike,
    output_shape: Sequence[int],
    strides: Any,
    pad: Pad,
    rounding: RoundingMode | None = None,
) -> Tensor:
    x = tf.convert(x, "x", allowed=dtypes.REAL)
    filter = tf.convert(filter, "filter", allowed=dtypes.REAL, rank=axes + 2)
    dy = batched(tf, x, axes)
    shape: Shape = arguments.integers(output_shape, "output_shape", minimum=0, length=x.rank)
    shape = (1, *shape)[-dy.rank :]
    _check_channels("output_shape", shape[-1], filter, -2)
    _check_channels("x", x.shape[-1], filter, -1)
    strides, ones = per_axis(strides, "strides", axes), (1,) * axes
    windows = place_windows(shape[1:-1], filter.shape[:-2], strides, ones, pad, rounding)
    needed = (shape[0], *windows.out_sizes, x.shape[-1])
    if any(size < least for size, least in zip(dy.shape, needed, strict=True)):
        raise TfjsError(
            f"output_shape {list(shape[-x.rank :])} needs an x of shape {list(needed[-x.rank :])}, "
            f"got {list(x.shape)}"
        )
    if dy.shape != needed:
        # tfjs ignores the excess.
        dy = tf.slice(dy, [0] * dy.rank, needed)
    dy, filter = as_float(dy), as_float(filter)
    spec = ConvBackpropInput(shape, "float32", strides, ones, windows.paddings)
    return batched_like(tf, tf.run(spec, dy, filter), x)


def conv2d_transpose(
    tf: Ops,
    x: TensorLike,
    filter: TensorLike,
    output_shape: Sequence[int],
    strides: int | Sequence[int],
    pad: Pad,
    dim_rounding_mode: RoundingMode | None = None,
) -> Tensor:
    """Spread each pixel of x over a window, with a filter [height, width, out, in].

    This is the gradient of the `conv2d` that takes an input of `output_shape`.

    >>> tf.conv2d_transpose([[[1], [2]]], [[[[1]], [[10]]]], [1, 4, 1], 2, "same").squeeze()
    Tensor([1, 10, 2, 20], dtype=float32)
    """
    return _transpose(tf, 2, x, filter, output_shape, strides, pad, dim_rounding_mode)


def conv3d_transpose(
    tf: Ops,
    x: TensorLike,
    filter: TensorLike,
    output_shape: Sequence[int],
    strides: int | Sequence[int],
    pad: Pad,
) -> Tensor:
    """`conv2d_transpose` for volumes, with a filter [depth, height, width, out, in].

    >>> tf.conv3d_transpose([[[[3]]]], tf.ones([2, 1, 1, 1, 1]), [2, 1, 1, 1], 1, "valid").squeeze()
    Tensor([3, 3], dtype=float32)
    """
    return _transpose(tf, 3, x, filter, output_shape, strides, pad)
