"""wallgrasp serve."""

import shlex
import signal
import sys
from typing import Annotated

import typer

from wallgrasp.cli.flags import Config, DataDir, Weights


def serve(
    host: Annotated[str | None, typer.Option(help="Default: 127.0.0.1.")] = None,
    port: Annotated[int | None, typer.Option(help="Default: 8000. 0 picks a free one.")] = None,
    data_dir: DataDir = None,
    config: Config = None,
    robot: Annotated[
        str | None,
        typer.Option(
            metavar="sim|emulated|ur|none",
            help="sim, the default; emulated, the real drivers on an emulator; ur, the real arm; "
            "or none, to only predict.",
        ),
    ] = None,
    weights: Weights = None,
) -> None:
    """Start the API and the operator's page."""
    from wallgrasp.settings import load_settings

    settings = load_settings(
        config, host=host, port=port, data_dir=data_dir, robot=robot, weights=weights
    )

    from wallgrasp.cli.storage import open_access, sole_use
    from wallgrasp.cli.wiring import open_guided_cell
    from wallgrasp.web.access import OPERATOR
    from wallgrasp.web.app import create_app
    from wallgrasp.web.server import Server, listen

    # uvicorn raises the signal again as it ends, and by default that would close nothing.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    with (
        sole_use(settings.data_dir),
        open_access(settings.data_dir) as access,
        open_guided_cell(settings) as (cell, guide),
        listen(settings.host, settings.port) as listener,
    ):
        port = listener.getsockname()[1]
        address = address_of(settings.host, port)
        typer.echo(f"wallgrasp is serving at {address} (robot: {settings.robot})")
        typer.echo(f"Data is kept in {settings.data_dir}")
        if settings.token:
            access.adopt_token(settings.token.get_secret_value())
            typer.echo("Sign in with the token in WALLGRASP_TOKEN.")
        elif access.has_operator():
            flags = shlex.join(
                ["--data-dir", str(settings.data_dir.resolve()), "--port", str(port)]
            )
            typer.echo(f"If you have lost your sign-in, run: wallgrasp token {flags}")
        else:
            issued = access.issue_token(role=OPERATOR)
            typer.echo(f"Sign in (shown only once): {address}/#token={issued}")
        app = create_app(cell, access, (settings.host, *settings.allowed_hosts), guide)
        Server(app, cell).run([listener])


def address_of(host: str, port: int) -> str:
    if host in ("0.0.0.0", "::"):
        host = "localhost"
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
