"""How a device says that it could not do what was asked."""


class DeviceError(Exception):
    """A fault. Its text gives the cause and the operator's next step."""


class RobotError(DeviceError):
    """The arm or gripper failed, and is at rest."""


class CameraError(DeviceError):
    """No fresh frame could be had."""


class HaltedError(Exception):
    """A stop was requested, and the robot is now at rest."""
