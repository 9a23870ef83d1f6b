"""What all models of callers' input share."""

import json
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


def read_text(document: bytes, name: str, language: str, max_bytes: int) -> str:
    """`name` is what the caller knows the document as."""
    if len(document) > max_bytes:
        raise InputError(f"{name} is over {max_bytes // 1024} KiB; it should be {language}")
    try:
        return document.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{name} is not UTF-8 text; save it as UTF-8 {language}") from None


def without_repeats(pairs: Iterable[tuple[str, object]]) -> dict[str, object]:
    """Parsers keep the last of a repeated key, which may not be the one that was meant."""
    table: dict[str, object] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"{key[:40]!r} is given twice; give it once")
        table[key] = value
    return table


class Input(BaseModel):
    """Immutable, finite, and with no unknown keys, so that a misspelt option is never ignored."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

    @model_validator(mode="before")
    @classmethod
    def _takes_no_boolean_for_a_number(cls, given: object) -> object:
        fields = cls.model_fields
        refuse_booleans(
            given, (name for name in fields if fields[name].annotation not in (bool, bool | None))
        )
        return given

    @classmethod
    def read(cls, document: bytes, name: str) -> Self:
        """Parse UTF-8 JSON. `name` is what the caller knows the document as."""
        text = read_text(document, name, "JSON", MAX_JSON_BYTES)
        try:
            # pydantic goes first, since it bounds the nesting.
            model = cls.model_validate_json(text)
            json.loads(text, object_pairs_hook=without_repeats)
        except ValidationError as error:
            raise InputError(f"{name}: {describe_faults(error.errors())}") from None
        except ValueError as error:
            raise InputError(f"{name}: {error}") from None
        return model
