"""The faults that can be injected into the emulated cell."""

from enum import StrEnum


class Fault(StrEnum):
    LINK_CLOSED = "link_closed"
    """Every socket drops, and the controller goes on listening: ur_rtde's worst case."""
    CONTROL_CLOSED = "control_closed"
    """Only the socket that carries commands drops."""
    LINK_SILENT = "link_silent"
    PROTECTIVE_STOP = "protective_stop"
    EMERGENCY_STOP = "emergency_stop"
    SAFEGUARD_PAUSE = "safeguard_pause"
    LOCAL_MODE = "local_mode"
    """The program runs on, so that it is the driver that has to stop the arm."""
    OVER_FORCE = "over_force"
    """The force sensor feels 100 N from the side."""
    GRIPPER_FAULT = "gripper_fault"
    """An overcurrent, which only a new activation clears."""
    GRIPPER_INACTIVE = "gripper_inactive"
    """As after switching on."""
    DROPPED_OBJECT = "dropped_object"
    """Objects fall through the fingers."""
    CAMERA_LOST = "camera_lost"
