"""From the bytes of image files to a Frame, and back. A size is checked before any decoding."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import ExifTags, Image, JpegImagePlugin, PngImagePlugin, TiffImagePlugin

from wallgrasp.geometry.arrays import Grey, Rgb
from wallgrasp.perception.frame import Frame
from wallgrasp.wire.camera import MAX_PIXELS, CameraSpec
from wallgrasp.wire.errors import InputError

PNG, JPEG, NPY = b"\x89PNG", b"\xff\xd8\xff", b"\x93NUMPY"
TIFF = (b"II*\0", b"MM\0*", b"II+\0")
SAVED_DEPTH_SCALE_M = 0.0001
JPEG_QUALITY = 88

# A damaged file is reported once, as an InputError, and not by the decoders as well.
cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
warnings.filterwarnings("ignore", module=r"PIL\.TiffImagePlugin")


def read_frame(depth: bytes, camera: CameraSpec, color: bytes | None = None) -> Frame:
    return Frame(read_depth(depth), camera, None if color is None else read_color(color))


def read_depth(data: bytes) -> NDArray[Any]:
    """Rows × columns of native uint16 or float32, whatever the file's type and byte order."""
    with _decoding("depth"):
        if data.startswith(PNG):
            depth = np.array(_open(data, "depth"))
        elif data.startswith(TIFF):
            depth = _read_tiff(data)
        elif data.startswith(NPY):
            depth = _read_npy(data)
        elif data.startswith(JPEG):
            raise InputError("depth is a JPEG, which cannot hold depth; is it the colour picture?")
        else:
            raise _unknown_format("depth", data, "a 16-bit PNG, a TIFF or a .npy file")
    if depth.ndim != 2:
        raise InputError(
            f"depth has {depth.shape[-1]} channels and must have one; "
            "is it the colour picture, or colourised depth?"
        )
    if depth.dtype.itemsize == 1:
        raise InputError("depth is an 8-bit picture, too coarse to use; save it with 16 bits")
    whole = depth.dtype.kind == "u" and depth.dtype.itemsize == 2
    with np.errstate(over="ignore", invalid="ignore"):  # Too far for float32 is missing anyway.
        return np.ascontiguousarray(depth, np.uint16 if whole else np.float32)


def read_color(data: bytes) -> Rgb:
    if not data.startswith((PNG, JPEG)):
        raise _unknown_format("color", data, "a PNG or a JPEG")
    with _decoding("color"):
        image = _open(data, "color")
        if image.mode.startswith("I"):
            raise InputError("color is 16-bit grey; is it the depth picture?")
        return np.array(image if image.mode == "RGB" else image.convert("RGBA").convert("RGB"))


def load_frame(source: Path, camera: Path | None = None, color: Path | None = None) -> Frame:
    """Read a folder of depth.*, camera.json and perhaps color.*, or a depth file."""
    depth: Path | None = source
    if source.is_dir():
        depth, color = _only(source, "depth"), color or _only(source, "color")
    if depth is None:
        raise InputError(f"{source} holds no depth.png, depth.tiff or depth.npy")
    depth_bytes, camera = depth.read_bytes(), camera or depth.with_name("camera.json")
    spec = CameraSpec.read(camera.read_bytes(), str(camera))
    return read_frame(depth_bytes, spec, color.read_bytes() if color else None)


def encode_frame(frame: Frame) -> dict[str, bytes]:
    """File names and contents. Depth that is not 16-bit already is rounded to 0.1 mm."""
    depth, camera = frame.depth, frame.camera
    if depth.dtype != np.uint16:
        units = np.rint(depth * (camera.depth_scale_m / SAVED_DEPTH_SCALE_M))
        depth = np.where((units > 0) & (units < 2**16), units, 0).astype(np.uint16)
        camera = camera.model_copy(update={"depth_scale_m": SAVED_DEPTH_SCALE_M})
    files = {"depth.png": cv2.imencode(".png", depth)[1].tobytes()}
    if frame.color is not None:
        files["color.png"] = encode_png(frame.color)
    files["camera.json"] = f"{camera.model_dump_json(indent=2, exclude_none=True)}\n".encode()
    return files


def save_frame(frame: Frame, folder: Path) -> list[Path]:
    """Refuses to replace, or to mix with, another frame."""
    files = {folder / name: content for name, content in encode_frame(frame).items()}
    for path in (*folder.glob("depth.*"), *folder.glob("color.*"), *folder.glob("camera.json")):
        if path.read_bytes() != files.get(path):
            raise InputError(f"{path} belongs to another frame; name an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    for path, content in files.items():
        path.write_bytes(content)
    return list(files)


def encode_png(picture: Rgb) -> bytes:
    return cv2.imencode(".png", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()


def encode_jpeg(picture: Rgb | Grey) -> bytes:
    quality = (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY)
    return cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR), quality)[1].tobytes()


@contextmanager
def _decoding(name: str) -> Iterator[None]:
    """The decoders raise many types for a damaged file, and document none of them."""
    try:
        yield
    except InputError:
        raise
    except Exception as error:
        raise InputError(f"{name} is damaged or cut short; save or send it again") from error


def _unknown_format(name: str, data: bytes, wanted: str) -> InputError:
    return InputError(f"{name} is {'in another format' if data else 'empty'}; it must be {wanted}")


def _refuse_oversize(name: str, width: int, height: int) -> None:
    if not 0 < width * height <= MAX_PIXELS:
        raise InputError(f"{name} is {width} × {height}; it must have 1 to {MAX_PIXELS:,} pixels")


def _open(data: bytes, name: str) -> Image.Image:
    """Reads only the header. `Image.open` would add a size check of its own, with another limit."""
    reader = PngImagePlugin.PngImageFile if data.startswith(PNG) else JpegImagePlugin.JpegImageFile
    image = reader(BytesIO(data))
    _refuse_oversize(name, *image.size)
    return image


def _read_tiff(data: bytes) -> NDArray[Any]:
    """Pillow reads the size and OpenCV the pixels, since Pillow has no 64-bit floats."""
    file = BytesIO(data)
    tags = TiffImagePlugin.ImageFileDirectory_v2(data[: 16 if data.startswith(b"II+") else 8])
    file.seek(tags.next or 0)
    tags.load(file)
    _refuse_oversize("depth", tags[TiffImagePlugin.IMAGEWIDTH], tags[TiffImagePlugin.IMAGELENGTH])
    tile = tags.get(TiffImagePlugin.TILEWIDTH, 1), tags.get(TiffImagePlugin.TILELENGTH, 1)
    _refuse_oversize("a tile of depth", *tile)
    if tags.get(ExifTags.Base.Orientation, 1) != 1:
        raise InputError("depth is tagged as turned or mirrored; save it as the camera took it")
    depth = cv2.imdecode(np.frombuffer(data, np.uint8), cv2.IMREAD_UNCHANGED)
    if depth is None:
        raise ValueError("OpenCV could not decode it")
    return depth


def _read_npy(data: bytes) -> NDArray[Any]:
    file, npy = BytesIO(data), np.lib.format
    first_version = npy.read_magic(file) == (1, 0)
    shape, _, dtype = (npy.read_array_header_1_0 if first_version else npy.read_array_header_2_0)(
        file
    )
    if dtype.kind not in "uif":
        raise InputError(f"depth holds {dtype.name} values; it must hold plain numbers")
    if len(shape) < 2 or shape[2:] not in ((), (1,)):
        raise InputError(f"depth has shape {shape}; it must be (rows, columns), one number a pixel")
    _refuse_oversize("depth", shape[1], shape[0])
    depth: NDArray[Any] = np.load(BytesIO(data), allow_pickle=False)
    return depth.reshape(shape[:2])


def _only(folder: Path, stem: str) -> Path | None:
    found = sorted(folder.glob(f"{stem}.*"))
    if len(found) > 1:
        raise InputError(f"{folder} holds both {found[0].name} and {found[1].name}; name the file")
    return found[0] if found else None
