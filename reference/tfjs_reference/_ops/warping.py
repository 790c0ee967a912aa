"""Cropping, flipping, rotating and transforming images."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.tensor import Tensor, as_float
from .._core.types import Ints, TensorLike
from .._specs.resizing import ResizeMethod
from .._specs.warping import FILL_MODES, CropAndResize, Rotate, Transform

if TYPE_CHECKING:
    from .namespace import Ops

NAMESPACE = "image"
__all__ = ["crop_and_resize", "flip_left_right", "rotate_with_offset", "transform"]

_METHODS: tuple[ResizeMethod, ...] = ("bilinear", "nearest")


def _fill(tf: Ops, value: float | None, name: str) -> Tensor:
    return tf.convert(arguments.number_or_zero(value, name), name)


def crop_and_resize(
    tf: Ops,
    image: TensorLike,
    boxes: TensorLike,
    box_ind: TensorLike,
    crop_size: Ints,
    method: str = "bilinear",
    extrapolation_value: float = 0,
) -> Tensor:
    """Cut each box out of the image of a batch that `box_ind` names, and resize it to `crop_size`.

    A box is [y1, x1, y2, x2], where 0 is the first pixel and 1 the last. An index past the batch
    gives zeros, and a negative one NaN.

    >>> image = [[[[0], [2]], [[4], [6]]]]
    >>> tf.image.crop_and_resize(image, [[0, 0, 0, 1.5]], [0], [1, 4], "bilinear", -1)
    Tensor([[[[0], [1], [2], [-1]]]], dtype=float32)
    """
    image = tf.convert(image, "image", allowed=dtypes.REAL, rank=4)
    boxes = tf.convert(boxes, "boxes", "float32", rank=2)
    box_ind = tf.convert(box_ind, "box_ind", "int32", rank=1)
    if boxes.shape != (box_ind.size, 4):
        raise TfjsError(
            f"boxes must have shape [{box_ind.size}, 4], a row for each entry of box_ind, "
            f"got {list(boxes.shape)}"
        )
    shape = (box_ind.size, *arguments.integers(crop_size, "crop_size", 1, 2), image.shape[3])
    spec = CropAndResize(shape, "float32", arguments.choice(method, "method", _METHODS))
    floats = as_float(image)
    outside = _fill(tf, extrapolation_value, "extrapolation_value")
    return tf.run(spec, floats, boxes, box_ind, outside)


def flip_left_right(tf: Ops, image: TensorLike) -> Tensor:
    """Mirror each image of a float32 batch.

    >>> tf.image.flip_left_right([[[[1, 2], [3, 4]]]])
    Tensor([[[[3, 4], [1, 2]]]], dtype=float32)
    """
    image = tf.convert(image, "image", "float32", rank=4)
    return tf.as_one_op("flip_left_right", tf.reverse(image, 2), image)


def rotate_with_offset(
    tf: Ops,
    image: TensorLike,
    radians: float,
    fill_value: float | Sequence[float] = 0,
    center: float | Sequence[float] = 0.5,
) -> Tensor:
    """Turn each image of a float32 batch counter-clockwise, taking the nearest pixels.

    `center` is [x, y], as fractions of the width and height. `fill_value` may be [red, green,
    blue], and then a fourth channel is filled with 255.

    >>> tf.image.rotate_with_offset([[[[1], [2]], [[3], [4]]]], 1.57, center=0.25)
    Tensor([[[[2], [4]], [[1], [3]]]], dtype=float32)
    """
    image = tf.convert(image, "image", "float32", rank=4)
    _, height, width, channels = image.shape
    angle = arguments.number(radians, "radians")
    sin, cos = (math.sin(angle), math.cos(angle)) if math.isfinite(angle) else (math.nan, math.nan)
    pair = arguments.items(center, "center", 2) if arguments.is_list(center) else [center] * 2
    x, y = (arguments.number(fraction, "center") for fraction in pair)
    if arguments.is_list(fill_value):
        color = [
            arguments.number(v, "fill_value") for v in arguments.items(fill_value, "fill_value")
        ]
        color[3:4] = [255] if len(color) >= 3 else []
        if len(color) < channels:
            raise TfjsError(f"fill_value has too few entries for {channels} channels")
        fill = tf.convert(color[:channels], "fill_value")
    else:
        fill = tf.convert(arguments.number(fill_value, "fill_value"), "fill_value")
    return tf.run(Rotate(image.shape, "float32", sin, cos, width * x, height * y), image, fill)


def transform(
    tf: Ops,
    image: TensorLike,
    transforms: TensorLike,
    interpolation: str = "nearest",
    fill_mode: str = "constant",
    fill_value: float = 0,
    output_shape: Ints | None = None,
) -> Tensor:
    """Apply a projective transform to a float32 image of shape [1, height, width, channels].

    With the row [a0, a1, a2, b0, b1, b2, c0, c1], the output's pixel (x, y) is read at
    ((a0 x + a1 y + a2) / k, (b0 x + b1 y + b2) / k), where k = c0 x + c1 y + 1. `fill_mode` is
    "constant", "reflect", "wrap" or "nearest".

    Like tfjs's cpu backend, this transforms only the first image of a larger batch, and the others
    come back as `fill_value`. Pass one image at a time.

    >>> tf.image.transform([[[[1], [2], [3]]]], [[1, 0, 0.5, 0, 1, 0, 0, 0]], "bilinear")
    Tensor([[[[1.5], [2.5], [1.5]]]], dtype=float32)
    """
    image = tf.convert(image, "image", "float32", rank=4)
    transforms = tf.convert(transforms, "transforms", "float32")
    batch, height, width, channels = image.shape
    if transforms.shape not in ((1, 8), (batch, 8)):
        raise TfjsError(
            f"transforms must have 8 columns, and one row or one for each of {batch} images, "
            f"got shape {list(transforms.shape)}"
        )
    if output_shape is not None:
        size = arguments.integers(output_shape, "output_shape", 0, 2)
        # tfjs gives an empty batch back as it is.
        height, width = size if batch else (height, width)
    spec = Transform(
        (batch, height, width, channels),
        "float32",
        arguments.choice(interpolation, "interpolation", _METHODS),
        arguments.choice("constant" if fill_mode is None else fill_mode, "fill_mode", FILL_MODES),
    )
    return tf.run(spec, image, transforms, _fill(tf, fill_value, "fill_value"))
