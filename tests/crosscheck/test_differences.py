"""The answers that docs/differences.md promises where real tfjs is no judge."""

from tfjs_conformance import assert_close


def integers(tf, *values):
    return tf.tensor(values, dtype="int32")


def test_int32_arithmetic_is_exact_and_wraps(tf):
    assert tf.squared_difference(integers(tf, -(2**31)), integers(tf, 1)).data() == [1]
    assert tf.cumprod(integers(tf, 2**31 - 1, 2**31 - 1)).data() == [2**31 - 1, 1]
    assert tf.prod(integers(tf, 2**31 - 1, 2**31 - 1)).data() == [1]
    assert tf.pow(integers(tf, 2**24 + 1), integers(tf, 4)).data() == [2**26 + 1]
    assert tf.abs(integers(tf, -(2**31) + 1)).data() == [2**31 - 1]


def test_an_int32_is_rounded_when_it_meets_a_float(tf):
    assert tf.sub(integers(tf, 2**24 + 1), [2**24]).data() == [0]


def test_a_clipped_bool_is_true_for_any_bound_but_zero(tf):
    assert tf.clip_by_value([False], 256, 512).data() == [True]


def test_complex_tensors_broadcast_and_join(tf):
    assert_close(tf.add(tf.complex([1, 3], [2, 4]), tf.complex(1, 2)), [2 + 4j, 4 + 6j])
    assert tf.concat([tf.complex([], [])] * 2).data() == []


def test_bytes_are_moved_unchanged(tf):
    tiled = tf.tile(tf.tensor([[b"\xff", b"a"]]), [2, 1])
    assert tf.slice(tiled, [0, 0], [2, 1]).bytes() == [b"\xff"] * 2


def test_running_totals_take_a_negative_axis(tf):
    assert tf.cumsum([[1, 2], [3, 4]], -1).array() == [[1, 3], [3, 7]]


def test_a_strided_slice_may_drop_an_axis_and_stride(tf):
    x = [[1, 2, 3], [4, 5, 6]]
    assert tf.strided_slice(x, [1, 0], [2, 3], [1, 2], shrink_axis_mask=1).array() == [4, 6]


def test_bools_count_as_zero_and_one(tf):
    assert_close(tf.log_softmax([False, True]), [-1.3132617, -0.3132617])
    assert_close(tf.log_sum_exp([False, True]), 1.3132617)
    assert tf.concat([[False], [256, 0.5]]).data() == [False, True, False]


def test_empty_results_have_the_shape_that_was_asked_for(tf):
    assert tf.broadcast_to(1, [0, 1]).shape == (0, 1)
