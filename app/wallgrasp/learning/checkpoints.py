"""The file from which a training run resumes."""

from io import BytesIO
from pathlib import Path
from typing import Any

import torch

from wallgrasp.wire.drafts import replace_file
from wallgrasp.wire.errors import InputError

VERSION = 1


def save_checkpoint(path: Path, recipe: dict[str, object], state: dict[str, Any]) -> None:
    """`recipe` is what a resumed run may not change."""
    content = BytesIO()
    torch.save({"version": VERSION, "recipe": recipe, **state}, content)
    replace_file(path, content.getvalue())


def load_checkpoint(path: Path, recipe: dict[str, object], device: torch.device) -> dict[str, Any]:
    checkpoint: dict[str, Any] = torch.load(path, map_location=device)
    if checkpoint["version"] != VERSION:
        raise InputError(f"{path} has version {checkpoint['version']}, not {VERSION}")
    for name, value in recipe.items():
        if (was := checkpoint["recipe"].get(name)) != value:
            raise InputError(
                f"{path.parent} holds a run with {name} {was}; train into another folder"
            )
    return checkpoint
