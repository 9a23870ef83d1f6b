"""What a cell declares about itself, beyond what its camera shows."""

from dataclasses import dataclass, field, fields

from wallgrasp.geometry.arrays import Outline, Transform
from wallgrasp.geometry.tool import Tool

MAX_SPEED_M_S = 0.5
MAX_FORCE_N = 100.0


@dataclass(frozen=True)
class Pace:
    """Speeds and force limits of the tool."""

    travel_m_s: float = 0.25
    shovel_m_s: float = 0.05
    touch_m_s: float = 0.01
    push_limit_n: float = 40.0
    """Ends the shovel, and the retreats while the fingers close."""
    touch_limit_n: float = 8.0
    """Ends the touch-down on the table."""
    descent_limit_n: float = 20.0
    """A fault on the way down; with an object held, the sign that it has been set down."""
    move_limit_n: float = 50.0
    """A fault in any other move."""

    def __post_init__(self) -> None:
        for name in (entry.name for entry in fields(self)):
            most = MAX_SPEED_M_S if name.endswith("_m_s") else MAX_FORCE_N
            if not 0 < getattr(self, name) <= most:
                raise ValueError(
                    f"{name} is {getattr(self, name)}; it must be above 0, at most {most:g}"
                )


@dataclass(frozen=True, eq=False)
class Stations:
    """Taught poses. Teaching them vouches for the way there, where it lies beyond the map."""

    park: Transform
    """Out of the camera's view. Every Motion starts and ends here, with the fingers open."""
    drop_off: Transform
    """The tool with its tip on the surface where objects are left."""


@dataclass(frozen=True, eq=False)
class Fixture:
    """Something bolted down, which may serve as a wall whether the camera sees it or not."""

    outline_m: Outline
    height_m: float
    name: str | None = None


@dataclass(frozen=True, eq=False)
class Site:
    """A cell's tool and surroundings. An uploaded frame gets a Site with only the tool and pace."""

    tool: Tool = field(default_factory=Tool)
    pace: Pace = field(default_factory=Pace)
    apron_m: float = 0.0
    """How far around the workspace unseen space is declared clear."""
    fixtures: tuple[Fixture, ...] | None = None
    """If listed, only these count as walls."""
    keep_out_m: tuple[Outline, ...] = ()
    """Zones that neither the tool nor the object may enter, at any height."""
    stations: Stations | None = None
    """Without them a Motion starts above its landing point and ends with the lift."""
