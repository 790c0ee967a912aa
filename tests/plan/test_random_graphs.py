"""Compiled, eager and reference results agree on random small graphs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tfjs_reference
import tfjs_wasm

# Each takes the package, two earlier values of one rank-4 shape, and a maker of constants.
OPS = {
    "conv": lambda tf, x, _, c: tf.conv2d(x, c(3, 2, x.shape[3], x.shape[3]), 1, "same"),
    "widen": lambda tf, x, _, c: tf.conv2d(x, c(1, 1, x.shape[3], 9), 1, "valid"),
    "strided": lambda tf, x, _, c: tf.conv2d(x, c(3, 3, x.shape[3], 3), 2, "same"),
    "depthwise": lambda tf, x, _, c: tf.depthwise_conv2d(x, c(3, 3, x.shape[3], 1), 1, "same"),
    "transposed": lambda tf, x, _, c: tf.conv2d_transpose(
        x, c(2, 2, x.shape[3], x.shape[3]), x.shape, 1, "same"
    ),
    "dense": lambda tf, x, _, c: (
        x.reshape([-1, x.shape[3]]).mat_mul(c(x.shape[3], x.shape[3])).reshape(x.shape)
    ),
    "batch norm": lambda tf, x, _, c: tf.batch_norm(
        x, c(x.shape[3]), c(x.shape[3]).abs() + 1, c(x.shape[3]), c(x.shape[3])
    ),
    "bias": lambda tf, x, _, c: x + c(x.shape[3]),
    "row term": lambda tf, x, _, c: c(x.shape[2], 1) - x,
    "scale": lambda tf, x, _, c: c() * x,
    "relu": lambda tf, x, _, c: x.relu(),
    "clip": lambda tf, x, _, c: x.clip_by_value(-0.5, 0.25),
    "prelu": lambda tf, x, _, c: x.prelu(c(x.shape[3])),
    "hard swish": lambda tf, x, _, c: x * (x + 3).relu6() / 6,
    "tanh": lambda tf, x, _, c: x.tanh(),
    "add": lambda tf, x, y, c: x + y,
    "gate": lambda tf, x, y, c: x * y.mean([1, 2], True).sigmoid(),
    "select": lambda tf, x, y, c: tf.where(c(x.shape[1], 1, 1) > 0, x, y),
    "pad": lambda tf, x, _, c: x.pad([[0, 0], [1, 0], [0, 2], [0, 0]]),
    "pool": lambda tf, x, _, c: x.max_pool(2, 2, "same"),
    "swap": lambda tf, x, _, c: x.transpose([0, 2, 1, 3]),
    "rotate": lambda tf, x, _, c: x.transpose([0, 3, 1, 2]),
    "reshape": lambda tf, x, _, c: x.reshape([x.shape[0], x.shape[1], x.shape[3], x.shape[2]]),
    "join": lambda tf, x, y, c: tf.concat([x, y], 3).split([x.shape[3] - 1, -1], 3)[1],
    "softmax": lambda tf, x, _, c: x.softmax(),
}


def program(tf, steps, outputs):
    def function(x):
        random = np.random.default_rng(len(steps))
        values = [x]
        for name, back, other in steps:
            x = values[-1 - back % len(values)]
            alike = [value for value in values if value.shape == x.shape]
            y = alike[other % len(alike)]
            values.append(OPS[name](tf, x, y, lambda *s: tf.tensor(random.uniform(-0.6, 0.6, s))))
        return [values[-1], *(values[i % len(values)] for i in outputs)]

    return function


@pytest.mark.usefixtures("guarded_memory")
@settings(max_examples=250, deadline=None, derandomize=True, database=None)
@given(
    shape=st.tuples(st.integers(1, 2), st.integers(1, 5), st.integers(1, 5), st.integers(1, 6)),
    steps=st.lists(
        st.tuples(st.sampled_from(list(OPS)), st.sampled_from([0, 0, 0, 1, 2]), st.integers(0, 9)),
        min_size=2,
        max_size=10,
    ),
    outputs=st.lists(st.integers(0, 10), max_size=2),
)
def test_compiled_eager_and_reference_agree(shape, steps, outputs):
    first, second = np.random.default_rng(0).uniform(-1, 1, (2, *shape))
    expected = program(tfjs_reference, steps, outputs)(tfjs_reference.tensor(second))
    eager = program(tfjs_wasm, steps, outputs)
    compiled = tfjs_wasm.jit(eager)
    compiled(first)
    for results in eager(tfjs_wasm.tensor(second)), compiled(second):
        for got, wanted in zip(results, expected, strict=True):
            assert got.shape == wanted.shape
            np.testing.assert_allclose(got.numpy(), wanted.numpy(), rtol=1e-4, atol=1e-4)
