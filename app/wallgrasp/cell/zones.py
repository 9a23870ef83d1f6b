"""The fixtures and keep-out zones that operators have drawn, on top of those in the settings."""

from dataclasses import replace

import numpy as np

from wallgrasp.cell.clock import random_id
from wallgrasp.cell.errors import ConflictError, NotFoundError
from wallgrasp.cell.history import History
from wallgrasp.geometry.site import Fixture, Site
from wallgrasp.wire.zones import Zone, ZoneSpec

MAX_ZONES = 32


class Zones:
    """Each robot has its own, so that nothing drawn in a simulator reaches a real arm."""

    def __init__(self, history: History, robot: str, site: Site) -> None:
        self._history, self._robot = history, robot
        self._drawn = history.zones(robot)
        self._settled = [
            *(
                Zone(
                    id=None,
                    kind="fixture",
                    outline_m=fixture.outline_m.tolist(),
                    height_m=fixture.height_m,
                    name=fixture.name,
                )
                for fixture in site.fixtures or ()
            ),
            *(Zone(id=None, kind="keep_out", outline_m=each.tolist()) for each in site.keep_out_m),
        ]

    @property
    def all(self) -> list[Zone]:
        return [*self._settled, *self._drawn]

    def add(self, spec: ZoneSpec) -> Zone:
        if len(self._drawn) >= MAX_ZONES:
            raise ConflictError(f"A cell holds at most {MAX_ZONES} drawn zones. Delete one first.")
        zone = Zone(id=random_id(), **dict(spec))
        self._store([*self._drawn, zone])
        return zone

    def delete(self, zone_id: str) -> None:
        kept = [zone for zone in self._drawn if zone.id != zone_id]
        if kept == self._drawn:
            raise NotFoundError("There is no such zone. GET /zones lists them.")
        self._store(kept)

    def applied_to(self, site: Site) -> Site:
        for zone in self._drawn:
            outline_m = np.array(zone.outline_m)
            if zone.height_m is None:
                site = replace(site, keep_out_m=(*site.keep_out_m, outline_m))
            else:
                fixture = Fixture(outline_m, zone.height_m, zone.name)
                site = replace(site, fixtures=(*(site.fixtures or ()), fixture))
        return site

    def _store(self, drawn: list[Zone]) -> None:
        self._history.set_zones(self._robot, drawn)
        self._drawn = drawn
