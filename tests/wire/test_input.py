import json

import numpy as np
import pytest

from wallgrasp.wire.camera import CameraSpec
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.options import Options

POSE = np.array([[1, 0, 0, 0.2], [0, -0.8, 0.6, -0.2], [0, -0.6, -0.8, 0.55], [0, 0, 0, 1]])
LENS = {"fx": 600, "fy": 600, "cx": 320, "cy": 240, "width": 640, "height": 480}


def camera(pose=POSE, **lens):
    return json.dumps(
        {"intrinsics": LENS | lens, "depth_scale_m": 0.001, "camera_to_workspace": pose.tolist()}
    )


def test_a_cropped_picture_may_be_off_centre():
    assert CameraSpec.read(camera(cx=240, cy=270).encode(), "camera").intrinsics.cx == 240


def test_a_file_saved_by_notepad_reads_the_same():
    notepad = camera().replace(", ", ",\r\n").encode("utf-8-sig")
    assert CameraSpec.read(notepad, "camera") == CameraSpec.read(camera().encode(), "camera")


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        (camera(POSE.T).encode(), "transposed"),
        (camera(POSE * [1, 1, 1, 1000] / [[1], [1], [1], [1000]]).encode(), "millimetres"),
        (camera(POSE * [-1, 1, 1, 1]).encode(), "mirrored"),
        (camera(POSE * [1, -1, -1, 1]).encode(), "look down"),
        (camera(cx=640, cy=360).encode(), "another resolution"),
        (camera(cx=424).encode(), "another resolution"),
        (camera(cx=240, cy=180).encode(), "another resolution"),
        (camera().replace('"fy"', '"fx": 1, "fx": 600, "fy"').encode(), "'fx' is given twice"),
        (json.dumps(json.loads(camera()) | {"camera_to_workspace": "fit"}).encode(), "uploaded"),
        (camera(distortion=[0.1]).encode(), "give 4, 5 or 8"),
        (camera(fx=float("nan")).encode(), "intrinsics.fx"),
        (camera().encode("utf-16"), "not UTF-8"),
        (b"[" * 100_000, "Invalid JSON"),
        (b" " * 300_000, "over 256 KiB"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_in_a_camera_is_named(document, cause):
    with pytest.raises(InputError, match=cause):
        CameraSpec.read(document, "camera")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"angle_deg": [0]}, "angle_deg: Extra inputs"),
        ({"angles_deg": [0, 360]}, "listed twice"),
        ({"angles_deg": list(range(33))}, "at most 32"),
        ({"target_m": [200, 150]}, "target_m"),
        (
            {"fixtures": [{"outline_m": [[0, 0], [1, 1], [1, 0], [0, 1]], "height_m": 0.02}]},
            "without crossing",
        ),
    ],
)
def test_a_mistake_in_options_is_named(options, cause):
    with pytest.raises(InputError, match=cause):
        Options.read(json.dumps(options).encode(), "options")
