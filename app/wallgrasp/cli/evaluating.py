"""wallgrasp evaluate."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Option

from wallgrasp.cli.flags import Workers
from wallgrasp.learning.methods import Skill

SCENES_A_JOB = 10


def evaluate(
    skill: Annotated[Skill, Option()] = Skill.GRASP,
    weights: Annotated[
        Path | None, Option(help="A weight file of the skill.", show_default="the shipped one")
    ] = None,
    suite: Annotated[
        list[str] | None,
        Option(help="May be repeated.", show_default="low; for poke, near and far"),
    ] = None,
    scenes: Annotated[int, Option(min=1, max=100_000, help="Scenes of each suite.")] = 100,
    baselines: Annotated[bool, Option(help="Also play the skill's baselines.")] = True,
    search: Annotated[
        bool, Option(help="Also search the physics for the fewest actions. It is slow.")
    ] = False,
    color: Annotated[bool, Option(help="Show the network colour as well as depth.")] = True,
    guard: Annotated[
        bool, Option(help="Without it, a compact or paper network plays its highest Q anywhere.")
    ] = True,
    pokes: Annotated[
        bool, Option(help="Poke an object that cannot be grasped as it lies.")
    ] = False,
    excuse: Annotated[
        bool, Option(help="Leave out refused scenes that the search cannot solve either.")
    ] = False,
    validation: Annotated[
        bool, Option(help="Use the seeds for tuning, not those for reporting.")
    ] = False,
    json: Annotated[
        Path | None, Option(help="Also write the summaries and every episode here.", dir_okay=False)
    ] = None,
    workers: Workers = None,
) -> None:
    """Measure success, actions and collisions on unseen scenes, with 95% intervals."""
    from rich.console import Console

    from wallgrasp.learning import evaluation, report
    from wallgrasp.learning.poke import evaluation as poking
    from wallgrasp.policy import models
    from wallgrasp.sim.goals import lay_goal
    from wallgrasp.sim.suites import EVALUATION_SEEDS, VALIDATION_SEEDS, lay_out
    from wallgrasp.wire.errors import InputError

    seeds = (VALIDATION_SEEDS if validation else EVALUATION_SEEDS)[:scenes]
    # Bad input is refused here, before any worker starts.
    if skill is Skill.POKE:
        if search or pokes or excuse or not (color and guard):
            raise InputError("--search, --pokes, --excuse, --no-color and --no-guard are for grasp")
        models.load_move_model(weights := weights or models.SHIPPED_POKE)
        for name in (suites := suite or ["near", "far"]):
            lay_goal(name, 0)
        names = ("lookahead", *(("greedy", "scripted", "blob") if baselines else ()))
        players = {name: partial(poking.play_goals, name, weights) for name in names}
        results = list(played(players, suites, seeds, workers))
        table, text = report.goals_table(results), report.as_json(results, poking.summarise)
    else:
        models.load_scorer(weights := weights or models.SHIPPED)
        for name in (suites := suite or ["low"]):
            lay_out(name, 0)
        asked = {"scripted": baselines, "random": baselines, "search": search}
        policies: dict[str, str | Path] = {models.weights_name(weights): weights}
        policies |= {name: name for name, wanted in asked.items() if wanted}
        conditions = evaluation.Conditions(color, guard, pokes, excuse)
        graspers = {
            label: partial(evaluation.play_all, policy, conditions=conditions)
            for label, policy in policies.items()
        }
        trials = list(played(graspers, suites, seeds, workers))
        table, text = report.as_table(trials), report.as_json(trials, evaluation.summarise)
    Console().print(table)
    if json:
        json.write_text(text)


def played[Trial](
    players: Mapping[str, Callable[[str, range], list[Trial]]],
    suites: Sequence[str],
    seeds: range,
    workers: int | None,
) -> Iterator[tuple[str, str, list[Trial]]]:
    """For each suite and player, their names and every scene's trial."""
    from joblib import Parallel, cpu_count, delayed
    from rich.console import Console
    from rich.progress import track

    shares = [seeds[start : start + SCENES_A_JOB] for start in range(0, len(seeds), SCENES_A_JOB)]
    status = Console(stderr=True)
    with Parallel(workers or cpu_count(), return_as="generator") as pool:
        for suite in suites:
            for label, play in players.items():
                done = pool(delayed(play)(suite, share) for share in shares)
                shown = track(
                    done, f"{suite}, {label}", len(shares), console=status, transient=True
                )
                yield suite, label, [trial for trials in shown for trial in trials]
