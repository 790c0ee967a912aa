import io

import numpy as np
import pytest
from PIL import Image

RGB = np.random.default_rng(0).integers(0, 256, (3, 5, 3), np.uint8)


def saved(image, format="PNG", **options):
    file = io.BytesIO()
    image.save(file, format, **options)
    return file.getvalue()


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGB", "RGBA", "CMYK"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_every_mode_is_read_as_rgba(tf, mode, channels):
    image = Image.fromarray(RGB).convert(mode)
    x = tf.browser.from_pixels(image, channels)
    assert x.dtype == "int32"
    assert x.array() == np.array(image.convert("RGBA"))[..., :channels].tolist()


def test_arrays_of_any_strides(tf):
    assert tf.browser.from_pixels(RGB[::-1, ::2, ::-1]).array() == RGB[::-1, ::2, ::-1].tolist()
    assert tf.browser.from_pixels(RGB[..., 0]).array() == RGB[..., [0, 0, 0]].tolist()
    assert tf.browser.from_pixels(RGB[:0]).shape == (0, 5, 3)


def test_a_photo_is_turned_upright(tf):
    exif = Image.Exif()
    exif[0x0112] = 6
    image = Image.open(io.BytesIO(saved(Image.fromarray(RGB), exif=exif)))
    assert tf.browser.from_pixels(image).array() == np.rot90(RGB, -1).tolist()
    assert image.size == (5, 3)


def test_sixteen_bit_gray_is_scaled(tf):
    levels = np.array([[0, 255, 256, 32768, 65535]], np.uint16)
    image = Image.open(io.BytesIO(saved(Image.fromarray(levels))))
    assert tf.browser.from_pixels(image, 1).data() == [0, 0, 1, 128, 255]


def test_a_transparent_color_gives_alpha(tf):
    data = saved(Image.fromarray(np.array([[7, 8]], np.uint8)), transparency=7)
    assert tf.browser.from_pixels(Image.open(io.BytesIO(data)), 4).data()[3::4] == [0, 255]


@pytest.mark.parametrize(
    ("pixels", "cause"),
    [
        (RGB.astype(np.float32), "uint8, got one of float32"),
        (RGB[..., :2], "1, 3 or 4 channels"),
        ("photo.png", "Pillow image"),
        ({"data": bytes(7), "width": 2, "height": 1}, "7 bytes"),
        (Image.new("F", (2, 2)), "floats"),
        (np.broadcast_to(np.uint8(0), (10**6, 10**6)), "past the limit"),
    ],
)
def test_what_is_no_picture_is_refused(tf, pixels, cause):
    with pytest.raises(tf.TfjsError, match=cause):
        tf.browser.from_pixels(pixels)


def test_a_truncated_file_is_refused(tf):
    data = saved(Image.fromarray(np.tile(RGB, (20, 20, 1))), "BMP")
    with pytest.raises(tf.TfjsError, match="cannot be read"):
        tf.browser.from_pixels(Image.open(io.BytesIO(data[:500])))


def test_pictures_survive_a_round_trip(tf):
    x = tf.browser.from_pixels(RGB)
    for source in x, x / 255, RGB, RGB / 255:
        image = tf.browser.to_pixels(source, as_image=True)
        assert np.array(image).tolist() == np.array(Image.fromarray(RGB).convert("RGBA")).tolist()


def test_a_value_out_of_range_is_named(tf):
    with pytest.raises(tf.TfjsError, match=r"\[0, 1\], got 1.5"):
        tf.browser.to_pixels(tf.tensor([[0, 1.5, 2]]))
    with pytest.raises(tf.TfjsError, match=r"\[0, 255\], got -3"):
        tf.browser.to_pixels([[0, -3]])
