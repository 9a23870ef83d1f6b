"""Random cameras: where they stand and how they err."""

import math
from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from wallgrasp.geometry.arrays import Transform
from wallgrasp.sim.layout import Layout, SensorNoise
from wallgrasp.sim.optics import looking_at
from wallgrasp.sim.things import CENTRE_M


def cell_camera(rng: Generator, layout: Layout) -> Layout:
    """A D400 mounted as a lab would: on the arm's side, and up to 45° off vertical."""
    bearing_rad, tilt_rad = np.radians([rng.uniform(-15, 105), rng.uniform(0, 45)])
    noise = SensorNoise(
        blotch_m=rng.uniform(0.0015, 0.003),
        blotch_size_m=rng.uniform(0.005, 0.015),
        warp_m=rng.uniform(0.0005, 0.002),
        top_dropout=rng.uniform(0, 0.3),
        table_dropout=rng.uniform(0, 0.02),
        baseline_m=0.05,
        ramp_share=rng.uniform(0, 0.3),
    )
    return replace(
        layout,
        camera_to_workspace=looking_at(
            (*CENTRE_M, 0), rng.uniform(0.68, 0.8), bearing_rad, tilt_rad
        ),
        view_width_rad=math.radians(65),
        noise=noise,
        calibration_error=_calibration_error(rng, 0.001),
    )


def poor_camera(rng: Generator, layout: Layout) -> Layout:
    """Noisy, full of holes, badly calibrated, and up to 60° off vertical."""
    bearing_rad, tilt_rad = np.radians([rng.uniform(-45, 135), rng.uniform(0, 60)])
    noise = SensorNoise(
        blotch_m=0.003,
        blotch_size_m=rng.uniform(0.005, 0.015),
        warp_m=0.002,
        top_dropout=rng.uniform(0.2, 0.5),
        table_dropout=rng.uniform(0.01, 0.05),
        baseline_m=0.05,
        ramp_share=rng.uniform(0.3, 1),
        flying_share=0.001,
    )
    return replace(
        layout,
        camera_to_workspace=looking_at(
            (*CENTRE_M, 0), rng.uniform(0.68, 0.9), bearing_rad, tilt_rad
        ),
        view_width_rad=math.radians(65),
        noise=noise,
        calibration_error=_calibration_error(rng, 0.003),
    )


def any_camera(rng: Generator, layout: Layout) -> Layout:
    """Any depth camera on any side, from overhead to 65° off, well or poorly calibrated."""
    bearing_rad, tilt_rad = np.radians([rng.uniform(0, 360), 65 * math.sqrt(rng.random())])
    aim_m = (*(CENTRE_M + rng.normal(0, 0.05, 2)), 0)
    distance_m = rng.uniform(0.5, 1.2)
    noise = SensorNoise(
        blotch_m=rng.uniform(0.0003, 0.003),
        blotch_size_m=rng.uniform(0.003, 0.015),
        warp_m=rng.uniform(0, 0.0025),
        top_dropout=0.6 * rng.random() ** 3,
        table_dropout=0.12 * rng.random() ** 3,
        glint_m=max(0.0, rng.uniform(-0.008, 0.008)),
        baseline_m=rng.uniform(0, 0.08),
        ramp_share=rng.random() ** 2,
        flying_share=max(0.0, rng.uniform(-0.002, 0.001)),
    )
    return replace(
        layout,
        camera_to_workspace=looking_at(aim_m, distance_m, bearing_rad, tilt_rad),
        view_width_rad=min(2 * math.atan(rng.uniform(0.3, 0.6) / distance_m), math.radians(85)),
        noise=noise,
        calibration_error=_calibration_error(rng, rng.uniform(0, 0.003)),
    )


def _calibration_error(rng: Generator, error_m: float) -> Transform:
    """A shift of about `error_m`, and a turn that moves the workspace's edge about half as far."""
    error = np.eye(4)
    error[:3, :3] = Rotation.from_rotvec(rng.normal(0, error_m / 0.6, 3)).as_matrix()
    centre_m = np.array([*CENTRE_M, 0])
    error[:3, 3] = centre_m - error[:3, :3] @ centre_m + rng.normal(0, error_m / math.sqrt(3), 3)
    return error
