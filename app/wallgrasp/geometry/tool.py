"""The gripper's shape, which the guard sweeps and the simulator builds."""

import math
from dataclasses import dataclass, fields

import numpy as np

from wallgrasp.geometry.arrays import Points, Vector

MIN_TABLE_CLEARANCE_M = 0.008


@dataclass(frozen=True)
class Slab:
    """A convex part: a side view (x, z in the tool's frame) with a width centred on y = 0."""

    profile_m: Points
    width_m: float

    @property
    def corners_m(self) -> Points:
        half = self.width_m / 2
        return np.array([(x, y, z) for y in (-half, half) for x, z in self.profile_m])

    def moved(self, x_m: float, z_m: float) -> Slab:
        return Slab(self.profile_m + np.array([x_m, z_m]), self.width_m)


@dataclass(frozen=True)
class Tool:
    """A parallel gripper whose lower finger is a wedge. The defaults are a Robotiq 2F-85."""

    opening_m: float = 0.085
    closing_growth_m: float = 0.013
    """How much longer the tool is closed than open: its fingers swing on an arc."""
    finger_length_m: float = 0.075
    finger_width_m: float = 0.022
    finger_thickness_m: float = 0.010
    tip_thickness_m: float = 0.001
    linkage_length_m: float = 0.080
    linkage_width_m: float = 0.075
    linkage_span_m: float = 0.148
    wrist_length_m: float = 0.100
    wrist_width_m: float = 0.090
    tilt_rad: float = math.radians(30)
    """How far below horizontal the fingers point while they shovel."""

    def __post_init__(self) -> None:
        for field in fields(self):
            value = getattr(self, field.name)
            if field.name.endswith("_m") and not 0 <= value <= 0.5:
                raise ValueError(f"{field.name} is {value}; it must be 0 to 0.5 metres")
        if self.opening_m < 0.02 or self.tip_thickness_m <= 0:
            raise ValueError("opening_m must be at least 0.02, and tip_thickness_m above 0")
        if not 0 < self.tilt_rad <= math.radians(60):
            raise ValueError(f"the tilt is {math.degrees(self.tilt_rad):g}°; it must be 0 to 60°")
        if self.table_clearance_m < MIN_TABLE_CLEARANCE_M:
            raise ValueError(
                f"at a tilt of {math.degrees(self.tilt_rad):g}° the tool clears the table by "
                f"{self.table_clearance_m * 1000:.1f} mm, under the "
                f"{MIN_TABLE_CLEARANCE_M * 1000:g} mm it needs: tilt it more or fit longer fingers"
            )

    @property
    def table_clearance_m(self) -> float:
        """How high the lowest point behind the fingers is when the tip is on the table."""
        up = np.array([-math.sin(self.tilt_rad), math.cos(self.tilt_rad)])
        heel = (-self.finger_length_m, -self.finger_thickness_m)
        parts = self.parts(self.opening_m)
        return float(
            (np.vstack([heel, parts["linkage"].profile_m, parts["wrist"].profile_m]) @ up).min()
        )

    def tip_offset_m(self, opening_m: float) -> Vector:
        """Where the lower fingertip is at an opening, in the tool's frame."""
        open_share = opening_m / self.opening_m
        growth_m = self.closing_growth_m * (1 - open_share**2)
        return np.array([growth_m, 0.0, (self.opening_m - opening_m) / 2])

    def parts(self, opening_m: float) -> dict[str, Slab]:
        """The lower finger, upper finger, linkage and wrist at an opening."""
        root_x = -self.finger_length_m
        wrist_x = root_x - self.linkage_length_m
        tip_x, _, tip_z = self.tip_offset_m(opening_m)
        wedge = [
            (0, 0),
            (root_x, 0),
            (root_x, -self.finger_thickness_m),
            (0, -self.tip_thickness_m),
        ]
        pad = _block(0, self.finger_length_m, self.finger_thickness_m, self.finger_width_m)
        linkage = _block(root_x, self.linkage_length_m, self.linkage_span_m, self.linkage_width_m)
        wrist = _block(wrist_x, self.wrist_length_m, self.wrist_width_m, self.wrist_width_m)
        return {
            "lower_finger": Slab(np.array(wedge), self.finger_width_m).moved(tip_x, tip_z),
            "upper_finger": pad.moved(tip_x, tip_z + opening_m + self.finger_thickness_m / 2),
            "linkage": linkage.moved(0, self.opening_m / 2),
            "wrist": wrist.moved(0, self.opening_m / 2),
        }


def _block(front_x_m: float, length_m: float, span_m: float, width_m: float) -> Slab:
    back_x, half = front_x_m - length_m, span_m / 2
    profile = [(front_x_m, half), (back_x, half), (back_x, -half), (front_x_m, -half)]
    return Slab(np.array(profile), width_m)
