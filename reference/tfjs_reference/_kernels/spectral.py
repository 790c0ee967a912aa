"""The Fourier transform: X[k] is the sum over j of x[j] * exp(-2πi j k / n)."""

import cmath
from collections.abc import Iterator, Sequence
from math import nan, pi

from .._specs.spectral import Fourier
from .registry import Array, kernel


def _halving(x: Sequence[complex]) -> list[complex]:
    """The transform by Cooley and Tukey's method, for even lengths."""
    even, odd = _transform(x[::2]), _transform(x[1::2])
    turned = [z * cmath.rect(1, -2 * pi * k / len(x)) for k, z in enumerate(odd)]
    pairs = list(zip(even, turned, strict=True))
    return [a + b for a, b in pairs] + [a - b for a, b in pairs]


def _chirping(x: Sequence[complex]) -> list[complex]:
    """The transform by Bluestein's method: since 2jk = j² + k² - (k - j)², it is a convolution."""
    n, size = len(x), 1 << (2 * len(x) - 2).bit_length()
    chirp = [cmath.rect(1, -pi * (k * k % (2 * n)) / n) for k in range(n)]
    signal = [z * c for z, c in zip(x, chirp, strict=True)] + [0j] * (size - n)
    response = [c.conjugate() for c in chirp + [0j] * (size - 2 * n + 1) + chirp[:0:-1]]
    product = [a * b for a, b in zip(_transform(signal), _transform(response), strict=True)]
    return [z * c for z, c in zip(_inverse(product), chirp, strict=False)]


def _transform(x: Sequence[complex]) -> list[complex]:
    n = len(x)
    if n == 1:
        return list(x)
    if n % 2 == 0:
        return _halving(x)
    if n > 32:
        return _chirping(x)
    roots = [cmath.rect(1, -2 * pi * k / n) for k in range(n)]
    return [sum(z * roots[j * k % n] for j, z in enumerate(x)) for k in range(n)]


def _inverse(x: Sequence[complex]) -> list[complex]:
    spectrum, n = _transform(x), len(x)
    return [complex(z.real / n, z.imag / n) for z in spectrum[:1] + spectrum[:0:-1]]


@kernel(Fourier)
def fourier(spec: Fourier, x: Array) -> Iterator[complex]:
    width, n, real_output = x.shape[-1], spec.length, spec.dtype == "float32"
    for start in range(0, len(x.values), width):
        row = list(map(complex, x.values[start : start + min(width, n)]))
        if real_output:
            row[0], row[-1] = row[0].real, row[-1].real
            row += [z.conjugate() for z in row[-2:0:-1]]
        row += [0j] * (n - len(row))
        if n > 1 and not all(map(cmath.isfinite, row)):
            result = [complex(nan, nan)] * n
        else:
            result = _inverse(row) if spec.inverse else _transform(row)
        yield from (z.real for z in result) if real_output else result[: spec.shape[-1]]
