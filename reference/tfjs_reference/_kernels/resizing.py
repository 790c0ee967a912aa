"""Resizing, and its gradient."""

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

from .._core.shapes import positions
from .._specs.resizing import Resize, ResizeGrad
from .registry import Array, kernel


class Tap(NamedTuple):
    """A place on one axis, `fraction` of the way from pixel `low` to pixel `high`."""

    low: int
    high: int
    fraction: float


def blend(images: Array, image: int, row: Tap, column: Tap, channel: int) -> float:
    """Bilinear interpolation, first along the rows."""

    def along(y: int) -> float:
        left, right = images[image, y, column.low, channel], images[image, y, column.high, channel]
        return float(left + (right - left) * column.fraction)

    top, bottom = along(row.low), along(row.high)
    return top + (bottom - top) * row.fraction


def _taps(spec: Resize | ResizeGrad, old: int, new: int) -> Iterator[Tap]:
    """Where each pixel of an axis of size `new` lies on one of size `old`."""
    shift = 0.5 if spec.half_pixel_centers else 0
    for i in range(new):
        ratio = (old - 1) / (new - 1) if spec.align_corners and new > 1 else old / new
        place = ratio * (i + shift)
        if spec.method == "nearest":
            nearest = math.floor(place) + (spec.align_corners and place % 1 >= 0.5)
            yield Tap(min(nearest, old - 1), min(nearest, old - 1), 0)
        else:
            place -= shift
            low = max(math.floor(place), 0)
            yield Tap(low, min(math.ceil(place), old - 1), place - low)


@kernel(Resize)
def resize(spec: Resize, images: Array) -> Iterator[float]:
    batch, height, width, channels = spec.shape
    rows, columns = _taps(spec, images.shape[1], height), _taps(spec, images.shape[2], width)
    for image, row, column, channel in product(range(batch), rows, columns, range(channels)):
        if spec.method == "nearest":
            yield images[image, row.low, column.low, channel]
        else:
            yield blend(images, image, row, column, channel)


@kernel(ResizeGrad)
def resize_grad(spec: ResizeGrad, dy: Array) -> list[float]:
    def shares(tap: Tap) -> list[tuple[int, float]]:
        if spec.method == "nearest":
            return [(tap.low, 1)]
        return [(tap.low, 1 - tap.fraction), (tap.high, tap.fraction)]

    _, height, width, channels = spec.shape
    rows = [shares(tap) for tap in _taps(spec, height, dy.shape[1])]
    columns = [shares(tap) for tap in _taps(spec, width, dy.shape[2])]
    dx = [0.0] * math.prod(spec.shape)
    for (image, row, column, channel), value in zip(positions(dy.shape), dy.values, strict=True):
        for (y, y_share), (x, x_share) in product(rows[row], columns[column]):
            dx[((image * height + y) * width + x) * channels + channel] += value * y_share * x_share
    return dx
