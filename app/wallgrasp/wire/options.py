"""What a caller may ask of a prediction."""

import math
from dataclasses import replace
from typing import Annotated, Literal, Self

import numpy as np
import shapely
from pydantic import (
    AfterValidator,
    ConfigDict,
    Field,
    ValidationError,
    field_validator,
    model_validator,
)

from wallgrasp.geometry.outlines import Displacement
from wallgrasp.geometry.sag import DEFAULT_ANGLES_DEG, Action
from wallgrasp.geometry.site import Fixture, Site
from wallgrasp.wire.base import Input
from wallgrasp.wire.errors import InputError, describe_faults

MAX_DIRECTIONS = 32
MAX_EXCLUDED = 256
LEAST_AREA_M2 = 1e-5

Metres = Annotated[float, Field(ge=-5, le=5)]
Degrees = Annotated[float, Field(ge=-360, le=360)]
Point = tuple[Metres, Metres]
Apron = Annotated[float, Field(ge=0, le=1)]
Height = Annotated[float, Field(ge=0.005, le=3)]
Name = Annotated[str, Field(min_length=1, max_length=40)]


def _encloses_an_area(corners: tuple[Point, ...]) -> tuple[Point, ...]:
    shape = shapely.Polygon(corners)
    if not shape.is_valid or shape.area < LEAST_AREA_M2:
        raise ValueError("the corners must go round at least 10 mm² in order, without crossing")
    return corners


Polygon = Annotated[
    tuple[Point, ...], Field(min_length=3, max_length=128), AfterValidator(_encloses_an_area)
]


class FixtureSpec(Input):
    """Something bolted down, which may serve as a wall."""

    outline_m: Polygon
    height_m: Height
    name: Name | None = None
    """What a Prediction that relies on it calls it."""

    @classmethod
    def of(cls, fixture: Fixture) -> Self:
        corners_m = fixture.outline_m.tolist()
        return cls(outline_m=corners_m, height_m=fixture.height_m, name=fixture.name)

    def to_fixture(self) -> Fixture:
        return Fixture(np.array(self.outline_m), self.height_m, self.name)


class ActionSpec(Input):
    """Where a slide ends, and its direction. A Prediction's `action` can be passed back whole."""

    model_config = ConfigDict(extra="ignore")

    x_m: Metres
    y_m: Metres
    angle_deg: Degrees

    def to_action(self) -> Action:
        return Action(self.x_m, self.y_m, math.radians(self.angle_deg))


class Pick(Input):
    """A point on an object, and perhaps a direction in which to slide the fingertip to it."""

    x_m: Metres
    y_m: Metres
    angle_deg: Degrees | None = None
    """Without it, the object's best action is taken."""


class Rearrangement(Input):
    """A slide in the workspace's axes, and a turn about the thing's own middle."""

    shift_m: Point = (0.0, 0.0)
    turn_deg: Degrees = 0.0
    """Anticlockwise."""

    def to_displacement(self) -> Displacement:
        return Displacement(*self.shift_m, math.radians(math.remainder(self.turn_deg, 360)))


class GoalSpec(Rearrangement):
    """Either a slide and a turn of the target from where it is now, or where it is to lie."""

    outline_m: Polygon | None = None

    @model_validator(mode="after")
    def _is_given_one_way(self) -> Self:
        if self.outline_m and any(self.to_displacement()):
            raise ValueError("give either outline_m, or shift_m and turn_deg")
        return self


class Declarations(Input):
    """What a request or the settings may say about a site."""

    apron_m: Apron | None = None
    """How far around the workspace unseen space is declared clear."""
    fixtures: Annotated[tuple[FixtureSpec, ...], Field(max_length=32)] | None = None
    """If given, only these count as walls, seen or not."""

    def applied_to(self, site: Site) -> Site:
        """The site with these declarations' apron and fixtures, where it gives any."""
        if self.apron_m is not None:
            site = replace(site, apron_m=self.apron_m)
        if self.fixtures is not None:
            site = replace(site, fixtures=tuple(spec.to_fixture() for spec in self.fixtures))
        return site


class Options(Declarations):
    """The `options` of a request."""

    skill: Literal["grasp", "poke"] = "grasp"
    goal: GoalSpec | None = None
    """For a poke, unless the part `goal_depth` pictures it."""
    may_poke: bool | None = None
    """Whether an object that has no safe grasp may be poked to a place that has one.

    Once that has begun, it goes on until a shovel is nearly sure.
    By default it may in a proposal, and not in a prediction.
    """
    angles_deg: Annotated[tuple[Degrees, ...], Field(min_length=1, max_length=MAX_DIRECTIONS)] = (
        DEFAULT_ANGLES_DEG
    )
    """The directions in which the fingertip may travel, anticlockwise from +x."""
    target_m: Point | None = None
    """A point on the wanted object. Without it, the most promising object is taken."""
    q_maps: bool = True
    """Whether the answer carries the Q maps."""
    exclude: Annotated[tuple[ActionSpec, ...], Field(max_length=MAX_EXCLUDED)] = ()
    """Actions already tried: nothing close to them is proposed."""
    action: ActionSpec | None = None
    """The action to offer, at its nearest cell, if the guard passes it; else there is none."""

    @classmethod
    def checked(cls, given: object, name: str) -> Self:
        try:
            return cls.model_validate(given)
        except ValidationError as error:
            raise InputError(f"{name}: {describe_faults(error.errors())}") from None

    def require_one_goal(self, *, pictured: bool) -> None:
        goals = pictured + (self.goal is not None)
        if self.skill == "grasp" and goals:
            raise InputError('a goal is for a poke; add "skill": "poke" to the options')
        if self.skill == "poke" and goals != 1:
            raise InputError("a poke needs one goal: either goal in the options, or goal_depth")

    @property
    def angles_rad(self) -> list[float]:
        return [math.radians(angle_deg) for angle_deg in self.angles_deg]

    @property
    def wanted_m(self) -> Point | None:
        """A point on the only object to consider."""
        return (self.action.x_m, self.action.y_m) if self.action else self.target_m

    @model_validator(mode="after")
    def _allows_its_own_action(self) -> Self:
        if self.action and self.skill == "poke":
            raise ValueError("only a grasp can be given its action; exclude unwanted pokes instead")
        if self.action and self.action.angle_deg % 360 not in (a % 360 for a in self.angles_deg):
            allowed = ", ".join(f"{angle:g}" for angle in self.angles_deg)
            raise ValueError(f"the action's angle_deg must be one of angles_deg: {allowed}")
        return self

    @field_validator("angles_deg")
    @classmethod
    def _are_distinct(cls, angles_deg: tuple[float, ...]) -> tuple[float, ...]:
        if len({angle % 360 for angle in angles_deg}) < len(angles_deg):
            raise ValueError("a direction is listed twice")
        return angles_deg
