"""Flags that several commands take."""

from pathlib import Path
from typing import Annotated

import typer

Config = Annotated[
    Path | None, typer.Option(help="The settings file. Default: ./cell.toml, if there is one.")
]
DataDir = Annotated[
    Path | None,
    typer.Option(help="Where the history and tokens are kept. Default: your user data folder."),
]
Weights = Annotated[
    Path | None, typer.Option(help="A safetensors file to use in place of the shipped weights.")
]
Workers = Annotated[
    int | None, typer.Option(min=1, help="Simulator processes.", show_default="one a core")
]
