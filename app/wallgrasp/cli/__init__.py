"""The wallgrasp command. Each command imports what it needs, so that --help is quick."""

import sys

import typer

from wallgrasp.cli.doctor import doctor
from wallgrasp.cli.evaluating import evaluate
from wallgrasp.cli.frames import frame, predict
from wallgrasp.cli.serving import serve
from wallgrasp.cli.tokens import revoke, token, tokens
from wallgrasp.cli.training import train

app = typer.Typer(
    help="Pick up flat things too wide for the gripper by shovelling them against a wall.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (serve, doctor, token, tokens, revoke, predict, frame, train, evaluate):
    app.command()(command)


def main() -> None:
    """Run a command. What the user can mend is told in one line, without a traceback."""
    try:
        app()
    except Exception as error:
        from wallgrasp.cell.errors import StorageError
        from wallgrasp.devices.faults import DeviceError
        from wallgrasp.wire.errors import InputError

        if isinstance(error, ModuleNotFoundError):
            sys.exit(f"error: this needs the package {error.name}, which is not installed")
        if isinstance(error, OSError) and error.filename:
            sys.exit(f"error: {error.filename}: {error.strerror}")
        if isinstance(error, InputError | StorageError | DeviceError | OSError):
            sys.exit(f"error: {error}")
        raise
