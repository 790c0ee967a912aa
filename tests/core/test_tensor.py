import copy
import gc
import operator
import pickle

import numpy as np
import pytest

import tfjs_wasm

CUBE = np.arange(24, dtype=np.float32).reshape(2, 3, 4)
index = np.s_


@pytest.mark.parametrize(
    "key",
    [
        *index[1, -1, ::-1, 5:, ..., None],
        index[0, 1, -1],
        index[:, ::-2, 1:3],
        index[..., None, np.int64(2)],
        index[None, 1, ..., -9:9:3],
        (),
        [1, -2, 1],
        np.array([[0], [1]]),
        CUBE > 20,
    ],
    ids=lambda key: str(key)[:30],
)
def test_indexing_is_numpys(tf, key):
    np.testing.assert_array_equal(tf.tensor(CUBE)[key].numpy(), CUBE[key], strict=True)


@pytest.mark.parametrize("key", [2, -3, (0, 0, 0, 0), [2], [-3]])
def test_an_index_out_of_range_is_an_index_error(tf, key):
    with pytest.raises(tf.TfjsIndexError):
        tf.tensor(CUBE)[key]


@pytest.mark.parametrize("key", [0.5, "a", (0, [1]), [0.5], index[::0], index[..., ...]])
def test_other_keys_are_refused(tf, key):
    with pytest.raises(tf.TfjsError):
        tf.tensor(CUBE)[key]


@pytest.mark.parametrize(
    "name",
    [
        "add",
        "sub",
        "mul",
        "truediv",
        "floordiv",
        "mod",
        "pow",
        "matmul",
        "lt",
        "le",
        "gt",
        "ge",
        "eq",
        "ne",
    ],
)
def test_operators_are_numpys(tf, name):
    apply, a, b = (
        getattr(operator, name),
        np.array([[1.0, 2], [3, 4]]),
        np.array([[4.0, 2], [1, 3]]),
    )
    for result in apply(tf.tensor(a), b), apply(a, tf.tensor(b)), apply(a.tolist(), tf.tensor(b)):
        assert isinstance(result, tf.Tensor)
        np.testing.assert_allclose(result.numpy(), apply(a, b), rtol=1e-6)


def test_unary_and_logical_operators(tf):
    x = tf.tensor([-1, 2])
    assert [(-x).data(), abs(x).data(), (+x).data()] == [[1, -2], [1, 2], [-1, 2]]
    assert (~(x > 0) | (x > 5) & True ^ False).data() == [True, False]
    assert (x.to_int() & [6, 3]).data() == [6, 2]


def test_python_protocols(tf):
    x = tf.tensor([[1.5], [0]])
    assert (len(x), float(x[0]), int(x[0]), bool(x[1])) == (2, 1.5, 1, False)
    assert [row.array() for row in x] == x.array() == [[1.5], [0]]
    assert "abc"[tf.scalar(1, "int32")] == "b"
    assert {x: 1}[x] == 1
    assert tf.zeros([2, 0, 3]).tolist() == [[], []]
    with pytest.raises(tf.TfjsError, match="neither true nor false"):
        bool(x)
    with pytest.raises(AttributeError):
        x.shape = (100,)


def test_repr(tf):
    assert (
        repr(tf.tensor([[1, 2.5], [3, 4]])) == "Tensor([[1, 2.5],\n        [3, 4]], dtype=float32)"
    )
    assert repr(tf.range(0, 1000, 1, "int32")) == (
        "Tensor([0, 1, 2, ..., 997, 998, 999], shape=(1000,), dtype=int32)"
    )
    assert repr(tf.zeros([0, 2])) == "Tensor([], shape=(0, 2), dtype=float32)"


def test_pickle_and_copy(tf):
    tensors = tf.tensor(CUBE), tf.tensor([True]), tf.tensor([b"\xff"]), tf.complex([1], [2])
    for x in (*tensors, tf.variable([1], False, "w")):
        for again in pickle.loads(pickle.dumps(x)), copy.deepcopy(x):
            assert (type(again), again.dtype, again.shape) == (type(x), x.dtype, x.shape)
            assert again.bytes() == x.bytes()
            assert tf.clone(again).size == x.size
    assert len(pickle.dumps(tf.zeros([10_000]))) < 40_300


@pytest.mark.parametrize("size", [3, 100_000])
def test_arrays_outlive_their_tensors_and_cannot_change_them(tf, size):
    x = tf.fill([size], 7)
    view, own, exported = np.asarray(x), x.numpy(), np.from_dlpack(x)
    own[0] = 1
    assert not view.flags.writeable
    assert not np.shares_memory(view, exported)
    del x
    gc.collect()
    others = [tf.fill([size], 9) for _ in range(4)]
    assert set(view) == set(exported) == {7}
    assert set(others[0].data()) == {9}


def test_large_bools_and_complex_numbers_reach_numpy():
    flags = np.arange(100_000) % 3 == 0
    np.testing.assert_array_equal(tfjs_wasm.tensor(flags), flags, strict=True)
    z = tfjs_wasm.complex(flags, ~flags).numpy()
    np.testing.assert_array_equal(z, (flags + 1j * ~flags).astype(np.complex64), strict=True)


def test_an_error_names_the_op_that_was_called(tf):
    with pytest.raises(tf.TfjsError) as caught:
        tf.div_no_nan([1, 2], [1, 2, 3])
    for error in caught.value, pickle.loads(pickle.dumps(caught.value)):
        assert str(error) == "div_no_nan: shapes [2] and [3] do not broadcast together"
    with pytest.raises(tf.TfjsError, match=r"^reshape: "):
        tf.tidy(lambda: tf.ones([2]).reshape([3]))


def test_ported_memory_checks_balance(tf):
    before = tf.memory().num_tensors
    kept = tf.tidy(lambda: tf.keep(tf.ones([2]).add(1).square()))
    assert tf.memory().num_tensors == before + 1
    kept.dispose()
    assert tf.memory().num_tensors == before


def test_slices_may_reach_far_past_the_end(tf):
    x = tf.tensor([1, 2, 3])
    assert x[-(2**70) : 2**70].data() == [1, 2, 3]
    assert x[:: -(2**70)].data() == [3]


def test_membership_and_formatting(tf):
    x = tf.tensor([[1, 2], [3, 4]])
    assert (3 in x, 5 in x) == (True, False)
    assert f"{x.mean():.2f} {x}" == f"2.50 {x!r}"


def test_a_complex_buffer_takes_zero_and_refuses_junk(tf):
    buffer = tf.complex([1], [2]).buffer()
    buffer.set(0j, 0)
    assert buffer.to_tensor().data() == [0j]
    buffer.values[0] = "junk"
    with pytest.raises(tf.TfjsError, match="must be a number"):
        buffer.to_tensor()
