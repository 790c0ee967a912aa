"""Resizing images."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.tensor import Tensor, as_float
from .._core.types import Ints, TensorLike
from .._specs.resizing import Resize, ResizeMethod
from .batching import batched, batched_like

if TYPE_CHECKING:
    from .namespace import Ops

NAMESPACE = "image"
__all__ = ["resize_bilinear", "resize_nearest_neighbor"]


def _resize(
    tf: Ops, method: ResizeMethod, images: Tensor, size: Ints, corners: bool, centers: bool
) -> Tensor:
    batch = batched(tf, images, 2, "images")
    shape = (batch.shape[0], *arguments.integers(size, "size", 0, 2), batch.shape[3])
    given = corners, centers
    corners = arguments.flag(corners, "align_corners")
    centers = arguments.flag(centers, "half_pixel_centers")
    # As in tfjs, one of them must be plainly false, which NaN is not.
    if all(given):
        raise TfjsError("align_corners and half_pixel_centers cannot both be true")
    if 0 in images.shape and 0 not in shape:
        raise TfjsError(f"images of shape {list(images.shape)} have no pixels to resize")
    resized = tf.run(Resize(shape, images.dtype, method, corners, centers), batch)
    return batched_like(tf, resized, images)


def resize_bilinear(
    tf: Ops,
    images: TensorLike,
    size: Ints,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resize one image or a batch to `size`, [height, width], by blending four pixels.

    `half_pixel_centers` is the convention of TensorFlow 2; the default is that of TensorFlow 1.

    >>> tf.image.resize_bilinear([[[0], [4]]], [1, 4], half_pixel_centers=True)
    Tensor([[[0], [1], [3], [4]]], dtype=float32)
    """
    images = tf.convert(images, "images", allowed=dtypes.REAL)
    floats = as_float(images)
    return _resize(tf, "bilinear", floats, size, align_corners, half_pixel_centers)


def resize_nearest_neighbor(
    tf: Ops,
    images: TensorLike,
    size: Ints,
    align_corners: bool = False,
    half_pixel_centers: bool = False,
) -> Tensor:
    """Resize one image or a batch to `size`, [height, width], by repeating or dropping pixels.

    >>> tf.image.resize_nearest_neighbor([[[1], [2]]], [1, 4])
    Tensor([[[1], [1], [2], [2]]], dtype=float32)
    """
    images = tf.convert(images, "images", allowed=("int32", "float32"))
    return _resize(tf, "nearest", images, size, align_corners, half_pixel_centers)
