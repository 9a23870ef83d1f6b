"""One cell's settings: the command line over WALLGRASP_* variables over cell.toml over defaults."""

import math
import os
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import numpy as np
from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SecretStr,
    ValidationError,
    model_validator,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
    SettingsError,
)

from wallgrasp.drivers.ur.robotiq import Squeeze
from wallgrasp.geometry.kinematics import MODELS
from wallgrasp.geometry.site import Pace, Site
from wallgrasp.geometry.tool import Tool
from wallgrasp.wire.base import Input, refuse_booleans
from wallgrasp.wire.camera import CameraPose
from wallgrasp.wire.errors import InputError, describe_faults
from wallgrasp.wire.options import Declarations, Polygon
from wallgrasp.wire.simulation import SimScene

PREFIX = "WALLGRASP_"
CONFIG_VARIABLE = "WALLGRASP_CONFIG"
DEFAULT_CONFIG = Path("cell.toml")
LOOPBACK = ("127.0.0.1", "::1", "localhost")
MIN_EXPOSED_TOKEN_LENGTH = 16
TABLES = ("tool", "pace", "site", "arm", "gripper", "camera", "sim")
SLOW_PACE = {"travel_m_s": 0.1, "shovel_m_s": 0.03, "touch_m_s": 0.005}
"""The defaults of a real arm, and of its rehearsal."""


def _tilt_in_radians(table: object) -> object:
    """People write degrees."""
    if not isinstance(table, dict):
        return table
    if "tilt_rad" in table:
        raise ValueError("tilt_rad is not a setting; give tilt_deg")
    table = dict(table)
    if "tilt_deg" in table:
        try:
            table["tilt_rad"] = math.radians(float(table.pop("tilt_deg")))
        except TypeError, ValueError:
            raise ValueError("tilt_deg must be a number") from None
    return table


def _fits_a_header(token: SecretStr) -> SecretStr:
    if not all("!" <= character <= "~" for character in token.get_secret_value()):
        raise ValueError("WALLGRASP_TOKEN must be printable ASCII without spaces")
    return token


def _known_model(model: str) -> str:
    if model not in MODELS:
        raise ValueError(f"there is no arm {model!r}; choose from {', '.join(MODELS)}")
    return model


def _at_home(path: Path | str) -> Path:
    """`Path.expanduser` raises for an unknown user, where a shell keeps the name."""
    return Path(os.path.expanduser(path))  # noqa: PTH111


def _without_port(name: str) -> str:
    if not re.fullmatch(r"[\w.-]+", name):
        raise ValueError(f"{name!r} must be a bare host name, with no scheme, port or wildcard")
    return name


Location = Annotated[Path, AfterValidator(_at_home)]
Count = Annotated[int, Field(ge=0, le=255)]


class ArmSettings(Input):
    host: Annotated[str, Field(pattern=r"^[A-Za-z0-9]([A-Za-z0-9.-]*[A-Za-z0-9])?$")] | None = None
    """It has no default, so that no arm is ever reached by accident."""
    model: Annotated[str, AfterValidator(_known_model)] | None = None


class GripperSettings(Input):
    speed: Count = Squeeze.speed
    force: Annotated[Count, Field(ge=1)] = Squeeze.force
    """With 0, a Robotiq does not follow an object that slips."""


class CameraSettings(Input):
    serial: Annotated[str, Field(min_length=1)] | None = None
    recording: Location | None = None
    camera_to_workspace: CameraPose | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.serial and self.recording:
            raise ValueError("give serial or recording, not both")
        return self


class SiteSettings(Declarations):
    keep_out_m: tuple[Polygon, ...] = ()

    def applied_to(self, site: Site) -> Site:
        zones = tuple(np.array(zone) for zone in self.keep_out_m)
        return replace(super().applied_to(site), keep_out_m=(*site.keep_out_m, *zones))


class SimSettings(SimScene):
    """The first scene, and how fast the simulated cell moves."""

    speed: Annotated[float, Field(ge=0.05, le=100)] | Literal["unpaced"] = 2.0
    """Simulated seconds in one real second."""

    @property
    def paced_speed(self) -> float | None:
        return None if self.speed == "unpaced" else self.speed


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_nested_delimiter="__",
        env_ignore_empty=True,
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
    )

    robot: Literal["sim", "emulated", "ur", "none"] = "sim"
    host: Annotated[str, Field(min_length=1)] = "127.0.0.1"
    port: Annotated[int, Field(ge=0, le=65535)] = 8000
    allowed_hosts: tuple[Annotated[str, AfterValidator(_without_port)], ...] = ()
    token: Annotated[SecretStr, AfterValidator(_fits_a_header)] | None = None
    data_dir: Location = Field(default_factory=lambda: user_data_path("wallgrasp"))
    weights: Location | None = None
    poke_weights: Location | None = None
    retention_mib: Annotated[float, Field(ge=10)] = 2048
    proposal_lifetime_s: Annotated[float, Field(ge=1, le=60)] = 60.0
    tool: Annotated[Tool, BeforeValidator(_tilt_in_radians)] = Tool()
    pace: Pace = Pace()
    site: SiteSettings = SiteSettings()
    arm: ArmSettings = ArmSettings()
    gripper: GripperSettings = GripperSettings()
    camera: CameraSettings = CameraSettings()
    sim: SimSettings = SimSettings()

    @model_validator(mode="before")
    @classmethod
    def _takes_no_boolean(cls, given: dict[str, Any]) -> dict[str, Any]:
        for table in (given, given.get("tool"), given.get("pace")):
            refuse_booleans(table, table if isinstance(table, dict) else ())
        return given

    @model_validator(mode="before")
    @classmethod
    def _slows_a_real_arm(cls, given: dict[str, Any]) -> dict[str, Any]:
        pace = given.get("pace", {})
        if given.get("robot") in ("ur", "emulated") and isinstance(pace, dict):
            return {**given, "pace": SLOW_PACE | pace}
        return given

    @model_validator(mode="after")
    def _names_its_devices(self) -> Self:
        camera = self.camera
        if self.robot == "ur" and not (self.arm.host and self.arm.model):
            raise ValueError("a real arm needs host and model under [arm] in cell.toml")
        if self.robot == "ur" and (camera.recording or camera.camera_to_workspace):
            raise ValueError(
                "a real arm needs a live camera whose pose its calibration has found; remove "
                "camera.recording and camera.camera_to_workspace"
            )
        chosen = camera.serial or camera.recording
        if self.robot == "none" and chosen and not camera.camera_to_workspace:
            raise ValueError("a camera without a robot needs camera.camera_to_workspace")
        return self

    @model_validator(mode="after")
    def _exposes_no_guessable_token(self) -> Self:
        exposed = self.host not in LOOPBACK or self.allowed_hosts
        if exposed and self.token and len(self.token) < MIN_EXPOSED_TOKEN_LENGTH:
            raise ValueError(
                f"WALLGRASP_TOKEN needs at least {MIN_EXPOSED_TOKEN_LENGTH} characters on a "
                "server that other computers can reach"
            )
        return self


def load_settings(config: Path | None = None, **flags: object) -> Settings:
    """Raises `InputError`. A flag of None was not given."""
    _refuse_unknown_variables()
    if config is None and os.environ.get(CONFIG_VARIABLE):
        config = Path(os.environ[CONFIG_VARIABLE])
    if config is None and DEFAULT_CONFIG.exists():
        config = DEFAULT_CONFIG
    from_file = _read_file(config) if config else {}

    class Layered(Settings):
        @classmethod
        def settings_customise_sources(
            cls,
            settings_cls: type[BaseSettings],
            init_settings: PydanticBaseSettingsSource,
            env_settings: PydanticBaseSettingsSource,
            dotenv_settings: PydanticBaseSettingsSource,
            file_secret_settings: PydanticBaseSettingsSource,
        ) -> tuple[PydanticBaseSettingsSource, ...]:
            return init_settings, env_settings, InitSettingsSource(settings_cls, from_file)

    given: dict[str, Any] = {name: value for name, value in flags.items() if value is not None}
    try:
        return Layered(**given)
    except SettingsError as error:
        raise InputError(f"settings: {error}; a list or table in a variable is JSON") from None
    except ValidationError as error:
        faults = (
            {**fault, "msg": "there is no such setting"}
            if fault["type"] in ("extra_forbidden", "unexpected_keyword_argument")
            else fault
            for fault in error.errors()
        )
        raise InputError(f"settings: {describe_faults(faults)}") from None


def _refuse_unknown_variables() -> None:
    """pydantic-settings would ignore them, and a misspelt limit must not go unnoticed."""
    known = {CONFIG_VARIABLE, *(PREFIX + name.upper() for name in Settings.model_fields)}
    tables = tuple(f"{PREFIX}{name.upper()}__" for name in TABLES)
    for variable in map(str.upper, os.environ):
        if variable.startswith(PREFIX) and not (variable in known or variable.startswith(tables)):
            raise InputError(
                f"settings: {variable} is not a setting; a key in a table takes two underscores, "
                "as in WALLGRASP_SIM__SPEED"
            )


def _read_file(path: Path) -> dict[str, Any]:
    try:
        table = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text; save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None
    if "token" in map(str.lower, table):
        raise InputError(f"{path} must not hold a token; set WALLGRASP_TOKEN instead")
    paths = ((table, name) for name in ("data_dir", "weights", "poke_weights"))
    for owner, name in *paths, (table.get("camera"), "recording"):
        if isinstance(owner, dict) and isinstance(owner.get(name), str):
            owner[name] = path.parent / _at_home(owner[name])
    return table
