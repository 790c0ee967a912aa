"""Quantized weights."""

import math
from collections.abc import Iterator

from .._specs.quantization import DecodeHalves, Dequantize
from . import jsmath
from .registry import Array, kernel


def _codes(words: Array, count: int, bits: int) -> Iterator[int]:
    for index in range(count):
        word, shift = divmod(index * bits, 32)
        yield (words.values[word] >> shift) % 2**bits


@kernel(DecodeHalves)
def decode_halves(spec: DecodeHalves, words: Array) -> Iterator[float]:
    for code in _codes(words, math.prod(spec.shape), 16):
        exponent, fraction = code >> 10 & 31, code & 1023
        if exponent == 31:
            magnitude = math.nan if fraction else math.inf
        elif exponent == 0:
            magnitude = math.ldexp(fraction, -24)
        else:
            magnitude = math.ldexp(1024 + fraction, exponent - 25)
        yield -magnitude if code >> 15 else magnitude


@kernel(Dequantize)
def dequantize(spec: Dequantize, words: Array) -> Iterator[float]:
    for code in _codes(words, math.prod(spec.shape), spec.code_bits):
        value = code * spec.scale + spec.minimum
        yield jsmath.round_half_up(value) if spec.dtype == "int32" else value
