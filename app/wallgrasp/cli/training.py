"""wallgrasp train."""

from pathlib import Path
from typing import Annotated

from typer import Option

from wallgrasp.cli.flags import Workers
from wallgrasp.learning.methods import Method, Network, Skill


def train(
    skill: Annotated[Skill, Option()] = Skill.GRASP,
    out: Annotated[
        Path | None,
        Option(
            help="The run's folder. A run already there is resumed.",
            file_okay=False,
            show_default="runs/kidqn, or runs/poke",
        ),
    ] = None,
    minutes: Annotated[
        float, Option(min=0.01, max=1e6, help="How long to learn, earlier sittings included.")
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
    pokes: Annotated[
        int, Option(min=1, max=10**7, help="For poke: how many to collect before learning.")
    ] = 100_000,
    forward_weight: Annotated[
        float, Option(min=0, max=100, help="For poke: λ, the weight of the forward loss.")
    ] = 0.1,
    workers: Workers = None,
) -> None:
    """Train a skill in the simulator. Ctrl-C saves; the same command resumes."""
    import signal
    from threading import Event

    import torch
    from filelock import FileLock, Timeout
    from joblib import cpu_count
    from rich.progress import Progress

    from wallgrasp.learning.poke.training import PokeTraining
    from wallgrasp.learning.recipe import MIX, Recipe
    from wallgrasp.learning.training import Training
    from wallgrasp.wire.errors import InputError

    for_grasp = suite, start_from, batch_size, bfloat16, network != "guided", method != "ki-dqn"
    if skill is Skill.POKE and any(for_grasp):
        raise InputError(
            "poke takes --out, --minutes, --pokes, --forward-weight, --seed, --workers"
        )
    out = out or Path("runs/poke" if skill is Skill.POKE else "runs/kidqn")
    suites = dict.fromkeys(suite, 1.0) if suite else MIX
    batch_size = batch_size or (2 if network is Network.PAPER else 32)
    recipe = Recipe(
        minutes, batch_size, capacity, seed, bfloat16, suites, network, method, start_from
    )
    try:
        lock = FileLock(out / "lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"another wallgrasp train is using {out}") from None
    with lock, Progress() as progress:
        torch.set_num_threads(max(1, cpu_count() // 4))  # The simulators need the cores more.
        training = (
            PokeTraining(out, pokes, minutes, forward_weight, seed)
            if skill is Skill.POKE
            else Training(recipe, out)
        )
        stop, bar, shown = Event(), progress.add_task("starting", total=1), -1
        signal.signal(signal.SIGINT, lambda *_: stop.set())

        def show(share: float, line: str) -> None:
            nonlocal shown
            progress.update(bar, completed=share, description=line)
            minute = int(progress.tasks[bar].elapsed or 0) // 60
            if not progress.console.is_terminal and minute > shown:
                shown = minute
                print(f"{share:.0%}: {line}", flush=True)

        training.run(workers or cpu_count(), stop, show)
    print("Stopped; the same command resumes." if stop.is_set() else f"The run is in {out}")
    print(f"Weights: {training.weights}")
