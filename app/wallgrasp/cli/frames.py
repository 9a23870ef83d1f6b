"""wallgrasp predict and wallgrasp frame: working on files, with no server."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from wallgrasp.cli.flags import Config, Weights


def predict(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="FRAME",
            help="A folder with depth.*, camera.json and perhaps color.*; a depth file; or a "
            "snapshot.",
        ),
    ],
    color: Annotated[Path | None, typer.Option(help="A PNG or JPEG of the same view.")] = None,
    camera: Annotated[
        Path | None, typer.Option(help="Default: camera.json beside the depth file.")
    ] = None,
    camera_info: Annotated[
        Path | None,
        typer.Option(
            help="A ROS camera_info, in place of the camera's intrinsics. "
            "Default: camera_info.yaml beside the depth file, if there is one."
        ),
    ] = None,
    options: Annotated[
        str, typer.Option(help="As for POST /predict: JSON, or a file of it.", show_default=False)
    ] = "{}",
    goal_depth: Annotated[
        Path | None, typer.Option(help="For a poke: depth with the object where it is wanted.")
    ] = None,
    heatmaps: Annotated[Path, typer.Option(help="The PNG to save.")] = Path("heatmaps.png"),
    weights: Weights = None,
    config: Config = None,
) -> None:
    """Print the Prediction for a frame's files or a snapshot, and save its heatmaps."""
    from wallgrasp.cell.looking import Look, Situation
    from wallgrasp.cell.snapshots import Snapshot
    from wallgrasp.geometry.site import Site
    from wallgrasp.perception.drawing import draw_heatmaps
    from wallgrasp.perception.files import encode_png, load_frame, read_goal
    from wallgrasp.policy.planner import Planner
    from wallgrasp.settings import load_settings
    from wallgrasp.wire.errors import InputError
    from wallgrasp.wire.options import Options

    settings = load_settings(config, weights=weights)
    inline = options.lstrip().startswith("{")
    asked = Options.read(options.encode() if inline else Path(options).read_bytes(), "options")
    if snapshot := Snapshot.at(source):
        if color or camera or camera_info:
            raise InputError("a snapshot brings its own colour and camera; leave those flags out")
        situation = snapshot.situation
    else:
        loaded = load_frame(source, camera, color, camera_info)
        situation = Situation(loaded, Options(), Site(settings.tool, settings.pace))

    if goal_depth:
        situation = replace(situation, goal=read_goal({"goal_depth": goal_depth.read_bytes()}))

    # Thousands of numbers would bury the answer, and the picture shows them.
    changes = {"q_maps": False} | {name: getattr(asked, name) for name in asked.model_fields_set}
    look = Look(
        Planner.load(settings.weights, settings.poke_weights),
        situation.asking("options", **changes),
    )
    decision, prediction = look.decision, look.prediction
    sheet = draw_heatmaps(decision.scene.map.height_m, decision.q_maps, prediction)
    heatmaps.write_bytes(encode_png(sheet))
    typer.echo(prediction.model_dump_json())
    typer.echo(f"{prediction.status}: {prediction.reason}\nSaved {heatmaps}", err=True)
    if snapshot:
        typer.echo(snapshot.compared_with(prediction), err=True)


def frame(
    folder: Annotated[Path, typer.Argument(help="Where to write the files.")] = Path("frame"),
    suite: Annotated[str, typer.Option(help="The suite of scenes.")] = "low",
    seed: Annotated[int, typer.Option(min=0, max=2**31 - 1, help="Which of its scenes.")] = 0,
) -> None:
    """Write depth.png, color.png and camera.json of a simulated scene."""
    from wallgrasp.perception.files import save_frame
    from wallgrasp.sim.cell import SimCell, simulated_site

    sim = SimCell(simulated_site(), None)
    sim.lay_scene(suite, seed)
    for path in save_frame(sim.camera.capture(), folder):
        typer.echo(path)
