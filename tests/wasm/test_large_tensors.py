"""Sizes that cross block, tile and task edges, against NumPy, on several thread counts."""

import numpy as np
import pytest

import tfjs_wasm as tf

pytestmark = pytest.mark.usefixtures("guarded_memory")

SHAPES = [(300, 517), (3, 70_001), (70_001, 3), (9, 33, 7, 130), (2, 5000, 13)]


def softmax(x):
    powers = np.exp(x - x.max(-1, keepdims=True))
    return powers / powers.sum(-1, keepdims=True)


def borders(x):
    return [[1, 0]] + [[1, 2]] * (x.ndim - 1)


# Each pair computes one thing on a tensor and on an array; a lone function serves for both.
CASES = {
    "row": lambda x: x * x[0] - 1,
    "column": lambda x: x - x[..., :1],
    "middle": lambda x: x[:, :1] * x[:1],
    "sum": lambda x: x.sum(),
    "sum first": lambda x: x.sum(0),
    "mean last": lambda x: x.mean(-1),
    "max second": lambda x: x.max(1),
    "min ends": lambda x: x.min((0, -1)),
    "transpose": lambda x: x.transpose(),
    "rotate": lambda x: x.transpose([*range(1, x.ndim), 0]),
    "steps": lambda x: x[::2, ..., ::-1],
    "arg first": (lambda x: x.arg_max(0), lambda x: x.argmax(0)),
    "arg last": (lambda x: x.arg_min(-1), lambda x: x.argmin(-1)),
    "cumsum": (lambda x: (x > 0).cumsum(1), lambda x: (x > 0).cumsum(1)),
    "softmax": (tf.softmax, softmax),
    "pad": (lambda x: x.pad(borders(x), 2), lambda x: np.pad(x, borders(x), constant_values=2)),
    "mirror": (
        lambda x: x.mirror_pad(borders(x), "reflect"),
        lambda x: np.pad(x, borders(x), "reflect"),
    ),
    "concat": (lambda x: tf.concat([x, -x], -1), lambda x: np.concatenate([x, -x], -1)),
    "tile": (lambda x: x.tile([2] * x.ndim), lambda x: np.tile(x, [2] * x.ndim)),
    "gather": (lambda x: x.gather([2, 0] * 3, 1), lambda x: x.take([2, 0] * 3, 1)),
}


@pytest.mark.parametrize("name", CASES)
def test_results_match_numpy_on_any_number_of_threads(name, threads):
    ours, numpys = CASES[name] if isinstance(CASES[name], tuple) else [CASES[name]] * 2
    for shape in SHAPES:
        x = np.random.default_rng(0).normal(size=shape).astype(np.float32)
        results = []
        for count in (1, 3):
            threads(count)
            results.append(ours(tf.tensor(x)).numpy())
        np.testing.assert_array_equal(*results)
        np.testing.assert_allclose(results[0], numpys(x.astype(float)), rtol=1e-5, atol=1e-6)


CIRCULAR = [f"{arc}{name}" for arc in ("", "a") for name in ("sin", "cos", "tan")]


@pytest.mark.parametrize(
    "name", ["exp", "expm1", "log", "log1p", *CIRCULAR, *(f"{name}h" for name in CIRCULAR)]
)
def test_elementary_functions_are_within_five_ulps(name):
    x = np.arange(0, 2**32, 20_011, dtype=np.uint64).astype(np.uint32).view(np.float32)
    with np.errstate(all="ignore"):
        wanted = getattr(np, name.replace("a", "arc", name[0] == "a"))(x.astype(float))
        wanted = wanted.astype(np.float32)
    got, finite = getattr(tf, name)(x).numpy(), np.isfinite(wanted)
    np.testing.assert_array_equal(got[~finite], wanted[~finite])
    np.testing.assert_array_max_ulp(got[finite], wanted[finite], 5)


def test_whole_powers_are_exact():
    base, exponent = np.meshgrid(np.arange(-11.0, 12), np.arange(0.0, 7))
    np.testing.assert_array_equal(tf.pow(base, exponent), base**exponent)
