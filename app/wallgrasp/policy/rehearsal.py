"""A made-up frame to decide on at start-up, so that the first caller pays for no loading."""

import numpy as np

from wallgrasp.perception.frame import Frame
from wallgrasp.wire.camera import CameraSpec, Intrinsics


def rehearsal_frame() -> Frame:
    """A box and a wall from 70 cm overhead, at 2.5 mm a pixel."""
    depth_mm = np.full((240, 320), 700, np.uint16)
    depth_mm[90:150, 130:190] = 670
    depth_mm[40:200, 200:215] = 680
    camera = CameraSpec(
        intrinsics=Intrinsics(fx=280, fy=280, cx=159.5, cy=119.5, width=320, height=240),
        depth_scale_m=0.001,
        camera_to_workspace=((1, 0, 0, 0.2), (0, -1, 0, 0.2), (0, 0, -1, 0.7), (0, 0, 0, 1)),
    )
    return Frame(depth_mm, camera, np.dstack([(depth_mm % 256).astype(np.uint8)] * 3))
