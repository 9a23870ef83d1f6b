"""What the arm's process is asked and answers. Poses are the UR's: base frame, rotation vector."""

from dataclasses import dataclass

type Six = list[float]


@dataclass(frozen=True)
class Read:
    fingers: bool
    """False leaves the gripper alone, so that an arm without one can be read."""


@dataclass(frozen=True)
class Engage:
    """Take control of the arm, and have the controller check a Motion. Moves nothing."""

    tcp: Six
    payload_kg: float
    payload_centre_m: tuple[float, float, float]
    poses: list[tuple[str, Six]]
    """Along the Motion, each with its phase."""
    has_local_mode: bool
    needs_gripper: bool
    from_park: bool
    """If not, the tool may be pressed against something when the force is zeroed."""
    ceiling_n: float
    """The most force that is allowed while the arm stands and the fingers move."""


@dataclass(frozen=True)
class Travel:
    to: Six
    speed_m_s: float
    force_limit_n: float
    in_the_air: bool
    """Whether it starts too high for the tool to be touching anything."""


@dataclass(frozen=True)
class Grip:
    open_share: float


@dataclass(frozen=True)
class Activate:
    pass


@dataclass(frozen=True)
class Guard:
    """From now until the fingers open, their closing past this means a dropped object."""

    least_open_share: float


@dataclass(frozen=True)
class Halt:
    """Cut short the request in progress, if there is one. It has no answer of its own."""


@dataclass(frozen=True)
class Release:
    """Give up control, and exit."""


type Request = Read | Engage | Travel | Grip | Activate | Guard | Release


@dataclass(frozen=True)
class Reading:
    """Sent all through a request, so that silence means a hung library."""

    tcp_pose: Six
    joints_rad: Six
    force_n: float
    open_share: float


@dataclass(frozen=True)
class Done:
    reading: Reading
    arrived: bool = True
