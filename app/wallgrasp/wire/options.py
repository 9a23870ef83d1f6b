"""What a caller may ask of a prediction."""

import math
from dataclasses import replace
from typing import Annotated

import numpy as np
import shapely
from pydantic import AfterValidator, ConfigDict, Field, field_validator

from wallgrasp.geometry.sag import DEFAULT_ANGLES_DEG, Action
from wallgrasp.geometry.site import Fixture, Site
from wallgrasp.wire.base import Input

MAX_DIRECTIONS = 32

Metres = Annotated[float, Field(ge=-5, le=5)]
Degrees = Annotated[float, Field(ge=-360, le=360)]
Point = tuple[Metres, Metres]
Apron = Annotated[float, Field(ge=0, le=1)]


def _encloses_an_area(corners: tuple[Point, ...]) -> tuple[Point, ...]:
    if not shapely.Polygon(corners).is_valid:
        raise ValueError("the corners must go round an area in order, without crossing")
    return corners


Polygon = Annotated[
    tuple[Point, ...], Field(min_length=3, max_length=64), AfterValidator(_encloses_an_area)
]


class FixtureSpec(Input):
    """Something bolted down, which may serve as a wall."""

    outline_m: Polygon
    height_m: Annotated[float, Field(ge=0.005, le=3)]
    name: Annotated[str, Field(min_length=1, max_length=40)] | None = None
    """What a Prediction that relies on it calls it."""

    def to_fixture(self) -> Fixture:
        return Fixture(np.array(self.outline_m), self.height_m, self.name)


class Tried(Input):
    """An action not to propose again. A Prediction's `action` can be passed back whole."""

    model_config = ConfigDict(extra="ignore")

    x_m: Metres
    y_m: Metres
    angle_deg: Degrees

    def to_action(self) -> Action:
        return Action(self.x_m, self.y_m, math.radians(self.angle_deg))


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

    angles_deg: Annotated[tuple[Degrees, ...], Field(min_length=1, max_length=MAX_DIRECTIONS)] = (
        DEFAULT_ANGLES_DEG
    )
    """The directions in which the fingertip may travel, anticlockwise from +x."""
    target_m: Point | None = None
    """A point on the wanted object. Without it, the most promising object is taken."""
    q_maps: bool = True
    """Whether the answer carries the Q maps."""
    exclude: Annotated[tuple[Tried, ...], Field(max_length=256)] = ()
    """Actions already tried: nothing close to them is proposed."""

    @field_validator("angles_deg")
    @classmethod
    def _are_distinct(cls, angles_deg: tuple[float, ...]) -> tuple[float, ...]:
        if len({angle % 360 for angle in angles_deg}) < len(angles_deg):
            raise ValueError("a direction is listed twice")
        return angles_deg
