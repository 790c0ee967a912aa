"""Pooling and morphological dilation."""

import operator
from collections.abc import Iterator
from math import inf, nan, prod

from .._core.shapes import positions, strides_of
from .._core.types import Shape
from .._core.windows import covered
from .._specs.pooling import (
    AvgPoolGrad,
    Dilation,
    DilationArgmax,
    DilationGrad,
    MaxPoolGrad,
    Pool,
    PoolArgmax,
)
from .registry import Array, kernel

# Where tfjs starts looking for a dilation's maximum: Number.MIN_SAFE_INTEGER.
_LOWEST = -(2**53 - 1)


def _flat(index: Shape, strides: Shape) -> int:
    return sum(map(operator.mul, index, strides))


def _windows(
    spec: Pool | Dilation, x_shape: Shape, window: Shape
) -> Iterator[tuple[list[int], list[int]]]:
    """For each output, the flat positions that its window covers: in x, and in a filter."""
    _, *sizes, channels = x_shape
    _, strides, dilations, paddings = spec.windows
    x_strides, filter_strides = strides_of(x_shape), strides_of((*window, channels))
    for image, *place in positions(spec.shape[:-1] if channels else spec.shape):
        pairs = list(covered(tuple(place), tuple(sizes), window, strides, dilations, paddings))
        cells = [_flat((image, *cell), x_strides) for _, cell in pairs]
        taps = [_flat(tap, filter_strides) for tap, _ in pairs]
        for channel in range(channels):
            yield [cell + channel for cell in cells], [tap + channel for tap in taps]


def _maxima(spec: Pool, x: Array, *, last: bool = False) -> Iterator[tuple[float, int]]:
    """Each window's largest value and its position. NaN is passed over."""
    beats = operator.ge if last else operator.gt
    for cells, _ in _windows(spec, x.shape, spec.window):
        best, position = -inf, -1
        for cell in cells:
            if beats(x.values[cell], best):
                best, position = x.values[cell], cell
        yield best, position


@kernel(Pool)
def pool(spec: Pool, x: Array) -> Iterator[float]:
    if spec.rule == "max":
        return (best for best, _ in _maxima(spec, x))
    of_nothing = nan if len(spec.window) == 2 else 0
    return (
        sum(x.values[cell] for cell in cells) / len(cells) if cells else of_nothing
        for cells, _ in _windows(spec, x.shape, spec.window)
    )


@kernel(PoolArgmax)
def pool_argmax(spec: PoolArgmax, x: Array) -> Iterator[int]:
    for _, position in _maxima(spec.forward, x, last=len(spec.forward.window) == 3):
        yield position if spec.include_batch or position < 0 else position % x.strides[0]


@kernel(MaxPoolGrad)
def max_pool_grad(spec: MaxPoolGrad, x: Array, dy: Array) -> list[float]:
    dx = [0.0] * prod(spec.shape)
    maxima = _maxima(spec.forward, x, last=len(spec.forward.window) == 3)
    for (_, position), value in zip(maxima, dy.values, strict=True):
        if position >= 0:
            dx[position] += value
    return dx


@kernel(AvgPoolGrad)
def avg_pool_grad(spec: AvgPoolGrad, dy: Array) -> list[float]:
    dx = [0.0] * prod(spec.shape)
    windows = _windows(spec.forward, spec.shape, spec.forward.window)
    for (cells, _), value in zip(windows, dy.values, strict=True):
        for cell in cells:
            dx[cell] += value / prod(spec.forward.window)
    return dx


def _largest_sums(spec: Dilation, x: Array, filter: Array) -> Iterator[tuple[float, int, int]]:
    """Each window's largest x + filter, with its positions in the two."""
    for output, (cells, taps) in enumerate(_windows(spec, x.shape, filter.shape[:2])):
        best: tuple[float, int, int] = _LOWEST, cells[0] if cells else -1, output % x.shape[3]
        for cell, tap in zip(cells, taps, strict=True):
            if x.values[cell] + filter.values[tap] > best[0]:
                best = x.values[cell] + filter.values[tap], cell, tap
        yield best


@kernel(Dilation)
def dilation(spec: Dilation, x: Array, filter: Array) -> Iterator[float]:
    return (best for best, _, _ in _largest_sums(spec, x, filter))


@kernel(DilationArgmax)
def dilation_argmax(spec: DilationArgmax, x: Array, filter: Array) -> Iterator[int]:
    for _, cell, tap in _largest_sums(spec.forward, x, filter):
        yield cell if spec.of == "x" else tap


@kernel(DilationGrad)
def dilation_grad(spec: DilationGrad, x: Array, filter: Array, dy: Array) -> list[float]:
    gradient = [0.0] * prod(spec.shape)
    sums = _largest_sums(spec.forward, x, filter)
    for (_, cell, tap), value in zip(sums, dy.values, strict=True):
        position = cell if spec.of == "x" else tap
        if position >= 0:
            gradient[position] += value
    return gradient
