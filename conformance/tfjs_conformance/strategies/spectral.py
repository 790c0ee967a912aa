"""Fourier transforms, windows and frames."""

import numpy as np

from . import (
    DEFAULT,
    EXACT,
    MODERATE,
    NOT_FINITE,
    NUMERIC,
    Arguments,
    Draw,
    Function,
    Name,
    TensorData,
    call,
    op,
)

# Powers of two, products of each radix, and lengths with a large prime factor.
_LENGTHS = (64, 128, 256, 45, 49, 60, 100, 121, 125, 186, 221, 37, 74, 97, 211)
_WHOLE_ROW = "a value that is not finite makes its row's whole transform NaN"


def _length(d: Draw) -> int:
    return d.choice(d.size(), d.integer(1, 40), d.choice(*_LENGTHS))


def _not_finite(*tensors: TensorData) -> bool:
    return any(x.dtype != "string" and not np.isfinite(x.array).all() for x in tensors)


def _rows(d: Draw, dtype: str) -> TensorData:
    length = _length(d)
    shape = [*d.shape((0, 3), max_elements=max(1, 200 // (length + 1))), length]
    d.differs(_WHOLE_ROW, _not_finite)
    return d.tensor([] if d.rarely(2) else shape, dtype, NOT_FINITE if d.rarely() else MODERATE)


def _allow_for_float32_sums(d: Draw, length: int) -> None:
    """At a power of two tfjs sums in float32, so an empty frequency gets a strong one's error."""
    d.tolerance(1e-4, 1e-5 + 3e-7 * length)


@op("spectral.fft spectral.ifft spectral.irfft fft ifft irfft")
def _of_complex(d: Draw) -> Arguments:
    z = _rows(d, "float32" if d.rarely(3) else "complex64")
    _allow_for_float32_sums(d, max(z.shape, default=0))
    return [z]


@op("spectral.rfft rfft")
def _rfft(d: Draw) -> Arguments:
    x, length = _rows(d, "float32"), _length(d)
    _allow_for_float32_sums(d, max([length, *x.shape]))
    return x, d.choice(DEFAULT, length)


@op("signal.hann_window signal.hamming_window")
def _window(d: Draw) -> Arguments:
    d.tolerance(2e-6, 2e-7)
    return [_length(d)]


@op("signal.frame", tolerance=EXACT)
def _frame(d: Draw) -> Arguments:
    x = d.tensor([d.choice(d.size(), d.integer(0, 70))], NUMERIC)
    padding = d.optional(d.boolean()), d.optional(d.number(MODERATE))
    return x, d.size(), d.size(1), *padding


@op("signal.stft")
def _stft(d: Draw) -> Arguments:
    x, length = d.tensor([d.integer(0, 90)], values=MODERATE), d.size()
    _allow_for_float32_sums(d, length)
    d.differs(_WHOLE_ROW, length == 1)  # A window of one value is NaN.
    window = Function(
        ["n"], call(d.choice("signal.hamming_window", "signal.hann_window"), Name("n"))
    )
    return (
        x,
        length,
        d.size(2),
        d.choice(DEFAULT, None, d.integer(1, 40)),
        d.choice(DEFAULT, window),
    )
