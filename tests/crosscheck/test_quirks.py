"""Corners that fuzzing against real tfjs brought up, with tfjs's answers."""

import math
from functools import partial
from operator import attrgetter

import pytest

from tfjs_conformance import EXACT, assert_close


def test_only_minus_a_half_rounds_to_an_unsigned_zero(tf):
    assert_close(
        tf.round([-0.5, -0.25, -0.0, -1.5, math.nan]), [0, -0.0, -0.0, -2, math.nan], EXACT
    )


def test_the_sign_of_a_zero_remainder(tf):
    a, b = [5, -5, 5, -5, 0.0, -0.0, 0.0, -0.0], [5, 5, -5, -5, 5, 5, -5, -5]
    assert_close(tf.mod(a, b), [0, 0, -0.0, -0.0, 0, -0.0, -0.0, -0.0], EXACT)


def test_acosh_of_a_negative_integer_is_zero(tf):
    assert tf.acosh(tf.tensor([-838964, -(2**31), 0, 100], dtype="int32")).data() == [0, 0, 0, 5]


@pytest.mark.parametrize(
    ("op", "args"),
    [
        ("slice", [0, 1]),
        ("strided_slice", [[0], [1]]),
        ("split", [2]),
        ("unstack", []),
        ("tile", [[2]]),
        ("broadcast_to", [[2, 2]]),
    ],
)
def test_complex_tensors_are_not_cut_or_repeated(tf, op, args):
    with pytest.raises(tf.TfjsError, match="got complex64"):
        getattr(tf, op)(tf.complex([1, 2], [3, 4]), *args)


def test_complex_tensors_can_be_indexed(tf):
    assert tf.complex([1, 2], [3, 4])[::-1].data() == [2 + 4j, 1 + 3j]


def test_padding_with_minus_zero_pads_with_zero(tf):
    assert_close(tf.pad([1], [[1, 0]], -0.0), [0, 1], EXACT)


def test_nan_is_a_false_flag(tf):
    assert tf.min([[1]], None, math.nan).shape == ()


def test_a_grid_is_not_complex(tf):
    with pytest.raises(tf.TfjsError, match="complex64"):
        tf.meshgrid(tf.complex([1], [2]), [1])


def test_none_is_the_first_axis(tf):
    x = [[1, 2], [3, 0]]
    assert tf.concat([x, x], None).shape == (4, 2)
    assert tf.stack([x], None).shape == tf.expand_dims(x, None).shape == (1, 2, 2)
    assert_close(tf.split(x, 2, None), [[[1, 2]], [[3, 0]]])
    assert tf.arg_min(x, None).data() == [0, 1]
    assert tf.cumsum(x, None).array() == [[1, 2], [4, 2]]


def test_a_buffer_needs_a_shape(tf):
    with pytest.raises(tf.TfjsError, match="shape must be a list"):
        tf.buffer(None, "float32", [1])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda tf: tf.split([1, 2, 3], [-1, 1]), "must not start with -1"),
        (lambda tf: tf.strided_slice([1, 2, 3], [2], [0]), "end lies before the start"),
        (lambda tf: tf.strided_slice([1, 2, 3], [2], [1]), "end lies before the start"),
        (lambda tf: tf.strided_slice(1, [0], [1], [1], 0, 0, -1), "only one bit"),
        (lambda tf: tf.slice1d([1, 2], 1, None), "must be a number"),
        (lambda tf: tf.buffer([], "float32", 1), "must be a list"),
        (lambda tf: tf.scalar(1).reshape_as("a"), "must be a tensor"),
        (lambda tf: tf.einsum("ij->ji", tf.complex([[1]], [[2]])), "complex"),
        (lambda tf: tf.fused.mat_mul(tf.ones([2, 1, 1, 1]), tf.ones([3, 1, 1])), "2 matrices"),
        (lambda tf: tf.fused.mat_mul([[1]], [[1]], prelu_activation_weights="a"), "got string"),
        (lambda tf: tf.fused.conv2d([[[1]]], [[[[1]]]], 1, 0, "NCHW", bias=[1, 2]), "vector of 1"),
        (lambda tf: tf.losses.softmax_cross_entropy([1], [1], None, 0.5), "a batch axis"),
        (
            lambda tf: tf.image.non_max_suppression_padded([[0] * 4] * 2, [1, 1], 1.5, 0, 0, True),
            "whole number",
        ),
        (lambda tf: tf.buffer([]).set(3), "rank 0"),
        (lambda tf: tf.gather(tf.zeros([0, 2]), tf.zeros([0], "int32"), 1, 1), "not be empty"),
    ],
)
def test_what_fails_in_tfjs_fails_here(tf, call, message):
    with pytest.raises(tf.TfjsError, match=message):
        call(tf)


def test_backward_slices_that_are_empty(tf):
    x = tf.tensor([1, 2, 3])
    assert tf.strided_slice(x, [2], [0], [2]).shape == (0,)
    assert tf.strided_slice(x, [3], [2]).shape == x[2:0].shape == (0,)


def test_a_running_sum_starts_with_the_sign_of_its_first_zero(tf):
    assert_close(tf.cumsum([-0.0, -0.0, 0]), [-0.0, -0.0, 0], EXACT)
    assert_close(tf.cumsum([[-0.0, -0.0]]), [[-0.0, -0.0]], EXACT)
    assert_close(tf.cumsum([-0.0, -0.0], 0, True), [0, 0], EXACT)


def test_the_only_tensor_with_values_chooses_the_dtype_of_a_concat(tf):
    assert_close(tf.concat([tf.zeros([0], "int32"), [1.5]]), tf.tensor([1.5]))
    assert_close(tf.concat([[], ["a"]]), tf.tensor(["a"]))
    assert tf.concat([tf.zeros([0], "int32"), [1.5], [2.5]]).data() == [1, 2]


def test_the_array_of_an_empty_tensor_has_no_rows(tf):
    x = tf.zeros([2, 0])
    assert (x.array(), x.tolist()) == ([], [[], []])


def test_the_mean_loss_with_no_weights_is_nan(tf):
    assert math.isnan(tf.losses.compute_weighted_loss([1], [], tf.Reduction.MEAN).item())


def test_a_tensor_is_not_stacked_with_a_number(tf):
    with pytest.raises(tf.TfjsError, match="a tensor or a list"):
        tf.scalar(1).stack(2)


def test_none_is_the_default_dtype_of_one_hot(tf):
    assert tf.one_hot([0], 2, dtype=None).dtype == "int32"


def test_unique_does_not_see_where_the_strings_of_a_row_part(tf):
    assert tf.unique([["ab", "c"], ["a", "bc"], ["abc", ""]]).indices.data() == [0, 0, 1]


@pytest.mark.parametrize(
    ("op", "shapes", "given", "name", "meaning"),
    [
        ("leaky_relu", [[6]], {}, "alpha", 0),
        ("step", [[6]], {}, "alpha", 0),
        ("search_sorted", [[6], [6]], {}, "side", "right"),
        ("image.threshold", [[2, 3, 1]], {}, "thresh_value", 0),
        *(
            ("local_response_normalization", [[1, 1, 6]], {}, name, 0)
            for name in ("depth_radius", "bias", "alpha", "beta")
        ),
        *(
            (op, [[1, 3, 2], [1, 1, 2, 3]], {"strides": 1, "pad": "same"}, "data_format", "NHWC")
            for op in ("depthwise_conv2d", "fused.depthwise_conv2d")
        ),
    ],
)
def test_none_means_what_null_means_in_tfjs(tf, op, shapes, given, name, meaning):
    tensors = [tf.tensor([-3, -2, -1, 1, 2, 3], shape) for shape in shapes]
    run = partial(attrgetter(op)(tf), *tensors, **given)
    assert_close(run(**{name: None}), run(**{name: meaning}), EXACT)


def test_the_factors_of_a_batch_of_empty_matrices_have_its_shape(tf):
    assert [part.shape for part in tf.linalg.qr(tf.zeros([2, 0, 8]), True)] == [(2, 0, 8)] * 2
    with pytest.raises(tf.TfjsError, match="square"):
        tf.linalg.qr(tf.zeros([2, 3, 0]), True)
