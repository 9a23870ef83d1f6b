import struct
import zlib
from contextlib import suppress
from io import BytesIO

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.scripted import OVERHEAD
from wallgrasp.perception.decoding import read_color, read_depth
from wallgrasp.perception.files import load_frame, save_frame
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.errors import InputError

DEPTH = np.random.default_rng(0).integers(300, 3000, (48, 64)).astype(np.uint16)
COLOR = np.full((48, 64, 3), (200, 100, 30), np.uint8)


def picture(array, kind, mode=None, **options):
    file, image = BytesIO(), Image.fromarray(array)
    (image.convert(mode) if mode else image).save(file, kind, **options)
    return file.getvalue()


def npy(array):
    file = BytesIO()
    np.save(file, array)
    return file.getvalue()


def png_claiming(width, height):
    png = picture(DEPTH, "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


DEPTH_FILES = {
    "png": picture(DEPTH, "PNG"),
    "tiff": picture(DEPTH, "TIFF"),
    "big-endian tiff": picture(DEPTH.astype(">u2"), "TIFF"),
    "bigtiff": picture(DEPTH, "TIFF", big_tiff=True),
    "float32 tiff": picture(DEPTH.astype(np.float32), "TIFF", compression="tiff_deflate"),
    "float64 tiff": cv2.imencode(".tiff", DEPTH.astype(np.float64))[1].tobytes(),
    "npy": npy(DEPTH),
    "big-endian npy": npy(DEPTH.astype(">f8")),
    "int64 npy": npy(DEPTH.astype(np.int64)),
    "(H, W, 1) npy": npy(DEPTH[..., None]),
    "fortran npy": npy(np.asfortranarray(DEPTH)),
}


@pytest.mark.parametrize("kind", DEPTH_FILES)
def test_every_depth_format_gives_the_same_numbers(kind):
    depth = read_depth(DEPTH_FILES[kind])
    np.testing.assert_array_equal(depth, DEPTH)
    assert depth.dtype in (np.dtype("=u2"), np.dtype("=f4"))
    assert depth.flags.c_contiguous


@pytest.mark.parametrize(
    ("kind", "mode", "rgb"),
    [
        ("PNG", "RGB", (200, 100, 30)),
        ("PNG", "RGBA", (200, 100, 30)),
        ("JPEG", "RGB", (200, 100, 30)),
        ("PNG", "L", (122, 122, 122)),
        ("JPEG", "L", (122, 122, 122)),
    ],
)
def test_every_colour_format_gives_red_green_blue(kind, mode, rgb):
    color = read_color(picture(COLOR, kind, mode))
    np.testing.assert_allclose(color, np.full(COLOR.shape, rgb), atol=2)


def test_sixteen_bit_colour_is_scaled_to_bytes():
    png = cv2.imencode(".png", COLOR[..., ::-1].astype(np.uint16) * 257)[1].tobytes()
    np.testing.assert_array_equal(read_color(png), COLOR)


@pytest.mark.parametrize(
    ("color", "rgb"),
    [(COLOR[..., 0], 200), (COLOR[..., :1], 200), (np.dstack([COLOR, COLOR[..., 0]]), COLOR)],
)
def test_a_frame_takes_arrays_as_other_libraries_give_them(color, rgb):
    frame = Frame(DEPTH.astype(">u2")[..., None], OVERHEAD, color)
    np.testing.assert_array_equal(frame.depth, DEPTH, strict=True)
    np.testing.assert_array_equal(frame.color, np.full(COLOR.shape, rgb, np.uint8), strict=True)


REFUSALS = [
    (read_depth, b"", "depth is empty"),
    (read_depth, b"P5 64 48", "another format"),
    (read_depth, picture(COLOR, "JPEG"), "JPEG"),
    (read_depth, picture(COLOR, "PNG"), "3 channels"),
    (read_depth, picture(COLOR, "TIFF"), "3 channels"),
    (read_depth, picture(DEPTH, "TIFF", tiffinfo={274: 3}), "turned"),
    (read_depth, picture(COLOR, "PNG", "L"), "8-bit"),
    (read_depth, DEPTH_FILES["png"][:2000], "cut short"),
    (read_depth, DEPTH_FILES["tiff"][:2000], "cut short"),
    (read_depth, DEPTH_FILES["npy"][:2000], "cut short"),
    (read_depth, npy(np.array([[{}]])), "object values"),
    (read_depth, npy(DEPTH.ravel()), "shape"),
    (read_depth, npy(DEPTH[:0]), "64 × 0"),
    # These hold too few pixels to decode, so the size can only have come from the header.
    (read_depth, png_claiming(60_000, 60_000), "60000 × 60000"),
    (read_color, png_claiming(5000, 5000), "5000 × 5000"),
    (read_depth, npy(DEPTH).replace(b"(48, 64), }    ", b"(9999, 9999), }"), "9999 × 9999"),
    (read_depth, picture(np.zeros((4000, 4000), bool), "TIFF")[:500], "4000 × 4000"),
    (read_color, DEPTH_FILES["png"], "is it the depth picture"),
    (read_color, DEPTH_FILES["tiff"], "a PNG, a JPEG or"),
    (read_color, DEPTH_FILES["npy"], "not uint16"),
    (read_depth, npy(COLOR), "3 channels"),
    (read_depth, picture(DEPTH // 12, "PNG"), "8-bit values"),
    (read_depth, picture(DEPTH // 12 * 257, "PNG"), "8-bit values"),
    (read_depth, npy(DEPTH // 12 * 1.0), "8-bit values"),
    (read_depth, png_claiming(1, 1_000_000), "8192 a side"),
    (read_color, picture(COLOR, "JPEG")[:-40], "cut short"),
]


@pytest.mark.parametrize(("read", "data", "names"), REFUSALS, ids=[case[2] for case in REFUSALS])
def test_a_bad_file_is_refused_by_name_and_quietly(read, data, names, capfd):
    with pytest.raises(InputError, match=names):
        read(data)
    assert capfd.readouterr().err == ""


@settings(derandomize=True, deadline=None, max_examples=300, database=None)
@given(st.sampled_from(sorted(DEPTH_FILES)), st.integers(0, 200), st.binary(min_size=1, max_size=4))
def test_a_damaged_header_gives_depth_or_an_input_error(kind, offset, damage):
    data = bytearray(DEPTH_FILES[kind])
    data[offset : offset + len(damage)] = damage
    with suppress(InputError):
        assert read_depth(bytes(data)).ndim == 2


def test_a_saved_frame_loads_as_it_was(tmp_path):
    save_frame(Frame(DEPTH, OVERHEAD, COLOR), tmp_path)
    frame = load_frame(tmp_path)
    np.testing.assert_array_equal(frame.depth, DEPTH)
    np.testing.assert_array_equal(frame.color, COLOR)
    assert frame.camera == OVERHEAD


def test_float_depth_is_saved_to_a_tenth_of_a_millimetre(tmp_path):
    depth_m = np.full((48, 64), 0.71234, np.float32)
    depth_m[0, :3] = np.nan, np.inf, -1
    save_frame(Frame(depth_m, OVERHEAD.model_copy(update={"depth_scale_m": 1})), tmp_path)
    frame = load_frame(tmp_path / "depth.png")
    np.testing.assert_allclose(frame.depth[0, :4] * frame.camera.depth_scale_m, [0, 0, 0, 0.7123])
