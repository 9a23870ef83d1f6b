"""wallgrasp token, tokens and revoke. Each takes effect at once in a running server."""

from typing import Annotated

import typer

from wallgrasp.cli.flags import Config, DataDir
from wallgrasp.cli.serving import address_of


def token(
    name: Annotated[str, typer.Argument(help="Whose it is; runs record it.")] = "operator",
    role: Annotated[
        str | None,
        typer.Option(
            metavar="operator|viewer",
            help="A viewer may look, predict and stop.",
            show_default="as the name had; for a new name, viewer",
        ),
    ] = None,
    data_dir: DataDir = None,
    config: Config = None,
    port: Annotated[int | None, typer.Option(help="The server's, for the sign-in link.")] = None,
) -> None:
    """Print a new token for a name. The one that the name had stops working."""
    from wallgrasp.cli.storage import open_access
    from wallgrasp.settings import load_settings

    settings = load_settings(config, data_dir=data_dir, port=port)
    with open_access(settings.data_dir) as access:
        issued = access.issue_token(name, role)
        holder = access.token_holder(issued)
    assert holder
    # Only the token goes to standard output, so that TOKEN=$(wallgrasp token) works.
    typer.echo(issued)
    typer.echo(f"For {holder.name}, as {holder.role}, in {settings.data_dir}", err=True)
    typer.echo(f"Sign in: {address_of(settings.host, settings.port)}/#token={issued}", err=True)


def tokens(data_dir: DataDir = None, config: Config = None) -> None:
    """List who has a token, and in which role."""
    from wallgrasp.cli.storage import open_access
    from wallgrasp.settings import load_settings

    with open_access(load_settings(config, data_dir=data_dir).data_dir) as access:
        for holder in access.holders():
            typer.echo(f"{holder.role:<10}{holder.name}")


def revoke(name: str, data_dir: DataDir = None, config: Config = None) -> None:
    """End a name's token, and every sign-in made with it."""
    from wallgrasp.cli.storage import open_access
    from wallgrasp.settings import load_settings

    with open_access(load_settings(config, data_dir=data_dir).data_dir) as access:
        access.revoke(name)
    typer.echo(f"Revoked the token of {name}.")
