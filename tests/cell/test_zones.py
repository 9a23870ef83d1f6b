from contextlib import closing
from dataclasses import replace

import pytest

from tests.bench import Bench
from wallgrasp.cell.errors import NotParkedError, VoidProposalError
from wallgrasp.cell.zones import Zones
from wallgrasp.devices.faults import RobotError
from wallgrasp.geometry.site import Site
from wallgrasp.wire.zones import ZoneSpec

CORNERS_M = (0.0, 0.0), (0.1, 0.0), (0.1, 0.1)
RAIL = ZoneSpec(kind="fixture", outline_m=CORNERS_M, height_m=0.02, name="rail")


def draw(bench, spec=RAIL):
    with bench.cell.rezoning() as zones:
        return zones.add(spec)


def test_a_change_of_zones_voids_the_proposal_and_reaches_the_next(bench):
    before = bench.propose()
    zone = draw(bench)
    with pytest.raises(VoidProposalError, match="change of zones"):
        bench.approve(before)
    bench.propose()
    with bench.cell.rezoning() as zones:
        zones.delete(zone.id)
    bench.propose()
    unlisted, listed, deleted = (site.fixtures for site in bench.planner.sites)
    assert (unlisted, [fixture.name for fixture in listed], deleted) == (None, ["rail"], None)


def test_zones_outlast_a_restart_and_a_calibration_and_stay_with_their_robot(tmp_path):
    with closing(Bench(tmp_path)) as bench:
        zone = draw(bench, ZoneSpec(kind="keep_out", outline_m=CORNERS_M))
    with closing(Bench(tmp_path)) as bench:
        bench.cell.refit(replace(bench.cell.rig, site=Site()))
        assert (bench.cell.describe().zones, len(bench.cell.rig.site.keep_out_m)) == ([zone], 1)
        assert Zones(bench.history, "ur", Site()).all == []


def test_zones_wait_for_a_recovery_whose_path_they_could_not_change(bench):
    bench.robot.on_travel.raises(RobotError("Over-force."))
    bench.ended(bench.approve().id)
    with pytest.raises(NotParkedError):
        draw(bench)


@pytest.mark.parametrize(("kind", "height_m"), [("fixture", None), ("keep_out", 0.1)])
def test_only_a_fixture_has_a_height(kind, height_m):
    with pytest.raises(ValueError, match="height_m"):
        ZoneSpec(kind=kind, outline_m=CORNERS_M, height_m=height_m)
