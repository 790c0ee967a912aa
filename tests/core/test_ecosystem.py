"""Pickles, copies, NumPy's functions, and the arrays of other libraries."""

import copy
import pickle

import numpy as np
import pytest

from tfjs_reference._core.namespace import Namespace


def round_trip(value):
    return pickle.loads(pickle.dumps(value))


class OnlyDLPack:
    def __init__(self, values):
        self.values = values

    def __dlpack__(self, **options):
        return self.values.__dlpack__(**options)

    def __dlpack_device__(self):
        return self.values.__dlpack_device__()


@pytest.mark.parametrize("clone", [round_trip, copy.copy, copy.deepcopy])
def test_an_op_of_a_namespace_comes_back_as_itself(tf, clone):
    namespaces = [value for value in vars(tf).values() if isinstance(value, Namespace)]
    ops = [op for namespace in namespaces for op in vars(namespace).values()]
    assert tf.fused.conv2d in ops
    assert [op for op in [*ops, tf.conv2d, tf.fft] if clone(op) != op] == []


@pytest.mark.parametrize("clone", [round_trip, copy.deepcopy])
def test_copies_of_variables_optimizers_buffers_and_errors(tf, clone):
    weight, optimizer, cells = tf.variable([1, 2]), tf.train.adam(0.1), tf.buffer([1])
    optimizer.minimize(lambda: weight.square().sum())
    error = tf.TfjsIndexError("too far", "gather")
    weight2, optimizer2, cells2, error2 = clone((weight, optimizer, cells, error))
    optimizer.minimize(lambda: weight.square().sum())
    assert weight2.data() != weight.data()
    optimizer2.minimize(lambda: weight2.square().sum())
    assert weight2.data() == weight.data()
    cells2.set(1, 0)
    assert (cells.get(0), cells2.to_tensor().data()) == (0, [1])
    assert (type(error2), str(error2)) == (tf.TfjsIndexError, "gather: too far")


def test_a_compiled_function_travels_without_its_plans(tf, run_python):
    cloudpickle = pytest.importorskip("cloudpickle")
    scale = tf.tensor([1, 2, 3])
    function = tf.jit(lambda x: x * scale + 1)
    assert function(scale).data() == [2, 5, 10]
    script = f"""
        import pickle, numpy as np
        print(pickle.loads({cloudpickle.dumps(function)!r})(np.ones(3)).data())
    """
    assert run_python(script) == "[2.0, 3.0, 4.0]"


@pytest.mark.parametrize(
    "function",
    [
        *(np.sum, np.mean, np.max, np.min, np.prod, np.all, np.any, np.std, np.transpose, np.shape),
        lambda x: np.sum(a=x, axis=1, keepdims=True),
        lambda x: np.concatenate([x, x]),
        lambda x: np.where(x > 1, x, 0),
    ],
)
def test_numpy_functions_take_tensors(tf, function):
    values = np.array([[1, 2, 3], [4, 0, 6]], np.float32)
    found, wanted = function(tf.tensor(values)), function(values)
    assert type(found) is type(wanted)
    np.testing.assert_array_equal(found, wanted)


def test_numpy_reads_the_shape_of_a_traced_tensor(tf):
    assert tf.jit(lambda x: x * np.shape(x)[0])(tf.ones([2])).data() == [2, 2]


def test_round(tf):
    assert (round(tf.scalar(1.26), 1), round(tf.scalar(1.75))) == (1.3, 2)


def test_dlpack_alone_is_enough(tf):
    assert tf.tensor(OnlyDLPack(np.arange(6).reshape(2, 3).T[::2])).array() == [[0, 3], [2, 5]]
    assert tf.jit(lambda x: x * 2)(OnlyDLPack(np.ones(1))).data() == [2]
    assert tf.browser.from_pixels(OnlyDLPack(np.full((1, 1), 7, np.uint8))).data() == [7, 7, 7]


def test_a_consumer_may_ask_for_a_copy(tf):
    x = tf.ones([2])
    assert "dltensor" in repr(x.__dlpack__(stream=None, copy=True))
    with pytest.raises(BufferError):
        x.__dlpack__(copy=False)


@pytest.mark.parametrize(
    ("method", "error"),
    [("__array__", RuntimeError), ("__array__", TypeError), ("__dlpack__", BufferError)],
)
def test_an_array_that_its_library_will_not_export(tf, method, error):
    def refuse(*args, **options):
        raise error("detach it first")

    with pytest.raises(tf.TfjsTypeError, match=r"^add: a cannot be read as an array: detach it"):
        tf.add(type("Foreign", (), {method: refuse})(), 1)
