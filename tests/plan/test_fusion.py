"""Each rule: that it fires where it should, only there, and changes no result."""

import numpy as np
import pytest

import tfjs_wasm as tf
from tfjs_wasm._plan.profile import profile

pytestmark = pytest.mark.usefixtures("guarded_memory")

random = np.random.default_rng(0)


def values(*shape):
    return tf.tensor(random.normal(size=shape))


IMAGE, FILTER, DEPTHWISE = values(2, 7, 6, 5), values(3, 3, 5, 5), values(3, 3, 5, 1)
VECTOR, VARIANCE = values(5), values(5).abs() + 0.1
MATRIX = values(5, 5)

PRODUCTS = {
    "Conv": lambda x: tf.conv2d(x, FILTER, 1, "same"),
    "DepthwiseConv": lambda x: tf.depthwise_conv2d(x, DEPTHWISE, 1, "same"),
    "ConvBackpropInput": lambda x: tf.conv2d_transpose(x, FILTER, x.shape, 1, "same"),
    "MatMul": lambda x: tf.mat_mul(x.reshape([-1, 5]), MATRIX).reshape(x.shape),
    "MatMul transposed": lambda x: x.reshape([-1, 5]).mat_mul(MATRIX, False, True).reshape(x.shape),
}
each_product = pytest.mark.parametrize("kind", PRODUCTS)


def kernels(function, *inputs):
    """Check a compiled function against its eager self, and list the specs that are left."""
    inputs = inputs or [IMAGE]
    compiled = tf.jit(function)
    got, expected = compiled(*inputs), function(*inputs)
    pairs = zip(got, expected, strict=True) if isinstance(got, list) else [(got, expected)]
    for a, b in pairs:
        assert (a.shape, a.dtype) == (b.shape, b.dtype)
        np.testing.assert_allclose(a.numpy(), b.numpy(), rtol=1e-4, atol=1e-4)
    rows = profile(lambda: compiled(*inputs), 1)
    # A chain is one command. Other specs may take several.
    specs = {id(row if row.kernel == "elementwise" else row.spec): row.spec for row in rows}
    return [type(spec).__name__ for spec in specs.values()]


def without_chains(monkeypatch):
    """So that a test of another rule cannot pass through the general one."""
    from tfjs_wasm._plan import fuse, plan

    monkeypatch.setattr(
        plan, "PASSES", [p for p in plan.PASSES if p is not fuse.chain_into_product]
    )


def assert_fused(kind, after):
    assert kernels(lambda x: after(PRODUCTS[kind](x), x)) == [kind.split()[0]]


@each_product
def test_scale_into_weights(kind, monkeypatch):
    without_chains(monkeypatch)
    assert_fused(kind, lambda y, _: tf.batch_norm(y + VECTOR, VECTOR, VARIANCE, VECTOR, VECTOR))
    assert_fused(kind, lambda y, _: 2 * y / VARIANCE)


@pytest.mark.parametrize(
    "after", [lambda y: y / 0.0, lambda y: y * np.inf, lambda y: y.relu() * -2]
)
def test_scale_stays_where_folding_would_change_the_result(after, monkeypatch):
    without_chains(monkeypatch)
    assert kernels(lambda x: after(PRODUCTS["Conv"](x))) == ["Conv", "Elementwise"]


@each_product
def test_bias_into_product(kind, monkeypatch):
    without_chains(monkeypatch)
    assert_fused(kind, lambda y, _: VECTOR + y - 3)
    assert kernels(lambda x, b: PRODUCTS[kind](x) + b, IMAGE, VECTOR) == [kind.split()[0]]


def test_a_term_along_another_axis_is_no_bias(monkeypatch):
    without_chains(monkeypatch)
    assert kernels(lambda x: x @ MATRIX + VECTOR.reshape([5, 1]), MATRIX) == [
        "MatMul",
        "Elementwise",
    ]
    assert kernels(lambda x: VECTOR - x @ MATRIX, MATRIX) == ["MatMul", "Elementwise"]


@each_product
def test_clamp_into_product(kind, monkeypatch):
    without_chains(monkeypatch)
    assert_fused(kind, lambda y, _: (y + VECTOR).relu6())
    assert_fused(kind, lambda y, _: y.relu().clip_by_value(-3, -1))
    assert_fused(kind, lambda y, _: tf.minimum(1, y.maximum(-0.5)))


@each_product
@pytest.mark.parametrize(
    "after",
    [
        pytest.param(lambda y, _: tf.prelu(y + VECTOR, VECTOR), id="prelu"),
        pytest.param(lambda y, _: y * (y + 3).relu6() / 6, id="hard swish"),
        pytest.param(lambda y, x: (x + (y + VECTOR)).relu(), id="residual"),
        pytest.param(lambda y, x: y.sigmoid() > x, id="to bool"),
    ],
)
def test_chain_into_product(kind, after):
    assert_fused(kind, after)


def test_a_product_with_two_readers_keeps_its_result():
    def function(x):
        y = PRODUCTS["Conv"](x)
        return [y, y.relu()]

    assert kernels(function) == ["Conv", "Elementwise"]


def test_a_residual_made_after_the_product_is_ready_in_time():
    assert kernels(lambda x: PRODUCTS["Conv"](x) + x.reverse(1)) == ["Slice", "Conv"]


@pytest.mark.parametrize("kind", ["Conv", "DepthwiseConv"])
def test_padding_into_convolution(kind):
    spatial = [[0, 0], [4, 0], [1, 2], [0, 0]]
    assert kernels(lambda x: PRODUCTS[kind](x.pad(spatial))) == [kind]
    assert kernels(lambda x: PRODUCTS[kind](x.pad(spatial, 1))) == ["Pad", kind]
    assert kernels(lambda x: PRODUCTS[kind](x.pad([[1, 0], *spatial[1:]]))) == ["Pad", kind]


def test_chain_elementwise():
    def function(x):
        scaled = (x * VECTOR).reshape([14, 30])
        return tf.where(scaled > 0, scaled.tanh() + tf.range(0, 14).reshape([14, 1]), -scaled)

    assert kernels(function) == ["Elementwise"]


def test_a_long_chain_is_cut():
    terms = [values(5) for _ in range(40)]
    assert 1 < len(kernels(lambda x: sum(terms, x))) <= 4


def test_merge_transposes():
    def function(x):
        first = x.transpose([0, 3, 1, 2])
        return ((first * VECTOR.reshape([5, 1, 1])).relu() + first).transpose([0, 2, 3, 1])

    assert kernels(function) == ["Elementwise"]
    assert kernels(lambda x: x.transpose([1, 2, 3, 0]).transpose([1, 0, 3, 2])) == ["Transpose"]


def test_drop_copies():
    def function(x):
        whole = tf.concat([x[:, :], x[:0]]).pad([[0, 0]] * 4)
        return whole.expand_dims(0).transpose([1, 0, 2, 3, 4])

    assert kernels(function) == []
    assert kernels(lambda x: x[::-1]) == ["Slice"]


def test_drop_unused_keeps_checks():
    def function(x, indices):
        x.softmax()
        x.gather(indices)
        return x

    assert kernels(function, IMAGE, tf.tensor([1], dtype="int32")) == ["CheckIndices"]


def test_constants_fold_and_repeats_run_once():
    assert kernels(lambda x: [x.softmax(), x.softmax(), tf.ones(x.shape).cumsum()]) == ["Softmax"]
