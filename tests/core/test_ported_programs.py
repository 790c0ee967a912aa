"""Programs in the style of tfjs's tutorials, ported line by line."""

import pytest


def test_fitting_a_line_with_a_leak_check(tf):
    tf.enable_prod_mode()
    if not tf.set_backend("wasm"):
        assert tf.set_backend("cpu")
    tf.ready()
    xs, ys = tf.tensor1d([0, 1, 2, 3]), tf.tensor1d([1, 3, 5, 7])
    slope, offset = tf.scalar(0).variable(), tf.scalar(0).variable()
    optimizer = tf.train.sgd(0.1)

    def predict(x):
        return tf.tidy(lambda: slope.mul(x).add(offset))

    def step():
        return optimizer.minimize(lambda: predict(xs).sub(ys).square().mean(), True)

    step().dispose()
    before = tf.memory().num_tensors
    for _ in range(100):
        cost = step()
        cost.dispose()
        tf.next_frame()
    assert tf.memory().num_tensors == before
    assert [slope.data()[0], offset.data()[0]] == pytest.approx([2, 1], abs=0.01)
    tf.dispose_variables()
    assert (slope.is_disposed, offset.is_disposed, xs.is_disposed) == (True, True, False)


def test_classifying_a_picture_and_measuring_it(tf):
    model = tf.load_layers_model(tf.example_model_path())
    rows = [bytes([255 * (row % 12 < 6)] * 4 * 32) for row in range(32)]
    kept = []

    def classify():
        picture = tf.browser.from_pixels({"data": b"".join(rows), "width": 32, "height": 32})
        batch = picture.resize_bilinear([16, 16]).to_float().div(255).expand_dims()
        kept.append(tf.keep(batch))
        return model.predict(batch).squeeze().arg_max()

    timing = tf.time(lambda: tf.tidy(classify))
    assert timing.wall_ms == timing.kernel_ms > 0
    profile = tf.profile(lambda: tf.tidy(classify))
    assert model.metadata["labels"][profile.result.data()[0]] == "horizontal"
    assert (profile.new_tensors, profile.new_bytes) == (2, 4 * (16 * 16 * 3 + 1))


def test_setting_up_refuses_junk(tf):
    assert tf.version_core == "4.22.0"
    with pytest.raises(tf.TfjsError, match=r"^set_backend: backend_name must be one of"):
        tf.set_backend("gpu")
    for measure in tf.time, tf.profile:
        with pytest.raises(tf.TfjsTypeError, match="f must be callable"):
            measure(1)
