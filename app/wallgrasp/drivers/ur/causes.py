"""What the operator is told about each fault of the arm: the cause, then the next step."""

LINK_CLOSED = (
    "The controller closed the link to the arm. Check the cable and the controller, then reset."
)
LINK_SILENT = "The link to the arm went silent. Check the cable and the network, then reset."
DRIVER_LOST = "The arm's driver crashed or hung, and was ended. See the server's log, then reset."
LOCAL_MODE = "The pendant is in local mode. Switch it to remote control, then reset."
PROGRAM_ENDED = (
    "The arm's program was stopped or paused, at the pendant or by the watchdog because this "
    "computer fell behind. Read the pendant's log, then reset."
)
OTHER_PROGRAM = "Another program is running on the arm. Stop it at the pendant first."
POWERED_OFF = "The arm is not powered up. Power it on and release its brakes, then reset."
OFF_TARGET = "The arm did not arrive where it was sent. Read the pendant's log, then reset."
GRIPPER_INACTIVE = "The gripper is not activated. Approve a recovery, which activates it at park."
GRIPPER_STUCK = "The gripper did not finish its move. Check its cable and its light, then reset."

_EMERGENCY = "An emergency stop is pressed. Release it and power the arm on, then reset."
_SAFEGUARD = "A safeguard stop paused the arm. Clear the guarded area, then reset."
_UNSAFE = {
    3: "The arm made a protective stop. Find the cause, unlock it at the pendant, then reset.",
    5: _SAFEGUARD,
    6: _EMERGENCY,
    7: _EMERGENCY,
    12: _SAFEGUARD,
}
_GRIPPER_FAULTS = {8: "too hot", 9: "no communication", 10: "low voltage", 14: "overcurrent"}


def unsafe(safety_mode: int) -> str | None:
    """None in the normal and the reduced mode."""
    other = f"The arm is in safety mode {safety_mode}. Follow the pendant's advice, then reset."
    return None if safety_mode in (1, 2) else _UNSAFE.get(safety_mode, other)


def gripper_fault(code: int) -> str:
    meaning = f" ({_GRIPPER_FAULTS[code]})" if code in _GRIPPER_FAULTS else ""
    return (
        f"The gripper reports fault {code}{meaning}. Check it and its cable, then reset; "
        "a recovery activates it again."
    )


def gripper_unreachable(error: OSError) -> str:
    return (
        f"The gripper does not answer: {error.strerror or error}. Check its cable, and that the "
        "Robotiq URCap is running, then reset."
    )


def over_force(force_n: float) -> str:
    return f"The tool met {force_n:.0f} N with the arm at rest. Clear what it touched, then reset."
