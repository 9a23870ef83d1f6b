"""The camera driver, through the real library's pipeline."""

from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from tests.drivers.sources import RED, Replayed, Scripted, box_frame, recorded
from tests.emulated import needs_hardware_libraries
from tests.scripted import wait_until
from wallgrasp.devices.faults import CameraError
from wallgrasp.drivers.realsense import camera as driver
from wallgrasp.drivers.realsense.camera import RealSenseCamera
from wallgrasp.drivers.realsense.sources import Recording
from wallgrasp.emulator.faults import Fault

pytestmark = needs_hardware_libraries


def picture_from(source):
    with closing(RealSenseCamera(source)) as camera:
        return camera.picture()


def test_scale_and_lens_are_read_from_the_frames():
    distortion = (-0.05, 0.06, 0.0, 0.0, -0.02)
    picture = picture_from(Scripted([box_frame(scale_m=0.0001, distortion=distortion)]))
    assert picture.depth_scale_m == pytest.approx(0.0001)
    assert (picture.intrinsics.fx, picture.intrinsics.cx) == (600, 319.5)
    assert picture.intrinsics.distortion == pytest.approx(distortion)


def test_depth_is_aligned_to_colour():
    picture = picture_from(Scripted([box_frame()], color_offset_m=0.015))
    columns = np.flatnonzero(picture.depth[240] == 670)
    assert columns.mean() == pytest.approx(319.5 - 600 * 0.015 / 0.67, abs=1)


@pytest.mark.parametrize(
    ("tops", "median"), [((670, 300, 672), 670), ((0, 670, 672), 670), ((0, 0, 670), 0)]
)
def test_the_median_drops_a_flicker_and_invents_nothing_in_a_hole(tops, median):
    assert picture_from(Scripted([box_frame(top) for top in tops])).depth[240, 320] == median


@pytest.mark.parametrize(
    ("trouble", "words"),
    [
        ({"stuck_on_number": 7}, "repeats an old frame"),
        ({"trouble": "silence"}, "camera was lost"),
        ({"trouble": "crash"}, "crashed or hung"),
        ({"trouble": "hang"}, "crashed or hung"),
    ],
)
def test_a_failing_library_gives_a_clear_error_and_leaves_no_process(trouble, words, monkeypatch):
    if trouble == {"trouble": "hang"}:
        monkeypatch.setattr(driver, "PICTURE_S", 0.5)
    with closing(RealSenseCamera(Scripted([box_frame()], **trouble))) as camera:
        camera.identity()
        process = camera.child.process
        with pytest.raises(CameraError, match=words):
            camera.picture()
        assert not process.is_alive()


def test_a_frame_needs_a_calibration():
    with pytest.raises(CameraError, match="Calibrate"):
        RealSenseCamera(Scripted([box_frame()])).capture()


def test_a_recording_plays_in_a_loop_and_its_bgr_becomes_rgb(tmp_path):
    path = recorded(tmp_path / "box.db3", [box_frame()] * 5, "bgr8")
    with closing(RealSenseCamera(Recording(path))) as camera:
        for _ in range(3):
            picture = camera.picture()
            assert picture.depth[240, 320] == 670
            assert tuple(picture.color[0, 0]) == RED[::-1]


def test_a_bag_from_an_older_library_plays():
    # `box_frame()`, recorded with pyrealsense2 2.56. Later versions write only .db3.
    picture = picture_from(Recording(Path(__file__).with_name("box.bag")))
    assert (picture.depth[240, 320], tuple(picture.color[0, 0])) == (670, RED)


def test_a_file_that_is_no_recording_is_named(tmp_path):
    (path := tmp_path / "notes.bag").write_text("not a recording")
    with pytest.raises(CameraError, match=r"Cannot play .*notes\.bag"):
        picture_from(Recording(path))


def test_a_usb_camera_is_found_by_serial_and_its_first_frames_are_discarded(tmp_path):
    path = recorded(tmp_path / "box.db3", [box_frame(500)] * 25 + [box_frame()] * 125)
    assert picture_from(Replayed("emulated", path)).depth[240, 320] == 670
    with pytest.raises(CameraError, match="one of those plugged in: emulated"):
        picture_from(Replayed("123", path))
    with pytest.raises(CameraError, match="No RealSense camera is plugged in"):
        picture_from(Replayed())


def test_a_usb_camera_that_stops_streaming_is_lost_without_being_asked(tmp_path):
    path = recorded(tmp_path / "box.db3", [box_frame()] * 60)
    with closing(RealSenseCamera(Replayed("emulated", path))) as camera:
        assert camera.identity().usb == "3.2"
        assert "camera was lost" in wait_until(camera.loss)


def test_an_unplugged_camera_is_reported_once_and_comes_back(emulated):
    serial = emulated.camera.identity().serial
    emulated.emulator.inject(Fault.CAMERA_LOST)
    assert "camera was lost" in wait_until(emulated.camera.loss)
    with pytest.raises(CameraError, match="camera was lost"):
        emulated.camera.capture()

    emulated.emulator.mend()
    assert emulated.camera.capture().depth.any()
    assert (emulated.camera.identity().serial, emulated.camera.loss()) == (serial, None)
