"""From a frame's named parts or files to a Frame, and back."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np

from wallgrasp.geometry.arrays import Grey, Rgb
from wallgrasp.perception.decoding import read_color, read_depth
from wallgrasp.perception.frame import Frame, GoalPicture, require_size
from wallgrasp.perception.levelling import fit_pose
from wallgrasp.wire.camera import CameraSpec, Intrinsics, UploadedCamera
from wallgrasp.wire.camera_info import read_camera_info
from wallgrasp.wire.errors import InputError

SAVED_DEPTH_SCALE_M = 0.0001
POSE_PLACES = 4
"""Every pose is rounded as people round one, or 0.05 mm could tip a tie between two actions."""
JPEG_QUALITY = 88


def read_frame(parts: Mapping[str, bytes]) -> Frame:
    """From `depth` and `camera`, and perhaps `color` and `camera_info`."""
    for name in ("depth", "camera"):
        if name not in parts:
            raise InputError(f"{name} is missing; a frame needs both depth and camera")
    given = UploadedCamera.read(parts["camera"], "camera")
    lens, scale_m = _intrinsics(given, parts.get("camera_info")), given.depth_scale_m
    depth = read_depth(parts["depth"])
    require_size(depth, lens)
    color = read_color(parts["color"]) if "color" in parts else None
    stated = given.camera_to_workspace
    pose = fit_pose(depth, lens, scale_m) if stated == "fit" else np.array(stated)
    camera = CameraSpec(
        intrinsics=lens, depth_scale_m=scale_m, camera_to_workspace=pose.round(POSE_PLACES).tolist()
    )
    return Frame(depth, camera, color)


def read_goal(parts: Mapping[str, bytes]) -> GoalPicture | None:
    """From `goal_depth` and perhaps `goal_color`; None if there is neither."""
    if "goal_depth" not in parts:
        if "goal_color" in parts:
            raise InputError("goal_color needs goal_depth with it")
        return None
    try:
        color = read_color(parts["goal_color"]) if "goal_color" in parts else None
        return GoalPicture(read_depth(parts["goal_depth"]), color)
    except InputError as error:
        raise InputError(f"the goal's {error}") from None


def _intrinsics(camera: UploadedCamera, camera_info: bytes | None) -> Intrinsics:
    if camera_info is None:
        if camera.intrinsics is None:
            raise InputError("camera has no intrinsics; add them, or give a ROS camera_info")
        return camera.intrinsics
    if camera.intrinsics:
        raise InputError("camera has intrinsics and there is a camera_info too; give only one")
    return read_camera_info(camera_info, "camera_info")


def load_frame(
    source: Path,
    camera: Path | None = None,
    color: Path | None = None,
    camera_info: Path | None = None,
) -> Frame:
    """Read a depth file, or a folder of depth.*, camera.json, color.* and camera_info.*."""
    depth: Path | None = source
    if source.is_dir():
        depth, color = _only(source, "depth"), color or _only(source, "color")
    if depth is None:
        raise InputError(f"{source} holds no depth.png, depth.tiff or depth.npy")
    paths = {
        "depth": depth,
        "color": color,
        "camera": camera or depth.with_name("camera.json"),
        "camera_info": camera_info or _only(depth.parent, "camera_info"),
    }
    return read_frame({name: path.read_bytes() for name, path in paths.items() if path})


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
    for path in (
        *folder.glob("depth.*"),
        *folder.glob("color.*"),
        *folder.glob("camera.json"),
        *folder.glob("camera_info.*"),
    ):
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


def _only(folder: Path, stem: str) -> Path | None:
    found = sorted(folder.glob(f"{stem}.*"))
    if len(found) > 1:
        raise InputError(f"{folder} holds both {found[0].name} and {found[1].name}; name the file")
    return found[0] if found else None
