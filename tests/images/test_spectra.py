"""Transforms and factorizations at sizes that the strategies do not reach, against NumPy."""

import numpy as np
import pytest

import tfjs_wasm

random = np.random.default_rng(0)


def check_transforms(tf, rows, length):
    x, y = random.normal(size=(2, rows, length)).astype(np.float32).astype(float)
    z, slack = tf.complex(x, y), 2e-7 * length**0.5
    np.testing.assert_allclose(z.fft(), np.fft.fft(x + 1j * y), 2e-7, slack)
    np.testing.assert_allclose(z.ifft(), np.fft.ifft(x + 1j * y), 2e-7, slack / length)
    np.testing.assert_allclose(tf.rfft(x), np.fft.rfft(x), 2e-7, slack)
    np.testing.assert_allclose(z.irfft(), np.fft.irfft(x + 1j * y), 2e-7, slack / length)


def test_every_short_length(tf):
    for length in range(2, 76):
        check_transforms(tf, 2, length)


@pytest.mark.parametrize(("rows", "length"), [(37, 400), (3, 961), (2, 2**15), (1, 100_003)])
def test_long_rows(rows, length):
    check_transforms(tfjs_wasm, rows, length)


def test_a_weak_frequency_beside_a_strong_one(tf):
    spectrum = tf.rfft(np.full(1000, 4096) + (-1) ** np.arange(1000) / 1024).numpy()
    np.testing.assert_allclose(spectrum, [4_096_000, *[0] * 499, 1000 / 1024], 1e-7, 1e-7)


def test_nan_fills_its_own_row(tf):
    spectrum = tf.rfft([[1, 2, np.inf, 4], [1, 1, 1, 1]]).numpy()
    assert np.isnan(spectrum[0].view(np.float32)).all()
    assert spectrum[1].tolist() == [4, 0, 0]


@pytest.mark.parametrize("shape", [(130, 130), (60_000, 3), (40, 300), (50, 9, 9)])
def test_qr_of_large_matrices(shape):
    x = random.normal(size=shape)
    q, r = (part.numpy() for part in tfjs_wasm.linalg.qr(x))
    np.testing.assert_allclose(q @ r, x, atol=1e-4)
    np.testing.assert_allclose(q.swapaxes(-1, -2) @ q - np.eye(q.shape[-1]), 0, atol=1e-5)
    np.testing.assert_allclose(np.tril(r, -1), 0, atol=1e-4)


def test_gram_schmidt_of_many_vectors():
    x = random.normal(size=(60, 301))
    q, r = np.linalg.qr(x.T)
    np.testing.assert_allclose(
        tfjs_wasm.linalg.gram_schmidt(x), (q * np.sign(np.diag(r))).T, atol=1e-5
    )
