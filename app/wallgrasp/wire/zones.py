"""Fixtures and keep-out zones, as an operator draws them."""

from typing import Literal, Self

from pydantic import model_validator

from wallgrasp.wire.base import Input
from wallgrasp.wire.options import Height, Name, Polygon


class ZoneSpec(Input):
    kind: Literal["fixture", "keep_out"]
    """Once there is a fixture, only fixtures count as walls. Nothing enters a keep-out zone."""
    outline_m: Polygon
    height_m: Height | None = None
    """A fixture's. A keep-out zone has no top."""
    name: Name | None = None

    @model_validator(mode="after")
    def _has_a_height_if_it_is_a_fixture(self) -> Self:
        if (self.height_m is None) == (self.kind == "fixture"):
            raise ValueError("a fixture needs height_m, and a keep-out zone takes none")
        return self


class Zone(ZoneSpec):
    id: str | None
    """Null for one from the settings, which only they can change."""
