"""What is so in the emulated cell, whatever the drivers believe."""

from dataclasses import dataclass

from wallgrasp.geometry.arrays import Transform


@dataclass(frozen=True, eq=False)
class Truth:
    """Times are by the emulator's own clock."""

    time_s: float
    moved_s: float
    """When the arm last moved."""
    moving: bool
    paused: bool
    program_running: bool
    tool_to_workspace: Transform
    opening_m: float
    lifted: bool
    collided: bool
    peak_force_n: float
    payload_kg: float
    camera_to_workspace: Transform
    calibrated_camera_to_workspace: Transform
    """With the error of a good calibration."""
