"""snapshot.json: all that a Prediction rested on besides the frame."""

from datetime import datetime
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from wallgrasp.geometry.arm import Arm
from wallgrasp.geometry.site import Pace, Site, Stations
from wallgrasp.geometry.tool import Tool
from wallgrasp.wire.base import Input
from wallgrasp.wire.calibration import Rigid
from wallgrasp.wire.options import Declarations, FixtureSpec, Options, Point, Polygon


class SiteRecord(Declarations):
    fixtures: tuple[FixtureSpec, ...] | None = None
    tool: Tool
    pace: Pace
    keep_out_m: tuple[Polygon, ...]
    park_and_drop_off: tuple[Rigid, Rigid] | None

    @classmethod
    def of(cls, site: Site) -> Self:
        stations = site.stations
        return cls(
            tool=site.tool,
            pace=site.pace,
            apron_m=site.apron_m,
            fixtures=site.fixtures and [FixtureSpec.of(fixture) for fixture in site.fixtures],
            keep_out_m=[zone_m.tolist() for zone_m in site.keep_out_m],
            park_and_drop_off=stations and (stations.park.tolist(), stations.drop_off.tolist()),
        )

    def to_site(self) -> Site:
        poses, zones_m = self.park_and_drop_off, tuple(map(np.array, self.keep_out_m))
        stations = Stations(*map(np.array, poses)) if poses else None
        return self.applied_to(Site(self.tool, self.pace, keep_out_m=zones_m, stations=stations))


class ArmRecord(Input):
    model: str
    tool_to_flange: Rigid
    workspace_to_base: Rigid
    park_joints_rad: tuple[float, float, float, float, float, float] | None

    @classmethod
    def of(cls, arm: Arm) -> Self:
        return cls(
            model=arm.model,
            tool_to_flange=arm.tool_to_flange.tolist(),
            workspace_to_base=arm.workspace_to_base.tolist(),
            park_joints_rad=None if arm.park_joints_rad is None else arm.park_joints_rad.tolist(),
        )

    @model_validator(mode="after")
    def _is_an_arm(self) -> Self:
        self.to_arm()
        return self

    def to_arm(self) -> Arm:
        park_rad = np.array(self.park_joints_rad) if self.park_joints_rad else None
        poses = np.array(self.tool_to_flange), np.array(self.workspace_to_base)
        return Arm(self.model, *poses, park_rad)


class AttemptRecord(Input):
    """An earlier run that did not grasp, and where its target lay."""

    x_m: float
    y_m: float
    angle_rad: float
    outline_m: Annotated[tuple[Point, ...], Field(min_length=3)]
    expected_grasp: bool
    poked: bool


class SnapshotRecord(Input):
    format: Literal[1] = 1
    taken_at: datetime
    options: Options
    site: SiteRecord
    arm: ArmRecord | None
    attempts: tuple[AttemptRecord, ...]
