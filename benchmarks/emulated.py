"""Whole episodes of `wallgrasp serve --robot emulated`, approved by this script.

python benchmarks/emulated.py [--suite low] [--first-seed 0] [--scenes 20]
"""

import argparse
import statistics
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from wallgrasp.cell.controller import Cell
from wallgrasp.cell.errors import UnsafeError
from wallgrasp.cli.wiring import open_guided_cell
from wallgrasp.emulator.rehearsal import Rehearsal
from wallgrasp.settings import Settings, SimSettings
from wallgrasp.wire.options import Options
from wallgrasp.wire.simulation import SimScene

MAX_ACTIONS = 15
MAX_FORCE_N = 50.0


@dataclass
class Episode:
    ending: str = "out of actions"
    actions: int = 0
    refusals: int = 0
    """Approvals that the second look refused. Each counts towards `MAX_ACTIONS`."""


def play(cell: Cell) -> Episode:
    episode = Episode()
    while episode.actions + episode.refusals < MAX_ACTIONS:
        proposal = cell.propose(Options())
        if proposal.look and not proposal.plan:
            episode.ending = proposal.look.prediction.status
            break
        try:
            run = cell.approve(proposal.id, "benchmark")
        except UnsafeError as refusal:
            print(f"  {refusal}")
            episode.refusals += 1
            continue
        episode.actions += 1
        while not (run := cell.run(run.id)).ended_at:
            time.sleep(0.1)
        if run.state != "pushed":
            episode.ending = run.detail or run.state
            break
    return episode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--suite", default="low")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--scenes", type=int, default=20)
    asked = parser.parse_args()

    successes, episodes, forces_n = 0, [], []
    with TemporaryDirectory() as folder:
        sim = SimSettings(speed="unpaced")
        settings = Settings(robot="emulated", data_dir=Path(folder), sim=sim)
        with open_guided_cell(settings) as (cell, _):
            assert isinstance(cell.rig.sim, Rehearsal)
            for seed in range(asked.first_seed, asked.first_seed + asked.scenes):
                cell.reset()
                with cell.restaging() as stagehand:
                    stagehand.lay(SimScene(suite=asked.suite, seed=seed))
                episode, truth = play(cell), cell.rig.sim.emulator.truth()
                gentle = truth.peak_force_n < MAX_FORCE_N and not truth.collided
                successes += episode.ending == "grasped" and gentle
                episodes.append(episode)
                forces_n.append(truth.peak_force_n)
                collision = ", collided" if truth.collided else ""
                print(f"seed {seed}: {episode}, peak {truth.peak_force_n:.1f} N{collision}")
            print(
                f"{successes} of {asked.scenes} grasped under {MAX_FORCE_N:g} N with no collision; "
                f"peak force {statistics.median(forces_n):.1f} N median, {max(forces_n):.1f} N "
                f"most; {sum(e.actions for e in episodes)} actions and "
                f"{sum(e.refusals for e in episodes)} refused approvals; "
                f"model {cell.describe().model}"
            )


if __name__ == "__main__":
    main()
