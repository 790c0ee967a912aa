"""Color and brightness."""

from __future__ import annotations

from typing import TYPE_CHECKING

from .._core import arguments, dtypes
from .._core.errors import TfjsError
from .._core.tensor import Tensor, as_float
from .._core.types import TensorLike
from .._specs.color import Grayscale, Otsu

if TYPE_CHECKING:
    from .namespace import Ops

NAMESPACE = "image"
__all__ = ["grayscale_to_rgb", "rgb_to_grayscale", "threshold"]


def _check_channels(image: Tensor, *counts: int) -> None:
    if image.rank < 2 or image.shape[-1] not in counts:
        raise TfjsError(
            f"image must have at least 2 axes, the last of size {' or '.join(map(str, counts))}, "
            f"got shape {list(image.shape)}"
        )


def _gray(tf: Ops, image: Tensor, *, stepwise: bool) -> Tensor:
    floats = as_float(image)
    return tf.run(Grayscale((*image.shape[:-1], 1), "float32", stepwise), floats)


def grayscale_to_rgb(tf: Ops, image: TensorLike) -> Tensor:
    """Repeat the only channel three times.

    >>> tf.image.grayscale_to_rgb([[1], [2]])
    Tensor([[1, 1, 1], [2, 2, 2]], dtype=float32)
    """
    image = tf.convert(image, "image", allowed=dtypes.REAL)
    _check_channels(image, 1)
    return tf.tile(image, [1] * (image.rank - 1) + [3])


def rgb_to_grayscale(tf: Ops, image: TensorLike) -> Tensor:
    """One channel, 0.2989 red + 0.587 green + 0.114 blue, in the image's dtype.

    >>> tf.image.rgb_to_grayscale(tf.tensor([[200, 0, 0], [0, 200, 0]], dtype="int32"))
    Tensor([[59], [117]], dtype=int32)
    """
    image = tf.convert(image, "image", allowed=dtypes.REAL)
    _check_channels(image, 3)
    if image.rank > 6:
        raise TfjsError(f"image must have at most 6 axes, got shape {list(image.shape)}")
    gray = _gray(tf, image, stepwise=False)
    return gray if image.dtype == "float32" else tf.cast(gray, image.dtype)


def threshold(
    tf: Ops,
    image: TensorLike,
    method: str = "binary",
    inverted: bool = False,
    thresh_value: float | None = 0.5,
) -> Tensor:
    """255 where a pixel of a gray or RGB image is brighter than a level, and 0 elsewhere.

    Brightness runs to 255. The level is `thresh_value` * 255 or, with the method "otsu", the one
    that best parts the image's histogram in two.

    >>> tf.image.threshold([[[10], [20], [90]]], "otsu")
    Tensor([[[0], [0], [255]]], dtype=int32)
    """
    image = tf.convert(image, "image", allowed=("float32", "int32"), rank=3)
    _check_channels(image, 1, 3)
    fraction = dtypes.to_float32(arguments.number_or_zero(thresh_value, "thresh_value"))
    gray = _gray(tf, image, stepwise=True) if image.shape[2] == 3 else image
    if arguments.choice(method, "method", ("binary", "otsu")) == "otsu":
        level = tf.run(Otsu((), "float32"), tf.cast(tf.round(gray), "int32"))
    else:
        level = tf.convert(fraction * 255, "thresh_value")
    compare = tf.less_equal if arguments.flag(inverted, "inverted") else tf.greater
    return tf.mul(compare(gray, level), tf.convert(255, "white", "int32"))
