"""Strict success of the shipped weights on `low`, in physics that they were not trained in.

python benchmarks/robustness.py [--scenes 100] [--edge-scenes 10]
"""

import argparse
from dataclasses import replace
from functools import partial

from joblib import Parallel, delayed

from wallgrasp.geometry.tool import Tool
from wallgrasp.learning.evaluation import Conditions, Summary, play_all, summarise
from wallgrasp.policy.models import SHIPPED
from wallgrasp.sim.layout import Layout
from wallgrasp.sim.suites import EVALUATION_SEEDS

SCENES_A_JOB = 5
GAPS_MM = (0, 1, 2, 3)
TIPS_MM = (0.5, 1, 2, 3)


def with_objects(layout: Layout, **changes: float) -> Layout:
    return replace(layout, objects=tuple(replace(flat, **changes) for flat in layout.objects))


def with_contact(layout: Layout, **changes: float) -> Layout:
    return replace(layout, contact=replace(layout.contact, **changes))


CHANGES = {
    "None": Conditions(),
    "Object's friction 0.1": Conditions(altered=partial(with_objects, friction=0.1)),
    "Object's friction 0.9": Conditions(altered=partial(with_objects, friction=0.9)),
    "Wedge's friction 0.1": Conditions(altered=partial(with_contact, wedge_friction=0.1)),
    "Wedge's friction 0.6": Conditions(altered=partial(with_contact, wedge_friction=0.6)),
    "Wall's friction 1.0": Conditions(altered=partial(with_contact, wall_friction=1.0)),
    "Contact time 0.015 s": Conditions(altered=partial(with_contact, softness_s=0.015)),
    "Fingers 16 mm wide": Conditions(tool=Tool(finger_width_m=0.016)),
    "Fingers 30 mm wide": Conditions(tool=Tool(finger_width_m=0.03)),
    "Wedge 15 mm thick at its root": Conditions(tool=Tool(finger_thickness_m=0.015)),
}


def measure(pool: Parallel, conditions: Conditions, scenes: int) -> Summary:
    seeds = EVALUATION_SEEDS[:scenes]
    shares = (seeds[start : start + SCENES_A_JOB] for start in range(0, scenes, SCENES_A_JOB))
    done = pool(delayed(play_all)(SHIPPED, "low", share, conditions) for share in shares)
    return summarise([trial for trials in done for trial in trials])


def edge_of(gap_mm: float, tip_mm: float) -> Conditions:
    altered = partial(with_objects, edge_gap_m=gap_mm / 1000)
    return Conditions(tool=Tool(tip_thickness_m=tip_mm / 1000), altered=altered)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--scenes", type=int, default=100)
    parser.add_argument("--edge-scenes", type=int, default=10)
    asked = parser.parse_args()

    with Parallel(-1) as pool:
        print("| Change | Strict % | Actions a grasp |\n|---|---|---|")
        for name, conditions in CHANGES.items():
            summary = measure(pool, conditions, asked.scenes)
            actions = summary.actions_per_grasp.value if summary.actions_per_grasp else float("nan")
            print(f"| {name} | {100 * summary.strict.value:.0f} | {actions:.2f} |", flush=True)

        print(f"\n| Tip | {' | '.join(f'Gap {gap_mm:g} mm' for gap_mm in GAPS_MM)} |")
        print("|---" * (1 + len(GAPS_MM)) + "|")
        for tip_mm in TIPS_MM:
            row = (measure(pool, edge_of(gap_mm, tip_mm), asked.edge_scenes) for gap_mm in GAPS_MM)
            shares = " | ".join(f"{100 * summary.strict.value:.0f}" for summary in row)
            print(f"| {tip_mm:g} mm | {shares} |", flush=True)


if __name__ == "__main__":
    main()
