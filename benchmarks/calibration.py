"""The guided calibration's true error in the emulated cell, and the bump check's hits and alarms.

python benchmarks/calibration.py [--cameras 40] [--tremor-mm 0.2] [--looks 25]
"""

import argparse
import math
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from wallgrasp.cell.commissioning.guide import Guide
from wallgrasp.cell.errors import ConflictError
from wallgrasp.cli.wiring import open_guided_cell
from wallgrasp.emulator.cell import WORKSPACE_TO_BASE
from wallgrasp.emulator.rehearsal import Rehearsal
from wallgrasp.geometry.poses import heading, turn_between
from wallgrasp.perception import rays
from wallgrasp.perception.calibration.steadiness import disturbance, note_landmarks
from wallgrasp.perception.calibration.touches import WORKSPACE_CORNERS_M
from wallgrasp.perception.frame import Frame
from wallgrasp.settings import Settings
from wallgrasp.sim.cell import SimCell, simulated_site
from wallgrasp.sim.fittings import Fittings
from wallgrasp.wire.calibration import Calibration, Payload, Spot
from wallgrasp.wire.commissioning import Handiwork


def calibrate(guide: Guide) -> Calibration:
    guide.begin(keep_arm=False)
    guide.set_payload(Payload(mass_kg=1, centre_m=(0, 0, 0.06)))
    guide.lend_a_hand(Handiwork(do="lay_board"))
    for spot in Spot:
        guide.lend_a_hand(Handiwork(do=spot))
        guide.record(spot)
    guide.photograph()
    guide.confirm_apron(0.3)
    guide.save()
    return guide.progress().saved


def errors(found: Calibration, true_camera_to_workspace: np.ndarray) -> list[float]:
    """All in the base's frame, since a taught workspace is wherever the hand put it."""
    to_base, lens = np.array(found.workspace_to_base), found.camera.intrinsics
    camera = np.array(found.camera.camera_to_workspace)
    believed, true = to_base @ camera, WORKSPACE_TO_BASE @ true_camera_to_workspace
    corners_m = rays.at_level(WORKSPACE_CORNERS_M)
    pixels = rays.project(corners_m, lens, true_camera_to_workspace)
    aimed_m = rays.at_level(rays.on_table(pixels, lens, camera))
    error = np.linalg.inv(WORKSPACE_TO_BASE) @ to_base
    return [
        1000 * math.dist(believed[:3, 3], true[:3, 3]),
        math.degrees(np.linalg.norm(turn_between(believed, true))),
        1000 * np.linalg.norm(aimed_m @ error[:3, :3].T + error[:3, 3] - corners_m, axis=1).max(),
    ]


def measure_calibration(cameras: int, tremor_m: float) -> None:
    rows = []
    with (
        TemporaryDirectory() as folder,
        open_guided_cell(Settings(robot="emulated", data_dir=Path(folder))) as (cell, guide),
    ):
        hands = cell.rig.sim
        assert isinstance(hands, Rehearsal)
        hands.tremor_m = tremor_m
        for _ in range(cameras):
            try:
                rows.append(errors(calibrate(guide), hands.emulator.truth().camera_to_workspace))
            except ConflictError as refusal:
                print(f"  {refusal}")
                guide.discard()
    print(f"{len(rows)} of {cameras} accepted")
    print(f"{sum(mm < 2 and deg < 0.3 for mm, deg, _ in rows)} within 2 mm and 0.3°")
    names = "camera's position, mm", "camera's direction, °", "worst workspace corner, mm"
    for name, values in zip(names, np.transpose(rows), strict=True):
        print(f"{name}: median {np.median(values):.2f}, worst {values.max():.2f}")


def measure_bump_check(cameras: int, looks: int) -> None:
    sim, rng, refused, spans_ms = (
        SimCell(simulated_site(), None),
        np.random.default_rng(0),
        Counter(),
        [],
    )
    for camera in range(cameras):
        fittings = Fittings.drawn(rng).without_board()
        sim.fit(fittings)
        sim.lay_scene("low", camera)
        frames = [sim.camera.capture() for _ in range(3)]
        landmarks, believed = note_landmarks(frames), frames[0].camera
        bumps = {
            "10 mm slide": fittings.bumped(0.01 * heading(rng.uniform(0, math.tau))),
            "2° pan": fittings.bumped(np.zeros(3), math.radians(rng.choice([-2, 2]))),
        }
        for look, (name, mounted) in enumerate([*[("still", fittings)] * looks, *bumps.items()]):
            sim.fit(mounted)
            sim.lay_scene(("low", "tall", "varied")[look % 3], 1000 * camera + look)
            frame = sim.camera.capture()
            began_s = time.perf_counter()
            reason = disturbance(Frame(frame.depth, believed, frame.color), landmarks)
            spans_ms.append(1000 * (time.perf_counter() - began_s))
            refused[name, reason.split(":")[0] if reason else "passed"] += 1
    for (name, answer), count in sorted(refused.items()):
        print(f"{name}: {count} × {answer}")
    print(f"the check takes {np.median(spans_ms):.1f} ms, median")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cameras", type=int, default=40)
    parser.add_argument("--tremor-mm", type=float, default=0.2)
    parser.add_argument("--looks", type=int, default=25, help="for each still camera; 0 skips them")
    asked = parser.parse_args()
    measure_calibration(asked.cameras, asked.tremor_mm / 1000)
    if asked.looks:
        measure_bump_check(asked.cameras, asked.looks)


if __name__ == "__main__":
    main()
