"""What all models of callers' input share."""

from typing import Self

from pydantic import BaseModel, ConfigDict, ValidationError

from wallgrasp.wire.errors import InputError, describe_faults

MAX_JSON_BYTES = 256 * 1024


class Input(BaseModel):
    """Immutable, finite, and with no unknown keys, so that a misspelt option is never ignored."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, use_attribute_docstrings=True
    )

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
