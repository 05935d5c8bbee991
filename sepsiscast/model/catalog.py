"""Finding a model by name or path. A folder of models names its default in `default.txt`."""

import os
import re
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.model.model import Model
from sepsiscast.model.storage import check_model_path, read_model, save_model
from sepsiscast.writing.files import check_replaceable, head, write_whole

VARIABLE = "SEPSISCAST_MODEL"
SUFFIX = ".sepsiscast"
_POINTER = "default.txt"
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the checkout's model/ inside the package.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent / "model"


def find_model(choice: str | os.PathLike[str] | None = None) -> Path:
    """The file for a name, a path or a folder. With no choice: SEPSISCAST_MODEL, else the shipped default."""
    choice = os.fspath(choice or os.environ.get(VARIABLE) or SHIPPED)
    names = sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))
    path = SHIPPED / f"{choice}{SUFFIX}" if choice in names else Path(choice)
    if path.is_dir():
        if not (path / _POINTER).is_file():
            raise SepsiscastError(f"{path} has no {_POINTER} to name its default model. Give a model's file.")
        path /= (path / _POINTER).read_text("utf-8-sig", "replace").strip()
    if not path.is_file():
        raise SepsiscastError(f"There is no model {str(path)!r}. Give a file, or one of: {', '.join(names)}.")
    return path


def load_model(choice: str | os.PathLike[str] | None = None) -> Model:
    """Load a shipped model by name, a model file, or a folder's default.

    With no choice it loads what SEPSISCAST_MODEL names, or else the shipped default.
    """
    return read_model(find_model(choice))


ModelChoice = Model | str | os.PathLike[str] | None


def resolve_model(choice: ModelChoice) -> Model:
    """A model as it is, or else loaded."""
    return choice if isinstance(choice, Model) else load_model(choice)


def load_and_name(choice: str | None = None) -> tuple[Model, str]:
    """The model, and the line that tells the user which it is."""
    path = find_model(choice)
    model = read_model(path)
    return model, f"Loaded model {model.name} from {path}"


def check_model_folder(folder: Path, name: str) -> None:
    check_model_path(folder / f"{name}{SUFFIX}")
    check_replaceable(folder / _POINTER, "the name of a default model", _is_pointer)


def save_as_default(model: Model, folder: Path) -> Path:
    check_model_folder(folder, model.name)
    path = folder / f"{model.name}{SUFFIX}"
    save_model(model, path)
    write_whole(folder / _POINTER, f"{path.name}\n".encode())
    return path


def _is_pointer(path: Path) -> bool:
    return bool(re.fullmatch(rb"[^\n]+\.sepsiscast\s*", head(path)))
