"""What all models of callers' input share."""

from collections.abc import Iterable
from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from wallgrasp.wire.errors import InputError, describe_faults

MAX_JSON_BYTES = 256 * 1024


def refuse_booleans(table: object, names: Iterable[str]) -> None:
    """pydantic takes true for 1, so that `apron_m = true` would declare a metre clear."""
    for name in names:
        if isinstance(table, dict) and _holds_a_boolean(table.get(name)):
            raise ValueError(f"{name} cannot be true or false")


def _holds_a_boolean(value: object) -> bool:
    return any(map(_holds_a_boolean, value)) if isinstance(value, list) else isinstance(value, bool)


class Input(BaseModel):
    """Immutable, finite, and with no unknown keys, so that a misspelt option is never ignored."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _takes_no_boolean_for_a_number(cls, given: object) -> object:
        fields = cls.model_fields
        refuse_booleans(given, (name for name in fields if fields[name].annotation is not bool))
        return given

    @classmethod
    def read(cls, document: bytes, name: str) -> Self:
        """Parse UTF-8 JSON. `name` is what the caller knows the document as."""
        if len(document) > MAX_JSON_BYTES:
            raise InputError(f"{name} is over {MAX_JSON_BYTES // 1024} KiB; it should be JSON")
        try:
            return cls.model_validate_json(document.decode("utf-8-sig"))
        except UnicodeDecodeError:
            raise InputError(f"{name} is not UTF-8 text; save it as UTF-8 JSON") from None
        except ValidationError as error:
            raise InputError(f"{name}: {describe_faults(error.errors())}") from None
