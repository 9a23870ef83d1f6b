"""Gathers random pokes in the simulator. All that is stored comes from the camera and the arm."""

import math
from pathlib import Path

import cv2
import numpy as np
import safetensors.numpy
from numpy.random import Generator

from wallgrasp.geometry.arrays import Outline
from wallgrasp.geometry.outlines import centroid_m, evened
from wallgrasp.geometry.poke import MAX_PUSH_M, Poke, poking
from wallgrasp.geometry.poses import heading
from wallgrasp.geometry.site import Pace, Site
from wallgrasp.perception.heightmap import survey
from wallgrasp.policy.planner import Planner
from wallgrasp.policy.poke.candidates import Pokes
from wallgrasp.sim.cell import APRON_M
from wallgrasp.sim.episode import Episode
from wallgrasp.sim.suites import lay_out
from wallgrasp.sim.things import CENTRE_M
from wallgrasp.wire.drafts import replace_file

SITE = Site(pace=Pace(travel_m_s=0.5, shovel_m_s=0.07), apron_m=APRON_M)
CAMERA_SIZE = (256, 192)
CORNERS = 48
POKES_A_SCENE = 25
POKES_A_FILE = 500
"""Each file has this many scene seeds to itself, too."""
RUN_UP_M, TRAVEL_Z_M = 0.015, 0.085
LEAST_PUSH_M = 0.002
STRAY_M = 0.11
"""An object further than this from the workspace's middle is poked only inwards."""


def collect(first_seed: int, out: Path) -> Path:
    """Save `before` and `after`, the outlines seen, and `pokes`: touch x and y, angle, push."""
    cv2.setNumThreads(1)
    planner, rng = Planner.load(), np.random.default_rng(first_seed)
    rows: list[tuple[Outline, tuple[float, ...], Outline]] = []
    for seed in range(first_seed, first_seed + POKES_A_FILE):
        episode = Episode(lay_out("bare", seed), SITE, CAMERA_SIZE)
        before_m = _seen(episode, planner)
        for _ in range(min(POKES_A_SCENE, POKES_A_FILE - len(rows))):
            if before_m is None:
                break
            poke = _random_poke(before_m, rng)
            outcome = episode.attempt(poke, poking(poke, SITE, TRAVEL_Z_M))
            after_m = _seen(episode, planner)
            if after_m is not None and not outcome.collided:
                rows.append((before_m, (*poke.touch_m, poke.angle_rad, poke.push_m), after_m))
            before_m = after_m
        if len(rows) == POKES_A_FILE:
            break
    columns = (np.array(column, np.float32) for column in zip(*rows, strict=True))
    named = dict(zip(("before", "pokes", "after"), columns, strict=True))
    replace_file(out, safetensors.numpy.save(named))
    return out


def _seen(episode: Episode, planner: Planner) -> Outline | None:
    outlines_m = planner.outlines_in(survey(episode.camera.capture(), SITE), SITE)
    return evened(outlines_m[0], CORNERS) if outlines_m else None


def _random_poke(outline_m: Outline, rng: Generator) -> Poke:
    inward_m = CENTRE_M - centroid_m(outline_m)
    angle_rad = rng.uniform(0, math.tau)
    if math.hypot(*inward_m) > STRAY_M and heading(angle_rad)[:2] @ inward_m < 0:
        angle_rad = (angle_rad + math.pi) % math.tau
    left = heading(angle_rad + math.pi / 2)[:2]
    right_m, left_m = (outline_m @ left).min(), (outline_m @ left).max()
    aside_m = right_m + rng.uniform(0.04, 0.96) * (left_m - right_m)
    push_m = rng.uniform(LEAST_PUSH_M, MAX_PUSH_M)
    return Pokes.along(outline_m, angle_rad, np.array([aside_m]), push_m, SITE.tool).one(
        0, RUN_UP_M
    )
