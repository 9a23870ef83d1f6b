"""From the bytes of a picture's file to an array. A size is checked before any decoding."""

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, JpegImagePlugin, PngImagePlugin
from PIL.ExifTags import Base as Tag

from wallgrasp.geometry.arrays import Rgb
from wallgrasp.perception import tiff
from wallgrasp.perception.frame import EIGHT_BITS, as_rgb
from wallgrasp.wire.camera import MAX_PIXELS, MAX_SIDE
from wallgrasp.wire.errors import InputError

PNG, JPEG, NPY = b"\x89PNG", b"\xff\xd8\xff", b"\x93NUMPY"
MAX_PNG_CHUNKS = 65_536

# A damaged file is reported once, as an InputError, and not by the decoder as well.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


def read_depth(data: bytes) -> NDArray[Any]:
    """Rows × columns of native uint16 or float32, whatever the file's type and byte order."""
    with _decoding("depth"):
        if data.startswith(PNG):
            image = _open(data, "depth")
            _refuse_channels(len(image.getbands()))
            depth = np.array(image)
        elif data.startswith(tiff.MAGIC):
            depth = _read_tiff(data)
        elif data.startswith(NPY):
            depth = _read_npy(data, "depth")
        elif data.startswith(JPEG):
            raise InputError("depth is a JPEG, which cannot hold depth; is it the colour picture?")
        else:
            raise _unknown_format("depth", data, "a 16-bit PNG, a TIFF or a .npy file")
    _refuse_channels(depth[0, 0].size)
    depth = depth.reshape(depth.shape[:2])
    if depth.dtype.itemsize == 1:
        raise InputError(EIGHT_BITS)
    if depth.dtype.kind != "f":
        # The largest number of its type marks missing depth, and the type is about to be lost.
        depth[depth == np.iinfo(depth.dtype).max] = 0
    _refuse_eight_bit_values(depth)
    whole = depth.dtype.kind == "u" and depth.dtype.itemsize == 2
    with np.errstate(over="ignore", invalid="ignore"):  # Too far for float32 is missing anyway.
        return np.ascontiguousarray(depth, np.uint16 if whole else np.float32)


def read_color(data: bytes) -> Rgb:
    with _decoding("color"):
        if data.startswith(NPY):
            return as_rgb(_read_npy(data, "color"))
        if not data.startswith((PNG, JPEG)):
            raise _unknown_format("color", data, "a PNG, a JPEG or a .npy file")
        image = _open(data, "color")
        if image.mode.startswith("I"):
            raise InputError("color is 16-bit grey; is it the depth picture?")
        return np.array(image if image.mode == "RGB" else image.convert("RGBA").convert("RGB"))


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    """The decoders raise many types for a damaged file, and document none of them."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{name} is damaged or cut short; save or send it again") from error


def _unknown_format(name: str, data: bytes, wanted: str) -> InputError:
    return InputError(f"{name} is {'in another format' if data else 'empty'}; it must be {wanted}")


def _refuse_oversize(name: str, width: int, height: int) -> None:
    if not (0 < width <= MAX_SIDE and 0 < height <= MAX_SIDE and width * height <= MAX_PIXELS):
        raise InputError(
            f"{name} is {width} × {height}; it must have 1 to {MAX_PIXELS:,} pixels, "
            f"and at most {MAX_SIDE} a side"
        )


def _refuse_channels(channels: int) -> None:
    if channels != 1:
        raise InputError(
            f"depth has {channels} channels and must have one; "
            "is it the colour picture, or colourised depth?"
        )


def _refuse_eight_bit_values(depth: NDArray[Any]) -> None:
    """An 8-bit picture that was widened: as it was, or times 256 or 257 to fill the range."""
    samples = depth[:: len(depth) // 64 + 1, :: depth.shape[1] // 64 + 1]
    levels = np.unique(samples[(samples > 0) & np.isfinite(samples)]).astype(np.float64)
    if len(levels) > 1 and any(
        levels[-1] <= 255 * step and not (levels % step).any() for step in (1, 256, 257)
    ):
        raise InputError(
            "depth holds only 8-bit values, too coarse to use; save the camera's own depth, "
            "not a picture made for viewing"
        )


def _open(data: bytes, name: str) -> Image.Image:
    """Reads only the header. `Image.open` would add a size check of its own, with another limit."""
    if data.startswith(PNG):
        _refuse_endless_chunks(data, name)
    reader = PngImagePlugin.PngImageFile if data.startswith(PNG) else JpegImagePlugin.JpegImageFile
    image = reader(BytesIO(data))
    _refuse_oversize(name, *image.size)
    return image


def _refuse_endless_chunks(png: bytes, name: str) -> None:
    """Pillow keeps a record of each private chunk, ten times the size of an empty one."""
    at = 8
    for _ in range(MAX_PNG_CHUNKS):
        if at >= len(png) or png[at + 4 : at + 8] == b"IEND":
            return
        at += 12 + int.from_bytes(png[at : at + 4])
    raise InputError(f"{name} has over {MAX_PNG_CHUNKS:,} PNG chunks; save it again")


def _read_tiff(data: bytes) -> NDArray[Any]:
    """OpenCV decodes it, since Pillow has no 64-bit floats."""
    tags = tiff.numeric_tags(data)

    def number(tag: Tag) -> int:
        if (value := tags.get(tag, 1)) is None:
            raise ValueError(f"{tag.name} is not one whole number")
        return value

    _refuse_oversize("depth", number(Tag.ImageWidth), number(Tag.ImageLength))
    _refuse_oversize("a tile of depth", number(Tag.TileWidth), number(Tag.TileLength))
    _refuse_channels(number(Tag.SamplesPerPixel))
    if number(Tag.BitsPerSample) <= 8:
        raise InputError(EIGHT_BITS)
    if number(Tag.Orientation) != 1:
        raise InputError("depth is tagged as turned or mirrored; save it as the camera took it")
    depth = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if depth is None:
        raise ValueError("OpenCV could not decode it")
    return depth


def _read_npy(data: bytes, name: str) -> NDArray[Any]:
    file, npy = BytesIO(data), np.lib.format
    first_version = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(
        file
    )
    if dtype.kind not in "uif":
        raise InputError(f"{name} holds {dtype.name} values; it must hold plain numbers")
    if len(shape) < 2 or shape[2:] not in ((), (1,), (3,), (4,)):
        raise InputError(f"{name} has shape {shape}; it must be rows, columns and any channels")
    _refuse_oversize(name, shape[1], shape[0])
    # `np.load` sets the memory aside before it finds a file too short.
    if len(data) - file.tell() < np.prod(shape) * dtype.itemsize:
        raise ValueError("too few bytes")
    array: NDArray[Any] = np.load(BytesIO(data), allow_pickle=False)
    return array
