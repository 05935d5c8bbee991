"""Saving a model: atomically, and only over another model."""

import os
import re
from pathlib import Path

from sepsiscast.model.catalog import POINTER, SUFFIX
from sepsiscast.model.model import Model
from sepsiscast.model.storage import is_model_file, pack_model
from sepsiscast.writing.files import check_replaceable, head, write_whole


def check_model_path(path: Path) -> None:
    check_replaceable(path, "a sepsiscast model", is_model_file)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model as one file."""
    check_model_path(Path(path))
    write_whole(Path(path), pack_model(model))


def check_model_folder(folder: Path, name: str) -> None:
    check_model_path(folder / f"{name}{SUFFIX}")
    check_replaceable(folder / POINTER, "the name of a default model", _is_pointer)


def save_as_default(model: Model, folder: Path) -> Path:
    check_model_folder(folder, model.name)
    path = folder / f"{model.name}{SUFFIX}"
    save_model(model, path)
    write_whole(folder / POINTER, f"{path.name}\n".encode())
    return path


def _is_pointer(path: Path) -> bool:
    return bool(re.fullmatch(rf"[^\n]+{re.escape(SUFFIX)}\s*".encode(), head(path)))
