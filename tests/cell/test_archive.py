"""Snapshots, retention, and a full disk."""

import shutil
from io import BytesIO
from types import SimpleNamespace
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pytest

from tests.scripted import ScriptedCamera, bare_table
from wallgrasp.cell.archive import MIB, RECENT_PROPOSALS, Archive
from wallgrasp.cell.errors import NotFoundError, StorageError
from wallgrasp.cell.looking import Look, Situation
from wallgrasp.cell.proposals import Plan
from wallgrasp.cell.snapshots import MAX_UNPACKED_BYTES, Snapshot
from wallgrasp.emulator.cell import emulated_arm
from wallgrasp.geometry.motion import Motion
from wallgrasp.geometry.sag import Action
from wallgrasp.policy.attempts import Attempt
from wallgrasp.policy.planner import Planner
from wallgrasp.sim.cell import SimCell, simulated_site
from wallgrasp.wire.errors import InputError
from wallgrasp.wire.options import Options
from wallgrasp.wire.proposals import Kind
from wallgrasp.wire.zones import ZoneSpec

KEEP_OUT = ZoneSpec(kind="keep_out", outline_m=[(0.6, 0.6), (0.7, 0.6), (0.7, 0.7)])


def test_a_snapshot_replays_the_arm_the_zones_and_what_was_tried(bench):
    site, planner = simulated_site(), Planner.load()
    sim = SimCell(site, None)
    sim.lay_scene("low", 1_000_012)
    frame, options = sim.camera.capture(), Options(angles_deg=[10, 50])
    first = Look(planner, Situation(frame, options, site))
    with bench.cell.rezoning() as zones:
        zones.add(KEEP_OUT)
    missed = Attempt(Action(0, 0, 0), first.decision.scene.target.outline_m, expected_grasp=True)
    attempts = first.decision.attempt(), missed
    situation = Situation(frame, options, zones.applied_to(site), emulated_arm(site), attempts)
    made = Look(planner, situation).prediction

    read = Snapshot.unzipped(Snapshot(situation, made, bench.time.clock.now()).zipped())
    again = Look(planner, read.situation).prediction
    assert read.prediction == made
    assert again.model_copy(update={"timings_ms": made.timings_ms}) == made
    assert made.action.tcp_pose
    assert made.action.grasp_chance < 0.5 < first.prediction.action.grasp_chance
    assert np.array_equal(read.situation.site.keep_out_m, [KEEP_OUT.outline_m])


def zip_of(**files):
    packed = BytesIO()
    with ZipFile(packed, "w", ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_file_that_is_no_snapshot_is_refused_with_the_cause(bench):
    whole = bench.archive.snapshot(bench.propose())
    for packed, cause in (
        (whole[:-40], "cut short"),
        (zip_of(notes="x"), "no snapshot.json"),
        (zip_of(bomb=bytes(MAX_UNPACKED_BYTES + 1)), "over 64 MiB"),
    ):
        with pytest.raises(InputError, match=cause):
            Snapshot.unzipped(packed)


def test_a_snapshot_outlives_its_proposal_only_if_it_was_approved(bench):
    ran, passed_over = bench.ended(bench.approve().id).proposal_id, bench.propose()
    for _ in range(RECENT_PROPOSALS):
        bench.propose()
    kept = Snapshot.unzipped(Archive(bench.folder / "pictures", 10).snapshot(ran))
    assert np.array_equal(kept.situation.frame.depth, bare_table().depth)
    for unknown in (passed_over, "../history"):
        with pytest.raises(NotFoundError):
            bench.archive.snapshot(unknown)


def test_retention_drops_the_oldest_pictures_and_no_run(bench):
    old = bench.ended(bench.approve().id)
    bench.cell.picture_after(old.id)
    folder = bench.folder / "pictures"
    archive = Archive(folder, retention_mib=20_000 / MIB)
    for index in range(60):
        archive.photograph(f"later{index}", ScriptedCamera())
    assert 19_000 < sum(path.stat().st_size for path in folder.iterdir()) <= 20_000
    assert archive.after("later59")
    with pytest.raises(NotFoundError, match="dropped as old"):
        bench.cell.picture_after(old.id)
    assert bench.cell.run(old.id) == old


def test_with_the_disk_full_nothing_moves_and_stop_works(bench, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=MIB))
    with pytest.raises(StorageError, match="is full"):
        bench.approve()
    bench.cell.stop("Stopped.")
    assert (bench.robot.on_prepare.calls, bench.cell.describe().mode) == (0, "latched")


def test_the_pictures_may_be_deleted_under_a_running_server(bench):
    shutil.rmtree(bench.folder / "pictures")
    park = bench.cell.propose_plan(Kind.PARK, lambda: Plan(Motion(()), "Stay."))
    assert bench.ended(bench.approve(park.id).id).state == "done"
    assert bench.cell.picture_after(bench.ended(bench.approve().id).id)
