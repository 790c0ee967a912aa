import functools

import pytest

BIG = 10**6


@pytest.mark.parametrize(
    "call",
    [
        lambda tf: tf.zeros([BIG, BIG]),
        lambda tf: tf.fill([BIG, BIG], "a"),
        lambda tf: tf.buffer([BIG, BIG]),
        lambda tf: tf.eye(BIG),
        lambda tf: tf.range(0, 1e18),
        lambda tf: tf.linspace(0, 1, 2**32 + 1),
        lambda tf: tf.pad([1], [[2**32, 0]]),
        lambda tf: tf.tile([[1]], [2**16, 2**16]),
        lambda tf: tf.zeros([30_000, 1]) + tf.zeros([30_000]),
        lambda tf: tf.tensor([[[0] * 10_000] * 10_000] * 10_000),
        lambda tf: tf.zeros([0, 2**40]),
        lambda tf: tf.zeros([2**30, 0]).unstack(),
        lambda tf: tf.zeros([2**30, 2**30, 0]).tolist(),
        lambda tf: tf.zeros([2**30, 2**30, 0]).sum(2),
    ],
)
def test_too_many_elements(tf, call):
    with pytest.raises(tf.TfjsMemoryError, match="past"):
        call(tf)


def test_deep_nesting(tf):
    itself = []
    itself.append(itself)
    for values in itself, functools.reduce(lambda inner, _: [inner], range(10_000), [1]):
        with pytest.raises(tf.TfjsError, match="nested more than 32 deep"):
            tf.tensor(values)
    with pytest.raises(tf.TfjsError, match="limit of 32"):
        tf.ones([1] * 32).expand_dims()


def test_empty_tensors_with_long_axes_cost_nothing(tf):
    x = tf.zeros([2**30, 0, 2**30])
    assert (x + 1).transpose().sum().item() == 0
    assert tf.concat([x, x], 1).arg_max(0).shape == (0, 2**30)


def test_thousands_of_inputs_and_outputs(tf):
    x = tf.range(0, 5000)
    assert tf.stack(x.unstack()).data() == x.data()
