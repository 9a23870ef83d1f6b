"""wallgrasp doctor."""

from functools import partial
from typing import Annotated

import typer

from wallgrasp.cli.flags import Config, DataDir

COLORS = {"ok": "green", "failed": "red", "skipped": "yellow"}


def doctor(
    config: Config = None,
    data_dir: DataDir = None,
    robot: Annotated[
        str | None, typer.Option(metavar="ur|emulated", help="Default: as in the settings.")
    ] = None,
) -> None:
    """Check the camera, arm, gripper and calibration, and say how to mend each. Moves nothing."""
    from wallgrasp.settings import load_settings
    from wallgrasp.wire.errors import InputError

    settings = load_settings(config, data_dir=data_dir, robot=robot)
    if settings.robot not in ("ur", "emulated"):
        raise InputError(
            f'robot is "{settings.robot}", which has no links to check. Set robot = "ur" in '
            "cell.toml, or try --robot emulated"
        )

    from wallgrasp.cell.commissioning.checkup import examine
    from wallgrasp.cli.hardware import first_calibration, open_hardware
    from wallgrasp.cli.storage import sole_use

    healthy = True
    # A running server holds the camera, and would make it look broken.
    with sole_use(settings.data_dir), open_hardware(settings) as hardware:
        for finding in examine(hardware, partial(first_calibration, settings, hardware)):
            state = typer.style(f"{finding.state:<8}", fg=COLORS[finding.state], bold=True)
            typer.echo(f"{state}{finding.link:<15}{finding.detail}")
            healthy &= finding.state == "ok"
    raise typer.Exit(0 if healthy else 1)
