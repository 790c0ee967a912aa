"""Image and pooling kernels: tfjs's quirks, long rows, other processors, and limits."""

import numpy as np
import pytest

import tfjs_reference
import tfjs_wasm
from tfjs_conformance import assert_close

NAN = float("nan")
BIG = 10**6


def test_one_number_as_pad_counts_columns_by_the_height(tf):
    x = tf.ones([1, 4, 6, 1])
    assert tf.max_pool(x, [1, 3], [1, 2], 0).shape == (1, 4, 6, 1)
    assert tf.max_pool(x, [1, 3], [1, 2], [[0, 0]] * 4).shape == (1, 4, 2, 1)


def test_an_empty_window_of_integers_gives_zero(tf):
    assert (
        tf.max_pool3d(tf.fill([1, 1, 1, 1], 7, "int32"), 1, 1, 1).data()
        == [0] * 13 + [7] + [0] * 13
    )


def test_transform_fills_every_image_but_the_first(tf):
    y = tf.image.transform(tf.ones([2, 1, 2, 1]), [[1, 0, 0, 0, 1, 0, 0, 0]], fill_value=9)
    assert y.data() == [1, 1, 9, 9]


def test_nan_is_not_false_enough_for_half_pixel_centers(tf):
    with pytest.raises(tf.TfjsError, match="cannot both"):
        tf.image.resize_bilinear([[[1]]], [1, 1], NAN, True)


def test_a_place_that_is_nan_lies_outside(tf):
    assert tf.image.transform([[[[1]]]], [[1, 0, 0, 0, 1, 0, NAN, 0]], fill_value=9).item() == 9


def backward(op):
    return lambda tf, x: tf.grad(lambda x: op(tf, x).square())(x)


def enlarged(tf, x):
    return tf.image.resize_bilinear(x, [7, x.shape[2] * 3 // 2], False, True)


TILTED = [[0.9, 0.1, 3, 0.004, 0.9, 0.2, -1 / 256, 0]]
OPS = {
    "resize": enlarged,
    "resize gradient": backward(enlarged),
    "nearest gradient": backward(lambda tf, x: tf.image.resize_nearest_neighbor(x, [2, 5])),
    "rotate": lambda tf, x: tf.image.rotate_with_offset(x, 0.01),
    "transform": lambda tf, x: tf.image.transform(x, TILTED, "bilinear", "reflect"),
    "max_pool": lambda tf, x: tf.max_pool(x, 2, 2, "same"),
    "avg_pool": lambda tf, x: tf.avg_pool(x, 3, 2, "same"),
    "global pool": lambda tf, x: tf.avg_pool(x, x.shape[1:3], 1, "valid"),
    "avg_pool gradient": backward(lambda tf, x: tf.avg_pool(x, 2, 1, "same")),
}


@pytest.mark.parametrize("shape", [(1, 3, 701, 1), (1, 3, 260, 3), (1, 2, 2, 1030)], ids=str)
@pytest.mark.parametrize("name", OPS)
def test_rows_longer_than_a_block(name, shape):
    x = np.random.default_rng(0).random(shape)
    assert_close(*(OPS[name](tf, tf.tensor(x)) for tf in (tfjs_wasm, tfjs_reference)))


@pytest.mark.parametrize("shape", [(2, 7, 7, 256), (1, 3, 4, 260)], ids=str)
def test_global_mean_of_many_channels(shape):
    x = np.random.default_rng(0).random(shape)
    assert_close(tfjs_wasm.avg_pool(x, shape[1:3], 1, "valid"), x.mean((1, 2), keepdims=True))


def test_suppression_among_many_boxes():
    random = np.random.default_rng(0)
    corners = random.integers(0, 40, (600, 2))
    boxes = np.hstack([corners, corners + random.integers(1, 9, (600, 2))]).astype(float)
    scores = random.integers(0, 100, 600) / 100
    for sigma in 0, 0.5:
        assert_close(
            *(
                tf.image.non_max_suppression_with_score(boxes, scores, 150, 0.25, 0.1, sigma)
                for tf in (tfjs_wasm, tfjs_reference)
            )
        )


def test_maxima_pass_over_nan_where_relaxed_max_does_not(run_python):
    """Wasmtime's deterministic mode gives the relaxed instructions the meaning they have on Arm."""
    script = """
        import wasmtime

        def init(config, plain=wasmtime.Config.__init__):
            plain(config)
            config.wasm_relaxed_simd_deterministic = True

        wasmtime.Config.__init__ = init
        import tfjs_wasm as tf

        x = tf.tile(tf.tensor([1, 2, float("nan"), 0], [1, 2, 2, 1]), [1, 2, 2, 4])
        pools = [tf.max_pool(x, size, 2, "valid") for size in (2, 3, 4)]
        pools.append(tf.dilation2d(x, tf.zeros([2, 2, 4]), 2, "valid"))
        print({value for y in pools for value in y.data()})
    """
    assert run_python(script) == "{2.0}"


@pytest.mark.parametrize(
    "call",
    [
        lambda tf, x: tf.image.resize_bilinear(x, [BIG, BIG]),
        lambda tf, x: tf.image.crop_and_resize(x, [[0, 0, 1, 1]], [0], [BIG, BIG]),
        lambda tf, x: tf.image.transform(x, tf.ones([1, 8]), output_shape=[BIG, BIG]),
        lambda tf, x: tf.max_pool(x, 1, 1, BIG),
        lambda tf, x: tf.rfft(x, 2**32 + 1),
        lambda tf, x: tf.signal.hann_window(2**32),
        lambda tf, x: tf.signal.frame(tf.zeros([100_000]), 50_000, 1),
        lambda tf, x: tf.signal.stft([1], 2**40, 1),
        lambda tf, x: tf.linalg.qr(tf.zeros([100_000, 1]), True),
        lambda tf, x: tf.browser.to_pixels(tf.zeros([BIG, BIG, 0])),
    ],
)
def test_too_many_elements(tf, call):
    with pytest.raises(tf.TfjsMemoryError, match="past"):
        call(tf, tf.ones([1, 2, 2, 1]))


def test_huge_arguments_with_small_results(tf):
    x, empty = tf.ones([1, 2, 2, 1]), tf.zeros([0, 2**30, 2**30, 3])
    assert tf.avg_pool(x, 2**30, 2**30, "same").item() == 1
    assert tf.max_pool(x, 2, 2**31 - 1, "valid").item() == 1
    assert tf.local_response_normalization(x, 2**40, 0).data() == [1] * 4
    assert tf.signal.frame([1, 2, 3], 2, 2**40, True).array() == [[1, 2]]
    assert tf.signal.stft([1], 2**28, 1).shape == (0, 2**27 + 1)
    assert tf.image.rotate_with_offset(empty, 1).shape == empty.shape
    assert tf.image.crop_and_resize(empty, [[0, 0, 1, 1]], [0], [1, 1]).data() == [0] * 3
    assert [part.size for part in tf.linalg.qr(tf.zeros([2**30, 0]))] == [0, 0]
