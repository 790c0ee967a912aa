"""Where each value of the output comes from, for the kernels that only move values."""

from collections.abc import Iterator
from math import prod
from operator import mul
from typing import Any

from .._core.shapes import around, offsets, positions, strides_of
from .._core.types import Shape
from .._specs.movement import (
    CheckIndices,
    ComplexPart,
    Concat,
    Gather,
    JoinComplex,
    MirrorPad,
    Pad,
    Slice,
    Split,
    Tile,
    Transpose,
    Unslice,
)
from .creation import element
from .registry import Array, kernel


@kernel(Transpose)
def transpose(spec: Transpose, x: Array) -> Iterator[Any]:
    inverse = [spec.perm.index(axis) for axis in range(len(x.shape))]
    for index in positions(spec.shape):
        yield x[[index[axis] for axis in inverse]]


def _stepped(part: Shape, whole: Shape, spec: Slice | Unslice) -> Iterator[int]:
    """Where each value of a slice lies in the whole: at `begin + index * step` on each axis."""
    strides = strides_of(whole)
    return offsets(part, list(map(mul, spec.steps, strides)), sum(map(mul, spec.begin, strides)))


@kernel(Slice)
def take_slice(spec: Slice, x: Array) -> Iterator[Any]:
    return (x.values[at] for at in _stepped(spec.shape, x.shape, spec))


@kernel(Unslice)
def unslice(spec: Unslice, x: Array) -> Iterator[Any]:
    placed = dict(zip(_stepped(x.shape, spec.shape, spec), x.values, strict=True))
    return (placed.get(at, 0) for at in range(prod(spec.shape)))


@kernel(Tile)
def tile(spec: Tile, x: Array) -> Iterator[Any]:
    for index in positions(spec.shape):
        yield x[[i % size for i, size in zip(index, x.shape, strict=True)]]


def _unpadded(index: Shape, spec: Pad | MirrorPad) -> list[int]:
    return [i - before for i, (before, _) in zip(index, spec.paddings, strict=True)]


@kernel(Pad)
def pad(spec: Pad, x: Array) -> Iterator[Any]:
    constant = element(spec.value, spec.dtype)
    for index in positions(spec.shape):
        source = _unpadded(index, spec)
        inside = all(0 <= i < size for i, size in zip(source, x.shape, strict=True))
        yield x[source] if inside else constant


@kernel(MirrorPad)
def mirror_pad(spec: MirrorPad, x: Array) -> Iterator[Any]:
    def mirrored(i: int, size: int) -> int:
        if i < 0:
            return -i - 1 + spec.skip
        return i if i < size else 2 * size - i - 1 - spec.skip

    for index in positions(spec.shape):
        yield x[list(map(mirrored, _unpadded(index, spec), x.shape))]


@kernel(Concat)
def concat(spec: Concat, *parts: Array) -> Iterator[Any]:
    if spec.dtype == "string" and sum(bool(part.values) for part in parts) > 1:
        # tfjs joins strings as text, and models that split text into bytes depend on the loss.
        for part in parts:
            part.values = [
                s if s.isascii() else s.decode("utf-8-sig", "replace").encode() for s in part.values
            ]
    for row in range(prod(spec.shape[: spec.axis])):
        for part in parts:
            width = prod(part.shape[spec.axis :])
            yield from part.values[row * width : (row + 1) * width]


@kernel(Split)
def split(spec: Split, x: Array) -> list[list[Any]]:
    outer, _, inner = around(x.shape, spec.axis)
    parts: list[list[Any]] = [[] for _ in spec.sizes]
    start = 0
    for _ in range(outer if x.values else 0):
        for part, size in zip(parts, spec.sizes, strict=True):
            part += x.values[start : start + size * inner]
            start += size * inner
    return parts


@kernel(Gather)
def gather(spec: Gather, x: Array, indices: Array) -> Iterator[Any]:
    for batch, outer, i in positions((spec.batch, spec.outer, spec.count)):
        row = indices.values[batch * spec.count + i]
        if 0 <= row < spec.rows:
            start = ((batch * spec.outer + outer) * spec.rows + row) * spec.slice
            yield from x.values[start : start + spec.slice]
        else:
            yield from [b"" if spec.dtype == "string" else 0] * spec.slice


@kernel(CheckIndices)
def check_indices(spec: CheckIndices, indices: Array) -> tuple[()]:
    for index in indices.values:
        if not 0 <= index < spec.limit:
            raise spec.refusal(index)
    return ()


@kernel(JoinComplex)
def join_complex(spec: JoinComplex, real: Array, imag: Array) -> Iterator[complex]:
    return map(complex, real.values, imag.values)


@kernel(ComplexPart)
def complex_part(spec: ComplexPart, z: Array) -> list[float]:
    return [value.imag if spec.imaginary else value.real for value in z.values]
