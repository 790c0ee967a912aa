"""Ops as methods of a tensor. Written by tools/generate.py; do not edit."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Literal

    from .._ops.convolution import DataFormat
    from .._ops.namespace import Ops
    from .._ops.ranking import ValuesAndIndices
    from .._specs.pooling import PoolRule
    from .shapes import Layout
    from .tensor import Tensor
    from .types import Axes, DType, Ints, Paddings, TensorLike
    from .windows import Pad, RoundingMode


class Chained:
    __slots__ = ()
    _tf: Ops
    _layout: Layout
    if TYPE_CHECKING:

        def __array__(self) -> Any: ...

    def abs(
        self,
    ) -> Tensor:
        """`abs` with this tensor as its first argument."""
        return self._tf.abs(self)

    def acos(
        self,
    ) -> Tensor:
        """`acos` with this tensor as its first argument."""
        return self._tf.acos(self)

    def acosh(
        self,
    ) -> Tensor:
        """`acosh` with this tensor as its first argument."""
        return self._tf.acosh(self)

    def add(self, b: TensorLike) -> Tensor:
        """`add` with this tensor as its first argument."""
        return self._tf.add(self, b)

    def all(self, axis: Axes = None, keep_dims: bool = False) -> Tensor:
        """`all` with this tensor as its first argument."""
        return self._tf.all(self, axis, keep_dims)

    def any(self, axis: Axes = None, keep_dims: bool = False) -> Tensor:
        """`any` with this tensor as its first argument."""
        return self._tf.any(self, axis, keep_dims)

    def arg_max(self, axis: int = 0) -> Tensor:
        """`arg_max` with this tensor as its first argument."""
        return self._tf.arg_max(self, axis)

    def arg_min(self, axis: int = 0) -> Tensor:
        """`arg_min` with this tensor as its first argument."""
        return self._tf.arg_min(self, axis)

    def asin(
        self,
    ) -> Tensor:
        """`asin` with this tensor as its first argument."""
        return self._tf.asin(self)

    def asinh(
        self,
    ) -> Tensor:
        """`asinh` with this tensor as its first argument."""
        return self._tf.asinh(self)

    def atan(
        self,
    ) -> Tensor:
        """`atan` with this tensor as its first argument."""
        return self._tf.atan(self)

    def atan2(self, b: TensorLike) -> Tensor:
        """`atan2` with this tensor as its first argument."""
        return self._tf.atan2(self, b)

    def atanh(
        self,
    ) -> Tensor:
        """`atanh` with this tensor as its first argument."""
        return self._tf.atanh(self)

    def avg_pool(
        self,
        filter_size: int | Ints,
        strides: int | Ints,
        pad: Pad,
        dim_rounding_mode: RoundingMode | None = None,
    ) -> Tensor:
        """`avg_pool` with this tensor as its first argument."""
        return self._tf.avg_pool(self, filter_size, strides, pad, dim_rounding_mode)

    def batch_norm(
        self,
        mean: TensorLike,
        variance: TensorLike,
        offset: TensorLike | None = None,
        scale: TensorLike | None = None,
        variance_epsilon: float | None = 0.001,
    ) -> Tensor:
        """`batch_norm` with this tensor as its first argument."""
        return self._tf.batch_norm(self, mean, variance, offset, scale, variance_epsilon)

    def batch_to_space_nd(self, block_shape: Ints, crops: Paddings) -> Tensor:
        """`batch_to_space_nd` with this tensor as its first argument."""
        return self._tf.batch_to_space_nd(self, block_shape, crops)

    def broadcast_to(self, shape: Ints) -> Tensor:
        """`broadcast_to` with this tensor as its first argument."""
        return self._tf.broadcast_to(self, shape)

    def cast(self, dtype: DType) -> Tensor:
        """`cast` with this tensor as its first argument."""
        return self._tf.cast(self, dtype)

    def ceil(
        self,
    ) -> Tensor:
        """`ceil` with this tensor as its first argument."""
        return self._tf.ceil(self)

    def clip_by_value(self, clip_value_min: float, clip_value_max: float) -> Tensor:
        """`clip_by_value` with this tensor as its first argument."""
        return self._tf.clip_by_value(self, clip_value_min, clip_value_max)

    def clone(
        self,
    ) -> Tensor:
        """`clone` with this tensor as its first argument."""
        return self._tf.clone(self)

    def conv1d(
        self,
        filter: TensorLike,
        stride: int,
        pad: Pad,
        data_format: Literal["NWC"] = "NWC",
        dilation: int = 1,
        dim_rounding_mode: RoundingMode | None = None,
    ) -> Tensor:
        """`conv1d` with this tensor as its first argument."""
        return self._tf.conv1d(self, filter, stride, pad, data_format, dilation, dim_rounding_mode)

    def conv2d(
        self,
        filter: TensorLike,
        strides: int | Sequence[int],
        pad: Pad,
        data_format: DataFormat = "NHWC",
        dilations: int | Sequence[int] = (1, 1),
        dim_rounding_mode: RoundingMode | None = None,
    ) -> Tensor:
        """`conv2d` with this tensor as its first argument."""
        return self._tf.conv2d(
            self, filter, strides, pad, data_format, dilations, dim_rounding_mode
        )

    def conv2d_transpose(
        self,
        filter: TensorLike,
        output_shape: Sequence[int],
        strides: int | Sequence[int],
        pad: Pad,
        dim_rounding_mode: RoundingMode | None = None,
    ) -> Tensor:
        """`conv2d_transpose` with this tensor as its first argument."""
        return self._tf.conv2d_transpose(
            self, filter, output_shape, strides, pad, dim_rounding_mode
        )

    def cos(
        self,
    ) -> Tensor:
        """`cos` with this tensor as its first argument."""
        return self._tf.cos(self)

    def cosh(
        self,
    ) -> Tensor:
        """`cosh` with this tensor as its first argument."""
        return self._tf.cosh(self)

    def cumprod(self, axis: int = 0, exclusive: bool = False, reverse: bool = False) -> Tensor:
        """`cumprod` with this tensor as its first argument."""
        return self._tf.cumprod(self, axis, exclusive, reverse)

    def cumsum(self, axis: int = 0, exclusive: bool = False, reverse: bool = False) -> Tensor:
        """`cumsum` with this tensor as its first argument."""
        return self._tf.cumsum(self, axis, exclusive, reverse)

    def depth_to_space(self, block_size: int, data_format: str = "NHWC") -> Tensor:
        """`depth_to_space` with this tensor as its first argument."""
        return self._tf.depth_to_space(self, block_size, data_format)

    def depthwise_conv2d(
        self,
        filter: TensorLike,
        strides: int | Sequence[int],
        pad: Pad,
        data_format: DataFormat | None = "NHWC",
        dilations: int | Sequence[int] | None = (1, 1),
        dim_rounding_mode: RoundingMode | None = None,
    ) -> Tensor:
        """`depthwise_conv2d` with this tensor as its first argument."""
        return self._tf.depthwise_conv2d(
            self, filter, strides, pad, data_format, dilations, dim_rounding_mode
        )

    def dilation2d(
        self,
        filter: TensorLike,
        strides: int | Ints,
        pad: Pad,
        dilations: int | Ints = 1,
        data_format: str = "NHWC",
    ) -> Tensor:
        """`dilation2d` with this tensor as its first argument."""
        return self._tf.dilation2d(self, filter, strides, pad, dilations, data_format)

    def div(self, b: TensorLike) -> Tensor:
        """`div` with this tensor as its first argument."""
        return self._tf.div(self, b)

    def div_no_nan(self, b: TensorLike) -> Tensor:
        """`div_no_nan` with this tensor as its first argument."""
        return self._tf.div_no_nan(self, b)

    def dot(self, t2: TensorLike) -> Tensor:
        """`dot` with this tensor as its first argument."""
        return self._tf.dot(self, t2)

    def elu(
        self,
    ) -> Tensor:
        """`elu` with this tensor as its first argument."""
        return self._tf.elu(self)

    def equal(self, b: TensorLike) -> Tensor:
        """`equal` with this tensor as its first argument."""
        return self._tf.equal(self, b)

    def erf(
        self,
    ) -> Tensor:
        """`erf` with this tensor as its first argument."""
        return self._tf.erf(self)

    def euclidean_norm(self, axis: Axes = None, keep_dims: bool = False) -> Tensor:
        """`euclidean_norm` with this tensor as its first argument."""
        return self._tf.euclidean_norm(self, axis, keep_dims)

    def exp(
        self,
    ) -> Tensor:
        """`exp` with this tensor as its first argument."""
        return self._tf.exp(self)

    def expand_dims(self, axis: int = 0) -> Tensor:
        """`expand_dims` with this tensor as its first argument."""
        return self._tf.expand_dims(self, axis)

    def expm1(
        self,
    ) -> Tensor:
        """`expm1` with this tensor as its first argument."""
        return self._tf.expm1(self)

    def floor(
        self,
    ) -> Tensor:
        """`floor` with this tensor as its first argument."""
        return self._tf.floor(self)

    def floor_div(self, b: TensorLike) -> Tensor:
        """`floor_div` with this tensor as its first argument."""
        return self._tf.floor_div(self, b)

    def gather(self, indices: TensorLike, axis: int = 0, batch_dims: int = 0) -> Tensor:
        """`gather` with this tensor as its first argument."""
        return self._tf.gather(self, indices, axis, batch_dims)

    def greater(self, b: TensorLike) -> Tensor:
        """`greater` with this tensor as its first argument."""
        return self._tf.greater(self, b)

    def greater_equal(self, b: TensorLike) -> Tensor:
        """`greater_equal` with this tensor as its first argument."""
        return self._tf.greater_equal(self, b)

    def is_finite(
        self,
    ) -> Tensor:
        """`is_finite` with this tensor as its first argument."""
        return self._tf.is_finite(self)

    def is_inf(
        self,
    ) -> Tensor:
        """`is_inf` with this tensor as its first argument."""
        return self._tf.is_inf(self)

    def is_nan(
        self,
    ) -> Tensor:
        """`is_nan` with this tensor as its first argument."""
        return self._tf.is_nan(self)

    def leaky_relu(self, alpha: float | None = 0.2) -> Tensor:
        """`leaky_relu` with this tensor as its first argument."""
        return self._tf.leaky_relu(self, alpha)

    def less(self, b: TensorLike) -> Tensor:
        """`less` with this tensor as its first argument."""
        return self._tf.less(self, b)

    def less_equal(self, b: TensorLike) -> Tensor:
        """`less_equal` with this tensor as its first argument."""
        return self._tf.less_equal(self, b)

    def local_response_normalization(
        self,
        depth_radius: int | None = 5,
        bias: float | None = 1,
        alpha: float | None = 1,
        beta: float | None = 0.5,
    ) -> Tensor:
        """`local_response_normalization` with this tensor as its first argument."""
        return self._tf.local_response_normalization(self, depth_radius, bias, alpha, beta)

    def log(
        self,
    ) -> Tensor:
        """`log` with this tensor as its first argument."""
        return self._tf.log(self)

    def log1p(
        self,
    ) -> Tensor:
        """`log1p` with this tensor as its first argument."""
        return self._tf.log1p(self)

    def log_sigmoid(
        self,
    ) -> Tensor:
        """`log_sigmoid` with this tensor as its first argument."""
        return self._tf.log_sigmoid(self)

    def log_softmax(self, axis: int = -1) -> Tensor:
        """`log_softmax` with this tensor as its first argument."""
        return self._tf.log_softmax(self, axis)

    def log_sum_exp(self, axis: Axes = None, keep_dims: bool = False) -> Tensor:
        """`log_sum_exp` with this tensor as its first argument."""
        return self._tf.log_sum_exp(self, axis, keep_dims)

    def logical_and(self, b: TensorLike) -> Tensor:
        """`logical_and` with this tensor as its first argument."""
        return self._tf.logical_and(self, b)

    def logical_not(
        self,
    ) -> Tensor:
        """`logical_not` with this tensor as its first argument."""
        return self._tf.logical_not(self)

    def logical_or(self, b: TensorLike) -> Tensor:
        """`logical_or` with this tensor as its first argument."""
        return self._tf.logical_or(self, b)

    def logical_xor(self, b: TensorLike) -> Tensor:
        """`logical_xor` with this tensor as its first argument."""
        return self._tf.logical_xor(self, b)

    def mat_mul(
        self, b: TensorLike, transpose_a: bool = False, transpose_b: bool = False
    ) -> Tensor:
        """`mat_mul` with this tensor as its first argument."""
        return self._tf.mat_mul(self, b, transpose_a, transpose_b)

    def max(self, axis: Axes = None, keep_dims: bool = False) -> Tensor:
        """`max` with this tensor as its first argument."""
        return self._tf.max(self, axis, keep_dims)

    def max_pool(
        self,
        filter_size: int | Ints,
        strides: int | Ints,
        pad: Pad,
        dim_rounding_mode: RoundingMode | None = None,
    ) -> Tensor:
        """`max_pool` with this tensor as its first argument."""
        return self._tf.max_pool(self, filter_size, strides, pad, dim_rounding_mode)

    def maximum(self, b: TensorLike) -> Tensor:
        """`maximum` with this tensor as its first argument."""
        return self._tf.maximum(self, b)

    def mean(self, axis: Axes = None, keep_dims: bool = False) -> Tensor:
        """`mean` with this tensor as its first argument."""
        return self._tf.mean(self, axis, keep_dims)

    def min(self, axis: Axes = None, keep_dims: bool = False) -> Tensor:
        """`min` with this tensor as its first argument."""
        return self._tf.min(self, axis, keep_dims)

    def minimum(self, b: TensorLike) -> Tensor:
        """`minimum` with this tensor as its first argument."""
        return self._tf.minimum(self, b)

    def mirror_pad(self, paddings: Paddings, mode: str) -> Tensor:
        """`mirror_pad` with this tensor as its first argument."""
        return self._tf.mirror_pad(self, paddings, mode)

    def mod(self, b: TensorLike) -> Tensor:
        """`mod` with this tensor as its first argument."""
        return self._tf.mod(self, b)

    def mul(self, b: TensorLike) -> Tensor:
        """`mul` with this tensor as its first argument."""
        return self._tf.mul(self, b)

    def neg(
        self,
    ) -> Tensor:
        """`neg` with this tensor as its first argument."""
        return self._tf.neg(self)

    def norm(
        self, ord: float | str = "euclidean", axis: Axes = None, keep_dims: bool = False
    ) -> Tensor:
        """`norm` with this tensor as its first argument."""
        return self._tf.norm(self, ord, axis, keep_dims)

    def not_equal(self, b: TensorLike) -> Tensor:
        """`not_equal` with this tensor as its first argument."""
        return self._tf.not_equal(self, b)

    def one_hot(
        self, depth: int, on_value: float = 1, off_value: float = 0, dtype: DType = "int32"
    ) -> Tensor:
        """`one_hot` with this tensor as its first argument."""
        return self._tf.one_hot(self, depth, on_value, off_value, dtype)

    def ones_like(
        self,
    ) -> Tensor:
        """`ones_like` with this tensor as its first argument."""
        return self._tf.ones_like(self)

    def pad(self, paddings: Paddings, constant_value: float = 0) -> Tensor:
        """`pad` with this tensor as its first argument."""
        return self._tf.pad(self, paddings, constant_value)

    def pool(
        self,
        window_shape: int | Ints,
        pooling_type: PoolRule,
        pad: Pad,
        dilations: int | Ints | None = None,
        strides: int | Ints | None = None,
        dim_rounding_mode: RoundingMode | None = None,
    ) -> Tensor:
        """`pool` with this tensor as its first argument."""
        return self._tf.pool(
            self, window_shape, pooling_type, pad, dilations, strides, dim_rounding_mode
        )

    def pow(self, exp: TensorLike) -> Tensor:
        """`pow` with this tensor as its first argument."""
        return self._tf.pow(self, exp)

    def prelu(self, alpha: TensorLike) -> Tensor:
        """`prelu` with this tensor as its first argument."""
        return self._tf.prelu(self, alpha)

    def prod(self, axis: Axes = None, keep_dims: bool = False) -> Tensor:
        """`prod` with this tensor as its first argument."""
        return self._tf.prod(self, axis, keep_dims)

    def reciprocal(
        self,
    ) -> Tensor:
        """`reciprocal` with this tensor as its first argument."""
        return self._tf.reciprocal(self)

    def relu(
        self,
    ) -> Tensor:
        """`relu` with this tensor as its first argument."""
        return self._tf.relu(self)

    def relu6(
        self,
    ) -> Tensor:
        """`relu6` with this tensor as its first argument."""
        return self._tf.relu6(self)

    def reshape(self, shape: Ints) -> Tensor:
        """`reshape` with this tensor as its first argument."""
        return self._tf.reshape(self, shape)

    def reverse(self, axis: Axes = None) -> Tensor:
        """`reverse` with this tensor as its first argument."""
        return self._tf.reverse(self, axis)

    def round(
        self,
    ) -> Tensor:
        """`round` with this tensor as its first argument."""
        return self._tf.round(self)

    def rsqrt(
        self,
    ) -> Tensor:
        """`rsqrt` with this tensor as its first argument."""
        return self._tf.rsqrt(self)

    def selu(
        self,
    ) -> Tensor:
        """`selu` with this tensor as its first argument."""
        return self._tf.selu(self)

    def separable_conv2d(
        self,
        depthwise_filter: TensorLike,
        pointwise_filter: TensorLike,
        strides: int | Sequence[int],
        pad: Pad,
        dilation: int | Sequence[int] | None = (1, 1),
        data_format: Literal["NHWC"] = "NHWC",
    ) -> Tensor:
        """`separable_conv2d` with this tensor as its first argument."""
        return self._tf.separable_conv2d(
            self, depthwise_filter, pointwise_filter, strides, pad, dilation, data_format
        )

    def sigmoid(
        self,
    ) -> Tensor:
        """`sigmoid` with this tensor as its first argument."""
        return self._tf.sigmoid(self)

    def sign(
        self,
    ) -> Tensor:
        """`sign` with this tensor as its first argument."""
        return self._tf.sign(self)

    def sin(
        self,
    ) -> Tensor:
        """`sin` with this tensor as its first argument."""
        return self._tf.sin(self)

    def sinh(
        self,
    ) -> Tensor:
        """`sinh` with this tensor as its first argument."""
        return self._tf.sinh(self)

    def slice(self, begin: int | Ints, size: int | Ints | None = None) -> Tensor:
        """`slice` with this tensor as its first argument."""
        return self._tf.slice(self, begin, size)

    def softmax(self, dim: int = -1) -> Tensor:
        """`softmax` with this tensor as its first argument."""
        return self._tf.softmax(self, dim)

    def softplus(
        self,
    ) -> Tensor:
        """`softplus` with this tensor as its first argument."""
        return self._tf.softplus(self)

    def space_to_batch_nd(self, block_shape: Ints, paddings: Paddings) -> Tensor:
        """`space_to_batch_nd` with this tensor as its first argument."""
        return self._tf.space_to_batch_nd(self, block_shape, paddings)

    def split(self, num_or_size_splits: int | Ints, axis: int = 0) -> list[Tensor]:
        """`split` with this tensor as its first argument."""
        return self._tf.split(self, num_or_size_splits, axis)

    def sqrt(
        self,
    ) -> Tensor:
        """`sqrt` with this tensor as its first argument."""
        return self._tf.sqrt(self)

    def square(
        self,
    ) -> Tensor:
        """`square` with this tensor as its first argument."""
        return self._tf.square(self)

    def squared_difference(self, b: TensorLike) -> Tensor:
        """`squared_difference` with this tensor as its first argument."""
        return self._tf.squared_difference(self, b)

    def squeeze(self, axis: Axes = None) -> Tensor:
        """`squeeze` with this tensor as its first argument."""
        return self._tf.squeeze(self, axis)

    def step(self, alpha: float | None = 0.0) -> Tensor:
        """`step` with this tensor as its first argument."""
        return self._tf.step(self, alpha)

    def strided_slice(
        self,
        begin: Ints,
        end: Ints,
        strides: Ints | None = None,
        begin_mask: int = 0,
        end_mask: int = 0,
        ellipsis_mask: int = 0,
        new_axis_mask: int = 0,
        shrink_axis_mask: int = 0,
    ) -> Tensor:
        """`strided_slice` with this tensor as its first argument."""
        return self._tf.strided_slice(
            self,
            begin,
            end,
            strides,
            begin_mask,
            end_mask,
            ellipsis_mask,
            new_axis_mask,
            shrink_axis_mask,
        )

    def sub(self, b: TensorLike) -> Tensor:
        """`sub` with this tensor as its first argument."""
        return self._tf.sub(self, b)

    def sum(self, axis: Axes = None, keep_dims: bool = False) -> Tensor:
        """`sum` with this tensor as its first argument."""
        return self._tf.sum(self, axis, keep_dims)

    def tan(
        self,
    ) -> Tensor:
        """`tan` with this tensor as its first argument."""
        return self._tf.tan(self)

    def tanh(
        self,
    ) -> Tensor:
        """`tanh` with this tensor as its first argument."""
        return self._tf.tanh(self)

    def tile(self, reps: Ints) -> Tensor:
        """`tile` with this tensor as its first argument."""
        return self._tf.tile(self, reps)

    def topk(self, k: int = 1, sorted: bool = True) -> ValuesAndIndices:
        """`topk` with this tensor as its first argument."""
        return self._tf.topk(self, k, sorted)

    def transpose(self, perm: Ints | None = None, conjugate: bool = False) -> Tensor:
        """`transpose` with this tensor as its first argument."""
        return self._tf.transpose(self, perm, conjugate)

    def unique(self, axis: int = 0) -> ValuesAndIndices:
        """`unique` with this tensor as its first argument."""
        return self._tf.unique(self, axis)

    def unsorted_segment_sum(self, segment_ids: TensorLike, num_segments: int) -> Tensor:
        """`unsorted_segment_sum` with this tensor as its first argument."""
        return self._tf.unsorted_segment_sum(self, segment_ids, num_segments)

    def unstack(self, axis: int = 0) -> list[Tensor]:
        """`unstack` with this tensor as its first argument."""
        return self._tf.unstack(self, axis)

    def zeros_like(
        self,
    ) -> Tensor:
        """`zeros_like` with this tensor as its first argument."""
        return self._tf.zeros_like(self)

    def resize_bilinear(
        self, size: Ints, align_corners: bool = False, half_pixel_centers: bool = False
    ) -> Tensor:
        """`image.resize_bilinear` with this tensor as its first argument."""
        return self._tf.image.resize_bilinear(self, size, align_corners, half_pixel_centers)

    def resize_nearest_neighbor(
        self, size: Ints, align_corners: bool = False, half_pixel_centers: bool = False
    ) -> Tensor:
        """`image.resize_nearest_neighbor` with this tensor as its first argument."""
        return self._tf.image.resize_nearest_neighbor(self, size, align_corners, half_pixel_centers)

    def fft(
        self,
    ) -> Tensor:
        """`spectral.fft` with this tensor as its first argument."""
        return self._tf.spectral.fft(self)

    def ifft(
        self,
    ) -> Tensor:
        """`spectral.ifft` with this tensor as its first argument."""
        return self._tf.spectral.ifft(self)

    def irfft(
        self,
    ) -> Tensor:
        """`spectral.irfft` with this tensor as its first argument."""
        return self._tf.spectral.irfft(self)

    def rfft(self, fft_length: int | None = None) -> Tensor:
        """`spectral.rfft` with this tensor as its first argument."""
        return self._tf.spectral.rfft(self, fft_length)
