"""ROS's camera_info as YAML: camera_calibration's file, or a message as either ROS echoes it."""

from typing import Annotated, Any

import yaml
from pydantic import AliasChoices, AliasPath, BaseModel, Field, FiniteFloat, ValidationError

from wallgrasp.wire.base import read_text, without_repeats
from wallgrasp.wire.camera import Intrinsics
from wallgrasp.wire.errors import InputError, describe_faults

MAX_YAML_BYTES = 64 * 1024
MODELS = ("plumb_bob", "rational_polynomial")

Pixels = Annotated[int, Field(ge=0, le=100_000)]


class _Loader(yaml.BaseLoader):
    """Leaves every value as text for pydantic, since YAML 1.1 takes `1e-05` for a word."""

    def compose_node(self, parent: yaml.Node | None, index: yaml.Node | int | None) -> yaml.Node:
        if self.check_event(yaml.AliasEvent):
            raise ValueError("it holds a YAML alias; write the numbers out")
        return super().compose_node(parent, index)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """ROS 1 writes K and D, and ROS 2 k and d."""
        return without_repeats(
            (self.construct_scalar(key).lower(), self.construct_object(value, deep))
            for key, value in node.value
        )


class _Region(BaseModel):
    x_offset: Pixels = 0
    y_offset: Pixels = 0
    width: Pixels = 0
    height: Pixels = 0


class _CameraInfo(BaseModel):
    """The keys that bear on the raw picture. The others belong to ROS, and are not checked."""

    width: Pixels = Field(validation_alias=AliasChoices("image_width", "width"))
    height: Pixels = Field(validation_alias=AliasChoices("image_height", "height"))
    matrix: list[FiniteFloat] = Field(
        min_length=9,
        max_length=9,
        validation_alias=AliasChoices(AliasPath("camera_matrix", "data"), "k"),
    )
    distortion: list[FiniteFloat] = Field(
        validation_alias=AliasChoices(AliasPath("distortion_coefficients", "data"), "d")
    )
    distortion_model: str = Field(
        "", validation_alias=AliasChoices("distortion_model", "camera_model")
    )
    binning_x: Pixels = 0
    binning_y: Pixels = 0
    roi: _Region = _Region()

    def to_intrinsics(self) -> Intrinsics:
        if self.distortion_model not in ("", *MODELS):
            raise ValueError(
                f"the distortion model {self.distortion_model[:40]!r} is not supported; "
                f"calibrate with {' or '.join(MODELS)}, or undistort the pictures"
            )
        fx, skew, cx, zero, fy, cy, *last_row = self.matrix
        if not any(self.matrix):
            raise ValueError("the camera matrix is all zeros, as for an uncalibrated camera")
        if (skew, zero, *last_row) != (0, 0, 0, 0, 1):
            raise ValueError("the camera matrix must be fx, 0, cx, 0, fy, cy, 0, 0, 1")
        # The matrix is the whole sensor's. ROS writes 0 for no binning and for no region.
        across, down, roi = self.binning_x or 1, self.binning_y or 1, self.roi
        return Intrinsics(
            fx=fx / across,
            fy=fy / down,
            cx=(cx - roi.x_offset) / across,
            cy=(cy - roi.y_offset) / down,
            width=(roi.width or self.width) // across,
            height=(roi.height or self.height) // down,
            distortion=tuple(self.distortion) if any(self.distortion) else None,
        )


def read_camera_info(document: bytes, name: str) -> Intrinsics:
    """An echo ends each message with `---`, and may hold several."""
    text = read_text(document, name, "YAML", MAX_YAML_BYTES)
    try:
        messages = [message for message in yaml.load_all(text, _Loader) if message]
        if not messages or not all(isinstance(message, dict) for message in messages):
            raise ValueError("it must be the YAML of a ROS camera_info, not a file's name")
        lenses = {_CameraInfo.model_validate(message).to_intrinsics() for message in messages}
    except yaml.YAMLError as error:
        raise InputError(f"{name} is not valid YAML: {' '.join(str(error).split())}") from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply to be a camera_info") from None
    except ValidationError as error:
        raise InputError(f"{name}: {describe_faults(error.errors())}") from None
    except ValueError as error:
        raise InputError(f"{name}: {error}") from None
    if len(lenses) > 1:
        raise InputError(f"{name} holds messages that differ; keep the one of this picture")
    return lenses.pop()
