"""The OpenAPI document, and the files of the page that shows it without a network."""

from importlib.resources import files
from typing import Any

from fastapi import FastAPI

from wallgrasp.web.examples import EXAMPLES
from wallgrasp.web.problems import MEDIA_TYPE
from wallgrasp.wire.options import Options
from wallgrasp.wire.problem import Problem

SWAGGER_UI = str(files("fastapi_offline") / "static")

DESCRIPTION = """\
Picks up flat things by shovelling them against a wall. Positions are metres in the workspace: a
0.40 m square with its origin at a corner and z = 0 on the table.

Press **Authorize** and give a token from `wallgrasp token`. A viewer's may read, predict and stop.
**Approving a proposal here moves the arm.** Every error is an RFC 9457 problem document.
"""
TAGS = {
    "predict": "What would be done with a frame. Never moves the robot.",
    "proposals": "The only way to a motion: ask for a proposal, then approve it.",
    "cell": "Watching, stopping and resetting.",
    "runs": "The history.",
    "zones": "Fixtures and keep-out zones.",
    "simulation": "Only in a simulated or emulated cell.",
    "calibration": "Only with an arm, real or emulated.",
    "entrance": "These need no token.",
}
PROBLEM = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
ERRORS: dict[int | str, dict[str, Any]] = {
    "4XX": {"description": "Refused. `detail` names the cause and the mend.", "content": PROBLEM},
    "5XX": {"description": "A device or the disk failed.", "content": PROBLEM},
}


def complete(app: FastAPI) -> None:
    """Add what FastAPI cannot infer, when the document is first asked for."""
    inferred = app.openapi

    def document() -> dict[str, Any]:
        if app.openapi_schema is None:
            schemas = inferred()["components"]["schemas"]
            for model in (Problem, Options):
                schema = model.model_json_schema(ref_template="#/components/schemas/{model}")
                schemas |= schema.pop("$defs", {}) | {model.__name__: schema}
            for name, example in EXAMPLES.items():
                schemas[name]["examples"] = [example]
        return inferred()

    app.openapi = document  # type: ignore[method-assign]
