"""A typed client of the HTTP API. It takes numpy arrays, and does not import torch."""

import time
from collections.abc import Mapping
from io import BytesIO
from typing import Any, Self
from urllib.parse import quote

import httpx2
import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, TypeAdapter, ValidationError
from pydantic_core import to_json

from wallgrasp.wire.camera import CameraSpec, UploadedCamera
from wallgrasp.wire.options import Options
from wallgrasp.wire.prediction import Prediction
from wallgrasp.wire.problem import Problem
from wallgrasp.wire.proposals import Offer, ProposedMotion, ProposedPrediction
from wallgrasp.wire.runs import UNDER_WAY, Run
from wallgrasp.wire.state import CellState

POLL_S = 0.02

_PREDICTION = TypeAdapter(Prediction)
_PROPOSAL = TypeAdapter(ProposedPrediction)
_ALTERNATIVE = TypeAdapter[ProposedPrediction | None](ProposedPrediction | None)
_MOTION = TypeAdapter(ProposedMotion)
_RUN = TypeAdapter(Run)
_RUNS = TypeAdapter(list[Run])
_STATE = TypeAdapter(CellState)


class WallgraspError(Exception):
    """A call that failed. `problem` is the server's document, or None if it sent none."""

    def __init__(self, message: str, problem: Problem | None = None) -> None:
        super().__init__(message)
        self.problem = problem


class Client:
    """One server. Threads may share it. No call is retried: a lost approval may have arrived."""

    def __init__(self, base_url: str, token: str, *, timeout_s: float = 60.0) -> None:
        # The HTTP library would quote the whole header in its error.
        if not (token and all("!" <= character <= "~" for character in token)):
            raise WallgraspError("The token must be printable ASCII, with no space or line end.")
        self._http = httpx2.Client(
            base_url=base_url,
            headers={"Authorization": f"Bearer {token}"},
            timeout=timeout_s,
            # A proxy named in the environment would be handed the token.
            trust_env=False,
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._http.close()

    def predict(
        self,
        depth: NDArray[Any] | None = None,
        camera: CameraSpec | UploadedCamera | Mapping[str, object] | None = None,
        color: NDArray[np.uint8] | None = None,
        *,
        camera_info: str | bytes | None = None,
        goal_depth: NDArray[Any] | None = None,
        options: Options | Mapping[str, object] | None = None,
    ) -> Prediction:
        """What to do in a frame or, without one, in what the cell's camera sees. Moves nothing.

        `color` is RGB, RGBA or grey. `camera_info` is the YAML itself, not a path.
        """
        parts = {
            "depth": None if depth is None else _npy(depth),
            "color": None if color is None else _npy(color),
            "camera": None if camera is None else _json(camera),
            "camera_info": camera_info.encode() if isinstance(camera_info, str) else camera_info,
            "goal_depth": None if goal_depth is None else _npy(goal_depth),
            "options": None if options is None else _json(options),
        }
        files = {name: (name, part) for name, part in parts.items() if part is not None}
        return self._call(_PREDICTION, "POST", "/predict", files=files)

    def propose(
        self,
        options: Options | Mapping[str, object] | None = None,
        *,
        goal_depth: NDArray[Any] | None = None,
    ) -> ProposedPrediction:
        """Look with the cell's camera and offer an action. Voids the proposal before it."""
        files = {} if options is None else {"options": ("options", _json(options))}
        if goal_depth is not None:
            files["goal_depth"] = "goal_depth", _npy(goal_depth)
        return self._call(_PROPOSAL, "POST", "/proposals", files=files)

    def propose_recovery(self) -> ProposedMotion:
        """Offer a slow way back to park, after a stop or a fault and a reset."""
        return self._call(_MOTION, "POST", "/proposals/recovery")

    def approve(self, proposal: Offer | str) -> Run:
        """Sets the arm moving, and returns at once."""
        return self._call(_RUN, "POST", f"/proposals/{_id(proposal)}/approve")

    def reject(self, proposal: Offer | str) -> ProposedPrediction | None:
        """The next best grasp or poke; None for any other kind of proposal."""
        return self._call(_ALTERNATIVE, "POST", f"/proposals/{_id(proposal)}/reject")

    def wait(self, run: Run | str, timeout_s: float = 300.0) -> Run:
        """The run once it has ended, well or badly. Running out of time does not stop the arm."""
        deadline_s = time.monotonic() + timeout_s
        while (now := self.run(run)).state in UNDER_WAY:
            if time.monotonic() >= deadline_s:
                raise WallgraspError(f"Run {now.id} is still {now.state} after {timeout_s:g} s.")
            time.sleep(POLL_S)
        return now

    def run(self, run: Run | str) -> Run:
        return self._call(_RUN, "GET", f"/runs/{_id(run)}")

    def runs(self, limit: int = 50, before: Run | str | None = None) -> list[Run]:
        """Newest first. `before` is the last run of the page before."""
        page = {} if before is None else {"before": _id(before)}
        return self._call(_RUNS, "GET", "/runs", params={"limit": limit, **page})

    def stop(self) -> CellState:
        """Halt the arm, and latch until `reset`. Not an emergency stop."""
        return self._call(_STATE, "POST", "/stop")

    def reset(self) -> CellState:
        return self._call(_STATE, "POST", "/reset")

    def state(self) -> CellState:
        return self._call(_STATE, "GET", "/state")

    def lay_scene(self, suite: str = "low", seed: int = 0) -> CellState:
        """In a simulated or emulated cell: lay a new scene and park the tool."""
        return self._call(_STATE, "POST", "/sim/scene", json={"suite": suite, "seed": int(seed)})

    def _call[T](self, answer: TypeAdapter[T], method: str, path: str, **content: Any) -> T:
        call = f"{method} {self._http.base_url.join(path)}"
        try:
            response = self._http.request(method, path, **content)
        except httpx2.HTTPError as error:
            raise WallgraspError(f"{call} got no answer: {error}") from error
        try:
            if response.is_success:
                return answer.validate_json(response.content)
            problem = Problem.model_validate_json(response.content)
        except ValidationError as error:
            raise WallgraspError(
                f"{call} got a {response.status_code} that this client cannot read; "
                "is that a wallgrasp server of the same version?"
            ) from error
        raise WallgraspError(f"{problem.status} {problem.title}: {problem.detail}", problem)


def _id(named: Offer | Run | str) -> str:
    return quote(named if isinstance(named, str) else named.id, safe="")


def _npy(array: NDArray[Any]) -> bytes:
    """Sent as it is, so that the server alone judges what a frame may be."""
    file = BytesIO()
    np.save(file, np.ma.filled(array, 0), allow_pickle=False)
    return file.getvalue()


def _json(document: BaseModel | Mapping[str, object]) -> bytes:
    """Only what the caller set, so that the defaults are the server's."""
    if isinstance(document, BaseModel):
        return document.model_dump_json(exclude_unset=True).encode()
    return to_json(dict(document), fallback=lambda array: array.tolist())
