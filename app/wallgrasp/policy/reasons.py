"""What an action will do and why, in an operator's words."""

import math

from wallgrasp.geometry.outlines import Displacement
from wallgrasp.geometry.poke import Poke
from wallgrasp.perception.scene import Wall

HIDDEN = "Part of its top is hidden: check that nothing lies there."


def for_shovel(angle_deg: float, wall: Wall | None, *, grasps: bool) -> str:
    towards = f"towards {angle_deg:g}°"
    if wall is None:
        return f"Push the object {towards}, to line it up with a wall."
    x_m, y_m = wall.contact_m
    named = (
        f"fixture {wall.fixture}"
        if wall.fixture
        else f"the {wall.height_m * 100:.1f} cm high wall at ({x_m:.2f}, {y_m:.2f}) m"
    )
    if grasps:
        return f"Shovel the object {towards} against {named}, and grasp it."
    return f"Push the object {towards}, for a later shovel against {named}."


def for_poke(poke: Poke, way: Displacement, *, to_grasp: bool) -> str:
    towards, away_cm = f"towards {math.degrees(poke.angle_rad):.0f}°", 100 * way.distance_m
    doing = f"Poke the object {100 * poke.push_m:.1f} cm {towards}."
    if to_grasp:
        return f"{doing} It has no sure grasp here, and should have one {away_cm:.0f} cm away."
    return f"{doing} The goal is {away_cm:.1f} cm and {abs(math.degrees(way.turn_rad)):.0f}° away."
