"""One scene written in many ways, and with each usual mistake, through POST /predict."""

import json
from contextlib import closing
from functools import cache
from io import BytesIO

import cv2
import numpy as np
import pytest
from fastapi.testclient import TestClient
from shapely import Polygon

from tests.bench import BEARER, TOKEN, Bench
from wallgrasp.cell.controller import Cell
from wallgrasp.cell.rig import Rig
from wallgrasp.geometry.poses import shifted
from wallgrasp.geometry.site import Site
from wallgrasp.policy.planner import Planner
from wallgrasp.sim.cell import SimCell, simulated_site
from wallgrasp.web.access import Access
from wallgrasp.web.app import create_app

SCENES = [("low", 1_000_002), ("harsh", 1_000_002), ("tabletop", 1_000_005)]


@pytest.fixture(scope="module")
def predict(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uploads")
    with (
        closing(Bench(folder)) as bench,
        closing(Access(folder / "access.sqlite3", bench.time.clock)) as access,
    ):
        access.adopt_token(TOKEN)
        cell = Cell(
            Rig("none", Site()), Planner.load(), bench.history, bench.archive, bench.time.clock
        )
        client = TestClient(create_app(cell, access), "http://localhost", headers=BEARER)
        options = json.dumps({"apron_m": 0.3, "q_maps": False})
        yield lambda files: client.post("/predict", files=files, data={"options": options})


@cache
def captured(suite, seed):
    sim = SimCell(simulated_site(), None)
    sim.lay_scene(suite, seed)
    return sim.camera.capture()


def npy(array):
    file = BytesIO()
    np.save(file, array)
    return file.getvalue()


def encoded(array, kind=".png"):
    return cv2.imencode(kind, array)[1].tobytes()


def parts(frame, depth=None, color=None, pose=None, camera_info=None, **changes):
    """The frame's files, but for what is given."""
    if pose is not None:
        changes["camera_to_workspace"] = pose.tolist()
    files = {
        "depth": depth or npy(frame.depth),
        "color": color or npy(frame.color),
        "camera": json.dumps(frame.camera.model_dump() | changes).encode(),
    }
    return files | ({"camera_info": camera_info} if camera_info else {})


def rewritten(frame, dtype, scale_m, missing, write=npy):
    depth = frame.depth * (frame.camera.depth_scale_m / scale_m)
    depth = np.where(depth > 0, depth if "f" in dtype else depth.round(), missing).astype(dtype)
    return parts(frame, write(depth), depth_scale_m=scale_m)


def camera_info(frame):
    lens = frame.camera.intrinsics
    matrix = lens.matrix.ravel().tolist()
    return f"width: {lens.width}\nheight: {lens.height}\nK: {matrix}\nD: []\n---\n".encode()


def scaled_depth(factor):
    return lambda frame: parts(frame, depth_scale_m=frame.camera.depth_scale_m * factor)


def scaled_lens(factor, *names):
    def files(frame):
        lens = frame.camera.intrinsics.model_dump()
        return parts(frame, intrinsics=lens | {name: lens[name] * factor for name in names})

    return files


def posed(change):
    return lambda frame: parts(frame, pose=change(frame.camera_to_workspace))


def for_viewing(frame):
    return cv2.normalize(frame.depth, None, 0, 255, cv2.NORM_MINMAX, cv2.CV_8U)


SAME = {
    "65535 in mm": lambda f: rewritten(f, "u2", 0.001, 65535, encoded),
    "65535 in 0.1 mm": lambda f: rewritten(f, ">u2", 0.0001, 65535),
    "65.535 in metres": lambda f: rewritten(f, "f4", 1, 65.535),
    "32767 in int16": lambda f: rewritten(f, "i2", 0.0001, 32767),
    "-1 in micrometres": lambda f: rewritten(f, ">i4", 1e-6, -1),
    "NaN in a TIFF": lambda f: rewritten(f, "f4", 1, np.nan, lambda a: encoded(a, ".tiff")),
    "-inf in cm": lambda f: rewritten(f, ">f8", 0.01, -np.inf),
    "inf, (H, W, 1)": lambda f: rewritten(f, "f8", 1, np.inf, lambda a: npy(a[..., None])),
    "largest float": lambda f: rewritten(f, "f4", 1, np.finfo("f4").max),
    "larger colour": lambda f: parts(f, color=npy(f.color.repeat(2, 0).repeat(2, 1))),
    "RGBA": lambda f: parts(f, color=encoded(cv2.cvtColor(f.color, cv2.COLOR_RGB2BGRA))),
    "rounded pose": posed(lambda pose: pose.round(4)),
    "camera_info": lambda f: parts(f, camera_info=camera_info(f), intrinsics=None),
}
LESS_COLOUR = {
    "smaller colour": lambda f: parts(f, color=npy(cv2.resize(f.color, None, fx=0.5, fy=0.5))),
    "grey": lambda f: parts(f, color=encoded(cv2.cvtColor(f.color, cv2.COLOR_RGB2GRAY))),
}
MISTAKES = {
    **{f"scale × {k}": (scaled_depth(k), "depth_scale_m") for k in (0.1, 0.25, 0.5, 0.75)},
    **{f"scale × {k}": (scaled_depth(k), "depth_scale_m") for k in (1.25, 2, 4, 10, 1000)},
    "inverted": (posed(np.linalg.inv), "inverted"),
    "transposed": (posed(np.transpose), "transposed"),
    "rotation transposed": (
        posed(lambda pose: np.block([[pose[:3, :3].T, pose[:3, 3:]], [pose[3]]])),
        "transposed",
    ),
    "millimetres": (posed(lambda pose: shifted(pose, 999 * pose[:3, 3])), "millimetres"),
    "table high": (posed(lambda pose: shifted(pose, (0, 0, 0.03))), "table is at z = 0.0"),
    "table low": (posed(lambda pose: shifted(pose, (0, 0, -0.03))), "table is at z = -0.0"),
    "lens × 0.75": (scaled_lens(0.75, "fx", "fy", "cx", "cy"), "another resolution"),
    "focal length × 1.5": (scaled_lens(1.5, "fx", "fy"), "another resolution"),
    "smaller depth": (lambda f: parts(f, npy(f.depth[::2, ::2])), "intrinsics are for"),
    "colourised": (
        lambda f: parts(f, encoded(cv2.applyColorMap(for_viewing(f), cv2.COLORMAP_JET))),
        "colourised",
    ),
    "8-bit": (lambda f: parts(f, encoded(for_viewing(f))), "8-bit"),
    "8-bit in 16": (lambda f: parts(f, encoded(for_viewing(f).astype("u2"))), "8-bit"),
    "swapped": (lambda f: parts(f, encoded(f.color), npy(f.depth)), "is it the colour picture"),
    "truncated": (lambda f: parts(f, npy(f.depth)[:-999]), "cut short"),
    "all zero": (lambda f: parts(f, npy(f.depth * 0)), "no valid depth"),
    "all 65535": (lambda f: parts(f, npy(np.full(f.depth.shape, 65535.0))), "no valid depth"),
    "two lenses": (lambda f: parts(f, camera_info=camera_info(f)), "give only one"),
    "no lens": (lambda f: parts(f, intrinsics=None), "no intrinsics"),
    "not fit": (lambda f: parts(f, camera_to_workspace="auto"), "should be 'fit'"),
}


@pytest.mark.parametrize("scene", SCENES, ids=str)
def test_a_scene_gives_the_same_action_however_it_is_written(scene, predict):
    frame = captured(*scene)
    expected = predict(parts(frame)).json()["action"]
    for way, files in SAME.items():
        action = predict(files(frame)).json()["action"]
        for name in ("x_m", "y_m", "angle_deg", "q"):
            assert action[name] == pytest.approx(expected[name], abs=0.005), way


@pytest.mark.parametrize("scene", SCENES, ids=str)
def test_less_colour_gives_the_same_object_and_as_good_an_action(scene, predict):
    """The network sees colour, so less of it may tip a near tie between two actions."""
    frame = captured(*scene)
    expected = predict(parts(frame)).json()
    for way, files in LESS_COLOUR.items():
        answer = predict(files(frame)).json()
        one, other = (Polygon(each["target"]["outline_m"]) for each in (answer, expected))
        assert (one & other).area / (one | other).area > 0.9, way
        assert answer["action"]["q"] == pytest.approx(expected["action"]["q"], abs=0.02), way


@pytest.mark.parametrize("scene", SCENES, ids=str)
def test_a_mistake_is_named_and_gets_no_action(scene, predict):
    for mistake, (files, cause) in MISTAKES.items():
        answer = predict(files(captured(*scene)))
        assert answer.status_code == 422, mistake
        assert cause in answer.json()["detail"], mistake


@pytest.mark.parametrize("scene", SCENES, ids=str)
def test_fit_finds_the_same_object_as_the_measured_pose(scene, predict):
    frame = captured(*scene)
    measured = predict(parts(frame)).json()["target"]
    fitted = predict(parts(frame, camera_to_workspace="fit")).json()["target"]
    assert fitted["height_m"] == pytest.approx(measured["height_m"], abs=0.002)
