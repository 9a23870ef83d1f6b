"""`wallgrasp train` and `wallgrasp evaluate`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from wallgrasp.learning.methods import Method, Network

if TYPE_CHECKING:
    from wallgrasp.learning.curves import Point

Workers = Annotated[
    int | None, Option(min=1, help="Simulator processes.", show_default="one a core")
]
SCENES_A_JOB = 10


def train(
    out: Annotated[
        Path, Option(help="The run's folder. A run already there is resumed.", file_okay=False)
    ] = Path("runs/kidqn"),
    minutes: Annotated[
        float, Option(min=0.01, max=1e6, help="How long to train, earlier sittings included.")
    ] = 60,
    suite: Annotated[
        list[str] | None, Option(help="May be repeated.", show_default="a mix of all")
    ] = None,
    network: Annotated[Network, Option()] = Network.GUIDED,
    method: Annotated[Method, Option()] = Method.KI_DQN,
    start_from: Annotated[
        Path | None, Option(help="Weights for a new run to go on from.", show_default="new ones")
    ] = None,
    batch_size: Annotated[
        int | None, Option(min=2, help="States in an update.", show_default="32; 2 for paper")
    ] = None,
    capacity: Annotated[
        int, Option(min=1000, help="States kept for replay, at 59 kB each.")
    ] = 60_000,
    seed: Annotated[int, Option(min=0, max=1_000_000)] = 0,
    bfloat16: Annotated[
        bool, Option(help="Learn in 16 bits: faster where the processor has them.")
    ] = False,
    workers: Workers = None,
) -> None:
    """Train the KI-DQN in the simulator. Ctrl-C saves; the same command resumes."""
    import signal
    from threading import Event

    import torch
    from filelock import FileLock, Timeout
    from joblib import cpu_count
    from rich.progress import Progress

    from wallgrasp.learning.recipe import MIX, Recipe
    from wallgrasp.learning.training import Training
    from wallgrasp.wire.errors import InputError

    suites = dict.fromkeys(suite, 1.0) if suite else MIX
    recipe = Recipe(
        minutes,
        batch_size or (2 if network is Network.PAPER else 32),
        capacity,
        seed,
        bfloat16,
        suites,
        network,
        method,
        start_from,
    )
    try:
        lock = FileLock(out / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another wallgrasp train is using {out}") from None
    with lock, Progress() as progress:
        torch.set_num_threads(max(1, cpu_count() // 4))  # The simulators need the cores more.
        training, stop = Training(recipe, out), Event()
        signal.signal(signal.SIGINT, lambda *_: stop.set())
        bar, shown = progress.add_task("starting", total=minutes), -1

        def show(now: Point) -> None:
            nonlocal shown
            line = (
                f"{now.actions_tried:,} actions, {now.updates:,} updates, "
                f"error of Q {now.q_error:.3f}, "
                f"strict success {now.strict:.0%}"
            )
            progress.update(bar, completed=now.minutes, description=line)
            if not progress.console.is_terminal and int(now.minutes) > shown:
                shown = int(now.minutes)
                print(f"minute {shown}: {line}", flush=True)

        training.run(workers or cpu_count(), stop, show)
    print(
        "Stopped; the same command resumes." if stop.is_set() else f"Curves: {out / 'curves.png'}"
    )
    print(f"Weights: {training.weights}")


def evaluate(
    weights: Annotated[
        Path | None, Option(help="A weight file.", show_default="the shipped one")
    ] = None,
    suite: Annotated[list[str] | None, Option(help="May be repeated.", show_default="low")] = None,
    scenes: Annotated[int, Option(min=1, max=100_000, help="Scenes of each suite.")] = 100,
    baselines: Annotated[bool, Option(help="Also play the scripted and the random policy.")] = True,
    search: Annotated[
        bool, Option(help="Also search the physics for the fewest actions. It is slow.")
    ] = False,
    color: Annotated[bool, Option(help="Show the network colour as well as depth.")] = True,
    guard: Annotated[
        bool, Option(help="Without it, a compact or paper network plays its highest Q anywhere.")
    ] = True,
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
    """Measure success, actions a grasp and collisions on unseen scenes, with 95% intervals."""
    from joblib import Parallel, cpu_count, delayed
    from rich.console import Console
    from rich.progress import track

    from wallgrasp.learning.evaluation import Conditions, play_all
    from wallgrasp.learning.report import Result, as_json, as_table
    from wallgrasp.policy.weights import SHIPPED, load_weights, weights_name
    from wallgrasp.sim.suites import EVALUATION_SEEDS, VALIDATION_SEEDS, lay_out

    weights, suites = weights or SHIPPED, suite or ["low"]
    # Bad input is refused here, before any worker starts.
    load_weights(weights)
    for name in suites:
        lay_out(name, 0)

    policies: dict[str, str | Path] = {weights_name(weights): weights}
    asked = {"scripted": baselines, "random": baselines, "search": search}
    policies |= {name: name for name, wanted in asked.items() if wanted}
    seeds = (VALIDATION_SEEDS if validation else EVALUATION_SEEDS)[:scenes]
    shares = [seeds[start : start + SCENES_A_JOB] for start in range(0, scenes, SCENES_A_JOB)]
    conditions = Conditions(color, guard, excuse)
    results, status = [], Console(stderr=True)
    with Parallel(workers or cpu_count(), return_as="generator") as pool:
        for name in suites:
            for label, policy in policies.items():
                done = pool(delayed(play_all)(policy, name, share, conditions) for share in shares)
                shown = track(done, f"{name}, {label}", len(shares), console=status, transient=True)
                results.append(Result(name, label, [trial for trials in shown for trial in trials]))
    Console().print(as_table(results))
    if json:
        json.write_text(as_json(results))
