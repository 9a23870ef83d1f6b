import pytest

from wallgrasp.wire.camera import Intrinsics
from wallgrasp.wire.camera_info import read_camera_info
from wallgrasp.wire.errors import InputError

LENS = Intrinsics(
    fx=615.5, fy=616, cx=322, cy=241, width=640, height=480, distortion=(0.1, -0.2, 1e-5, 0, 0)
)
FILE = """\
image_width: 640
image_height: 480
camera_name: narrow_stereo
camera_matrix:
  rows: 3
  cols: 3
  data: [615.5,   0.     , 322.,
           0.     , 616., 241.,
           0.     ,   0.     ,   1.     ]
distortion_model: plumb_bob
distortion_coefficients:
  rows: 1
  cols: 5
  data: [0.1, -0.2, 1e-05, 0, 0]
projection_matrix:
  rows: 3
  cols: 4
  data: [600, 0, 320, 0, 0, 600, 240, 0, 0, 0, 1, 0]
"""
ROS_1 = """\
header:
  seq: 7
  frame_id: "camera_color_optical_frame"
height: 480
width: 640
distortion_model: "plumb_bob"
D: [0.1, -0.2, 1e-05, 0.0, 0.0]
K: [615.5, 0.0, 322.0, 0.0, 616.0, 241.0, 0.0, 0.0, 1.0]
binning_x: 0
binning_y: 0
roi:
  x_offset: 0
  y_offset: 0
  height: 0
  width: 0
  do_rectify: False
---
"""
ROS_2 = ROS_1.lower().replace("[", "\n- ").replace(", ", "\n- ").replace("]", "")


@pytest.mark.parametrize(
    "text",
    [FILE, ROS_1, ROS_2, ROS_1 + ROS_1.replace("seq: 7", "seq: 8"), FILE.replace("\n", "\r\n")],
    ids=["file", "ros 1", "ros 2", "two messages", "windows"],
)
def test_every_form_gives_the_same_lens(text):
    assert read_camera_info(text.encode("utf-8-sig"), "info") == LENS


def test_a_region_and_binning_give_the_lens_of_the_smaller_picture():
    text = ROS_1.split("binning_x")[0] + (
        "binning_x: 2\nbinning_y: 2\nroi: {x_offset: 120, y_offset: 40, width: 400, height: 400}"
    )
    lens = read_camera_info(text.encode(), "info")
    assert (lens.fx, lens.cx, lens.cy, lens.width, lens.height) == (307.75, 101, 100.5, 200, 200)


MISTAKES = {
    "'equidistant' is not supported": FILE.replace("plumb_bob", "equidistant"),
    "uncalibrated": ROS_1.replace("615.5, 0.0, 322.0, 0.0, 616.0, 241.0, 0.0, 0.0, 1.0", "0," * 9),
    "fx, 0, cx": ROS_1.replace("322.0, 0.0, 616.0, 241.0, 0.0, 0.0", "0, 0, 616, 0, 322, 241"),
    "another resolution": ROS_1.replace("width: 640", "width: 1280").replace("480", "960"),
    "finite": ROS_1.replace("615.5", "nan"),
    "distortion_coefficients.data: Field required": FILE.replace("_coefficients", "_coeffs"),
    "given twice": FILE + "image_width: 640",
    "messages that differ": ROS_1 + ROS_1.replace("615.5", "700"),
    "not valid YAML": FILE[:120],
    "not a file's name": "camera_info.yaml",
    "must be the YAML": "",
    "alias": "a: &a [1, 1]\nb: &b [*a, *a]\nk: [*b, *b]",
    "nested too deeply": "- " * 5000,
    "over 64 KiB": FILE + " " * 70_000,
}


@pytest.mark.parametrize("cause", MISTAKES)
def test_a_mistake_is_named_in_one_line(cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read_camera_info(MISTAKES[cause].encode(), "info")
    assert "\n" not in str(refusal.value)
