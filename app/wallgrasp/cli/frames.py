"""wallgrasp predict and wallgrasp frame: working on files, with no server."""

from pathlib import Path
from typing import Annotated

import typer

from wallgrasp.cli.flags import Config, Weights


def predict(
    source: Annotated[
        Path,
        typer.Argument(
            metavar="FRAME",
            help="A folder with depth.*, camera.json and perhaps color.*; or a depth file.",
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
    heatmaps: Annotated[Path, typer.Option(help="The PNG to save.")] = Path("heatmaps.png"),
    weights: Weights = None,
    config: Config = None,
) -> None:
    """Print the Prediction for a frame's files, and save its heatmaps."""
    from wallgrasp.geometry.site import Site
    from wallgrasp.perception.drawing import draw_heatmaps
    from wallgrasp.perception.files import encode_png, load_frame
    from wallgrasp.settings import load_settings
    from wallgrasp.wire.options import Options

    settings = load_settings(config, weights=weights)
    inline = options.lstrip().startswith("{")
    asked = Options.read(options.encode() if inline else Path(options).read_bytes(), "options")
    if "q_maps" not in asked.model_fields_set:
        # Thousands of numbers would bury the answer, and the picture shows them.
        asked = asked.model_copy(update={"q_maps": False})
    loaded = load_frame(source, camera, color, camera_info)

    from wallgrasp.policy.planner import Planner

    planner = Planner.load(settings.weights)
    decision = planner.decide(loaded, asked, Site(settings.tool, settings.pace))
    prediction = decision.prediction()
    sheet = draw_heatmaps(decision.scene.map.height_m, decision.q_maps, prediction)
    heatmaps.write_bytes(encode_png(sheet))
    typer.echo(prediction.model_dump_json())
    typer.echo(f"{prediction.status}: {prediction.reason}\nSaved {heatmaps}", err=True)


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
