import array
import math

import numpy as np
import pytest

import tfjs_reference
import tfjs_wasm


@pytest.mark.parametrize(
    ("values", "dtype", "shape", "data"),
    [
        (1, "float32", (), [1]),
        ([[True], [False]], "bool", (2, 1), [True, False]),
        (["é", b"\xc3\xa9"], "string", (2,), ["é", "é"]),
        ([[], []], "float32", (2, 0), []),
        (range(2), "float32", (2,), [0, 1]),
        ([10**400, -(10**400)], "float32", (2,), [math.inf, -math.inf]),
        (array.array("B", [7]), "int32", (1,), [7]),
        (array.array("d", [0.5]), "float32", (1,), [0.5]),
        (np.int64(3), "int32", (), [3]),
        ([np.int8(3), np.int8(4)], "int32", (2,), [3, 4]),
        ([np.array([0.5]), np.array([2.0])], "float32", (2, 1), [0.5, 2]),
        (np.arange(6, dtype=">i8").reshape(2, 3).T[::-1], "int32", (3, 2), [2, 5, 1, 4, 0, 3]),
        (np.array([1e39, 0.5], ">f8"), "float32", (2,), [math.inf, 0.5]),
        (np.zeros((0, 3), np.float16), "float32", (0, 3), []),
        (np.array([["a", "bé"]]), "string", (1, 2), ["a", "bé"]),
        (np.array([], "U1"), "string", (0,), []),
        (np.array([2, 0], np.uint8).view(bool), "bool", (2,), [True, False]),
    ],
)
def test_dtype_and_shape_are_inferred(tf, values, dtype, shape, data):
    x = tf.tensor(values)
    assert (x.dtype, x.shape, x.data()) == (dtype, shape, data)


@pytest.mark.parametrize("wrap", [list, np.array])
def test_lists_and_arrays_convert_alike(tf, wrap):
    values = wrap([1.9, -1.9, 0.4, -0.5, math.nan, math.inf, 2.0**31, 2.0**32 + 5, -1e30])
    assert tf.tensor(values, dtype="int32").data() == [1, -1, 0, 0, 0, 0, -(2**31), 5, 0]
    assert tf.tensor(values, dtype="bool").data() == [True, True, False, False] + [True] * 5


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ([[1, 2], [3]], "ragged"),
        ([1, [2]], "only numbers"),
        ([1, "2"], "only numbers"),
        (["a", 1], "only strings"),
        ({"a": 1}, "only numbers"),
        ("\ud800", "not Unicode"),
        ([1j], r"complex\(real, imag\)"),
        (np.array([2**31]), "do not fit int32"),
        ([np.array([1]), np.array([2**31])], "do not fit int32"),
        (np.array(["2020"], "datetime64[Y]"), "unsupported dtype"),
        (np.ma.array([1.0], mask=[True]), "masked"),
    ],
)
def test_bad_values_are_refused(tf, values, cause):
    with pytest.raises(tf.TfjsError, match=f"^tensor: values .*{cause}"):
        tf.tensor(values)


def test_creation_copies(tf):
    source, cells = np.zeros(2, np.float32), tf.buffer([2])
    tensors = tf.tensor(source), cells.to_tensor()
    source[0] = cells.values[0] = 1
    assert [x.data() for x in tensors] == [[0, 0], [0, 0]]


def test_packages_copy_each_others_tensors_but_do_not_mix():
    for values in ([1.5], [True], ["a"]):
        assert tfjs_reference.tensor(tfjs_wasm.tensor(values)).data() == values
        assert tfjs_wasm.tensor(tfjs_reference.tensor(values)).data() == values
    mine, other = tfjs_wasm.tensor([1]), tfjs_reference.tensor([1])
    assert (mine + mine).data() == [2]
    with pytest.raises(tfjs_wasm.TfjsTypeError, match="add: b belongs to tfjs_reference"):
        mine + other


def test_zero_keeps_its_sign_whatever_ran_before(tf):
    signs = [math.copysign(1, tf.fill([1], zero).item()) for zero in (0.0, -0.0, 0.0)]
    assert signs == [1, -1, 1]


def test_buffer(tf):
    cells = tf.buffer([2, 3], "int32", [1, 2, 3, 4, 5, 6])
    cells.set(-7.9, 1, 0)
    assert (cells.get(1, 0), list(cells.values)) == (-7, [1, 2, 3, -7, 5, 6])
    assert (cells.loc_to_index([1, 2]), cells.index_to_loc(4)) == (5, [1, 1])
    assert cells.to_tensor().buffer().get(0, 2) == 3
    for index in [(2, 0), (0, -1), (1,), (0, 0, 0), (0, 0.5)]:
        with pytest.raises(tf.TfjsError, match=r"^set: "):
            cells.set(1, *index)


def test_buffers_of_other_dtypes(tf):
    flags, words, scalar = tf.buffer([1], "bool"), tf.tensor([b"\xff", "a"]).buffer(), tf.buffer([])
    flags.set(2, 0)
    words.set("é", 1)
    scalar.values[0] = 0.1
    assert flags.to_tensor().to_int().data() == [1]
    assert words.to_tensor().bytes() == [b"\xff", "é".encode()]
    assert scalar.get() == float(np.float32(0.1))
