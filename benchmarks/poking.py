"""Compares the ways to poke, for models trained with and without the forward loss.

    python -m benchmarks.poking RUNS

RUNS holds the folders of `wallgrasp train --skill poke`, named POKES-λ, as in 10000-0.1.
"""

import argparse
from functools import partial
from pathlib import Path

from wallgrasp.cli.evaluating import played
from wallgrasp.learning.poke.evaluation import play_goals, summarise
from wallgrasp.policy.models import SHIPPED_POKE
from wallgrasp.sim.suites import EVALUATION_SEEDS

ROWS = (("Greedy, λ = 0", "greedy", "0"), ("Greedy, joint", "greedy", "0.1"))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=Path)
    parser.add_argument("--goals", type=int, default=100, help="near ones, and as many far")
    parser.add_argument("--workers", type=int)
    asked = parser.parse_args()
    players = {
        f"{name} | ": partial(play_goals, name.lower(), SHIPPED_POKE)
        for name in ("Blob", "Scripted")
    }
    for name, policy, weight in (*ROWS, ("Lookahead", "lookahead", "0.1")):
        for pokes in (10_000, 100_000):
            weights = asked.runs / f"{pokes}-{weight}" / "poke.safetensors"
            players[f"{name} | {pokes:,}"] = partial(play_goals, policy, weights)

    seeds = EVALUATION_SEEDS[: asked.goals]
    for name, play in players.items():
        results = played({name: play}, ("near", "far"), seeds, asked.workers)
        near, far = (summarise(jobs) for *_, jobs in results)
        cells = (
            f"{100 * each.reached.value:.0f} | {each.pokes:.1f} | "
            f"{1000 * each.distance_m:.0f} mm, {each.turn_deg:.0f}°"
            for each in (near, far)
        )
        print(f"| {name} | {' | '.join(cells)} | {near.collisions + far.collisions} |", flush=True)


if __name__ == "__main__":
    main()
