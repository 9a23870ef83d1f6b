"""Everything that makes one simulated scene: its things, its contact physics and its camera."""

from dataclasses import dataclass, field
from typing import Literal

import numpy as np
from scipy.spatial.transform import Rotation

from wallgrasp.geometry.arrays import Outline, Transform
from wallgrasp.geometry.outlines import turned
from wallgrasp.geometry.sag import DEFAULT_ANGLES_DEG


@dataclass(frozen=True, eq=False)
class FlatObject:
    """A convex slab lying on the table, free to move: something to pick."""

    outline_m: Outline
    height_m: float
    mass_kg: float = 0.2
    friction: float = 0.4
    edge_gap_m: float = 0.002
    """The chamfer under its edge. A fingertip thicker than this cannot get under."""


@dataclass(frozen=True)
class Solid:
    """Something fixed: a wall, or clutter."""

    shape: Literal["box", "cylinder", "ellipsoid"]
    centre_m: tuple[float, float, float]
    size_m: tuple[float, float, float]
    """Full extents along its own axes. A cylinder's axis is z."""
    yaw_rad: float = 0.0
    pitch_rad: float = 0.0

    @property
    def rotation(self) -> Rotation:
        return Rotation.from_euler("ZY", (self.yaw_rad, self.pitch_rad))

    @property
    def footprint_m(self) -> Outline:
        """Its outline from above: exact for upright things, a bounding rectangle otherwise."""
        length_m, width_m, height_m = self.size_m
        reach_m = length_m * abs(np.cos(self.pitch_rad)) + height_m * abs(np.sin(self.pitch_rad))
        corners = ROUND if self.shape != "box" and self.pitch_rad == 0 else SQUARE
        return turned(corners * (reach_m, width_m), self.yaw_rad) + self.centre_m[:2]


SQUARE = np.array([(-0.5, -0.5), (0.5, -0.5), (0.5, 0.5), (-0.5, 0.5)])
ROUND = np.array([(np.cos(a), np.sin(a)) for a in np.arange(24) * np.pi / 12]) / 2


@dataclass(frozen=True)
class Contact:
    """What no camera can tell about a scene's physics."""

    wedge_friction: float = 0.3
    wall_friction: float = 0.5
    softness_s: float = 0.006
    """MuJoCo's contact time constant."""


@dataclass(frozen=True)
class SensorNoise:
    """How a depth camera falls short. The defaults are a perfect one."""

    blotch_m: float = 0.0
    """The spread of the depth noise."""
    blotch_size_m: float = 0.01
    warp_m: float = 0.0
    """The spread of a slow error across the whole picture."""
    top_dropout: float = 0.0
    """The share of objects' surfaces that gives no depth."""
    table_dropout: float = 0.0
    glint_m: float = 0.0
    """The spread of the false depth around spots where glare defeats the stereo match."""
    baseline_m: float = 0.0
    """The stereo baseline, which leaves a blind strip beside each edge."""
    ramp_share: float = 0.0
    """The share of edges that false points join to whatever lies behind."""
    flying_share: float = 0.0
    """The share of pixels, anywhere, whose depth is some centimetres out."""


@dataclass(frozen=True, eq=False)
class Layout:
    objects: tuple[FlatObject, ...]
    solids: tuple[Solid, ...]
    camera_to_workspace: Transform
    view_width_rad: float = float(np.radians(56))
    noise: SensorNoise = field(default_factory=SensorNoise)
    contact: Contact = field(default_factory=Contact)
    table_m: tuple[float, float, float, float] = (-1.5, -1.5, 1.9, 1.9)
    """The table's least x and y, then its greatest."""
    calibration_error: Transform = field(default_factory=lambda: np.eye(4))
    """Takes the camera's true pose to the one that it reports."""
    printed: bool = False
    """Whether surfaces carry patterns, or one colour each."""
    dark: bool = False
    """Whether its objects are nearly black."""
    angles_deg: tuple[float, ...] = DEFAULT_ANGLES_DEG
    """The directions in which the scene is meant to be played."""
    seed: int = 0
    """Of the colours and of the sensor's noise."""
