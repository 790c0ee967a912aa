"""Reading, writing, dequantizing and exporting weights."""

import json

import numpy as np
import pytest


@pytest.fixture
def named(tf):
    return {
        "mask": tf.tensor([True, False, True]),
        "dense/kernel": tf.tensor([[1.5, -2], [np.inf, 0]]),
        "step": tf.scalar(-7, "int32"),
        "empty": tf.zeros([0, 3]),
        "words": tf.tensor(["é", "", "<html>"]),
        "waves": tf.complex([1, 2], [3, -4]),
    }


def contents(tensors):
    return {name: (x.shape, x.dtype, x.data()) for name, x in tensors.items()}


def quantized(tf, values, dtype="float32", **quantization):
    quantization["dtype"] = values.dtype.name
    spec = {"name": "w", "shape": [values.size], "dtype": dtype, "quantization": quantization}
    return tf.io.decode_weights(values.tobytes(), [spec])["w"].numpy()


def test_every_dtype_survives_encoding(tf, named):
    data, specs = tf.io.encode_weights(named)
    assert contents(tf.io.decode_weights([data[:9], data[9:]], specs)) == contents(named)


def test_the_encoding_is_that_of_tfjs(tf):
    data, specs = tf.io.encode_weights({"s": ["ab"], "z": tf.complex(1, -2)}, group="model")
    assert data == b"\2\0\0\0ab" + np.array([1, -2], "<f4").tobytes()
    assert specs[0] == {"name": "s", "shape": [1], "dtype": "string", "group": "model"}


def test_a_saved_manifest_loads_from_its_file_or_parsed(tf, named, tmp_path):
    tf.io.save_weights(named, tmp_path / "weights.json", shard_bytes=7)
    manifest = json.loads((tmp_path / "weights.json").read_text())
    assert len(manifest[0]["paths"]) == 9
    for arguments in [(tmp_path / "weights.json",), (tmp_path,), (manifest, tmp_path)]:
        assert contents(tf.io.load_weights(*arguments)) == contents(named)


def test_only_the_groups_of_the_named_weights_are_read(tf, tmp_path):
    data, specs = tf.io.encode_weights({"a": [1], "b": [2]})
    (tmp_path / "here").write_bytes(data)
    absent = {"paths": ["gone"], "weights": [{**specs[0], "name": "c"}]}
    manifest = [absent, {"paths": ["here"], "weights": specs}]
    assert contents(tf.io.load_weights(manifest, tmp_path, ["b"])) == {"b": ((1,), "float32", [2])}
    with pytest.raises(tf.TfjsError, match=r"no weight named \['d'\]"):
        tf.io.load_weights(manifest, tmp_path, ["b", "d"])


def test_every_float16_is_exact(tf):
    halves = np.arange(2**16, dtype="<u2").view("<f2")
    got, expected = quantized(tf, halves), halves.astype("float32")
    np.testing.assert_array_equal(got, expected)
    assert (np.signbit(got) == np.signbit(expected))[~np.isnan(got)].all()


@pytest.mark.parametrize("stored", ["uint8", "uint16"])
@pytest.mark.parametrize("count", [0, 1, 3, 4, 5, 17, 300])
def test_affine_quantization_is_computed_in_doubles(tf, stored, count):
    codes = (np.arange(count) * 211).astype(stored)
    expected = (codes * 0.0123456789 - 1.7654321).astype("float32")
    np.testing.assert_array_equal(
        quantized(tf, codes, scale=0.0123456789, min=-1.7654321), expected
    )


def test_quantized_integers_round_halves_up_and_wrap(tf):
    codes = np.arange(5, dtype="uint8")
    assert quantized(tf, codes, "int32", scale=0.5, min=-1.5).tolist() == [-1, -1, 0, 0, 1]
    assert quantized(tf, codes[:3], "int32", scale=2**31, min=1).tolist() == [1, 1 - 2**31, 1]
    assert quantized(tf, codes[:3], "int32", scale=1e308, min=0).tolist() == [0, 0, 0]


def test_a_size_may_be_written_with_a_point(tf):
    spec = {"name": "w", "shape": [2.0], "dtype": "int32"}
    assert tf.io.decode_weights(bytes(8), [spec])["w"].data() == [0, 0]


def test_a_bool_is_zero_or_one(tf):
    spec = {"name": "b", "shape": [3], "dtype": "bool"}
    assert tf.io.decode_weights(b"\0\2\xff", [spec])["b"].to_bytes() == b"\0\1\1"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"shape": [3]}, "weight_data is too short"),
        ({"shape": [-1]}, "shape of weight 'w'.*at least 0"),
        ({"shape": [1.5]}, "shape of weight 'w'.*whole number"),
        ({"dtype": "float64"}, "has dtype 'float64'"),
        ({"name": None}, "needs a `name`"),
        ({"dtype": "string"}, "past the limit"),
        ({"dtype": "string", "shape": [10**8]}, r"limit of \d+ strings"),
        ({"shape": [2**29 + 1]}, "weight 'w'.*limit"),
        ({"quantization": {"dtype": "int4"}}, "quantized as 'int4'"),
        ({"quantization": {"dtype": "uint8"}}, "no finite `scale` and `min`"),
        ({"dtype": "int32", "quantization": {"dtype": "float16"}}, "cannot be quantized"),
    ],
)
def test_bad_entries_are_refused(tf, change, message):
    with pytest.raises(tf.TfjsError, match=message):
        tf.io.decode_weights(
            b"\xff" * 8, [{"name": "w", "shape": [2], "dtype": "float32", **change}]
        )


def test_numpy_reads_the_npz(tf, named, tmp_path):
    tf.io.save_npz(named, tmp_path / "weights.npz")
    with np.load(tmp_path / "weights.npz") as arrays:
        assert list(arrays) == list(named)
        assert arrays["words"].tolist() == named.pop("words").bytes()
        for name, tensor in named.items():
            np.testing.assert_array_equal(arrays[name], tensor.numpy(), strict=True)


def test_safetensors_reads_the_export(tf, named, tmp_path):
    library = pytest.importorskip("safetensors.numpy")
    path = tmp_path / "weights.safetensors"
    with pytest.raises(tf.TfjsError, match=r"cannot hold strings.*'words'"):
        tf.io.save_safetensors(named, path)
    assert not path.exists()
    del named["words"]
    tf.io.save_safetensors(named, path)
    arrays = library.load_file(path)
    for name, tensor in named.items():
        np.testing.assert_array_equal(arrays[name], tensor.numpy(), strict=True)


def test_a_file_that_cannot_be_written_is_named(tf, tmp_path):
    with pytest.raises(tf.TfjsError, match=r"cannot write .*weights\.npz"):
        tf.io.save_npz({"a": [1]}, tmp_path / "gone" / "weights.npz")


def test_strings_of_any_lengths_end_where_the_next_weight_starts(tf):
    words = ["", "a" * 300, "", "", "b", "c" * 5]
    data, specs = tf.io.encode_weights({"words": words, "after": [7]})
    decoded = tf.io.decode_weights(data, specs)
    assert (decoded["words"].data(), decoded["after"].data()) == (words, [7])
    for cut in (3, 310, len(data) - 5):
        with pytest.raises(tf.TfjsError, match=r"too short.*'words'"):
            tf.io.decode_weights(data[:cut], specs)
