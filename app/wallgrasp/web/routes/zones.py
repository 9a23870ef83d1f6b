"""Fixtures and keep-out zones."""

from fastapi import APIRouter

from wallgrasp.web.service import Served
from wallgrasp.wire.zones import Zone, ZoneSpec

router = APIRouter(prefix="/zones", tags=["zones"])


@router.get("")
async def list_zones(service: Served) -> list[Zone]:
    """Those from the settings, then those that were drawn."""
    return service.cell.zones.all


@router.post("", status_code=201)
def add_zone(zone: ZoneSpec, service: Served) -> Zone:
    """Add one for good. Voids any proposal."""
    with service.cell.rezoning() as zones:
        return zones.add(zone)


@router.delete("/{zone_id}", status_code=204)
def delete_zone(zone_id: str, service: Served) -> None:
    """Delete one that was drawn. Voids any proposal."""
    with service.cell.rezoning() as zones:
        zones.delete(zone_id)
