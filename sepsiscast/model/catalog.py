"""Finding a model by name or path. A folder of models names its default in `default.txt`."""

import os
from pathlib import Path

from sepsiscast.errors import SepsiscastError
from sepsiscast.model.model import Model
from sepsiscast.model.storage import read_model

VARIABLE = "SEPSISCAST_MODEL"
SUFFIX = ".sepsiscast"
POINTER = "default.txt"
_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the checkout's model/ inside the package.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent / "model"
DEFAULT = "robust"  # For the command and the Python API, whose users have a hospital's records.
ENTRY_DEFAULT = SHIPPED  # For the challenge's entry: what training last put in model/, and as shipped `leaderboard`.
Choice = str | os.PathLike[str]


def find_model(choice: Choice | None = None, default: Choice = DEFAULT) -> Path:
    """The file for a name, a path or a folder. With no choice: SEPSISCAST_MODEL, else `default`."""
    choice = os.fspath(choice or os.environ.get(VARIABLE) or default)
    names = sorted(path.stem for path in SHIPPED.glob(f"*{SUFFIX}"))
    path = SHIPPED / f"{choice}{SUFFIX}" if choice in names else Path(choice)
    if path.is_dir():
        if not (path / POINTER).is_file():
            raise SepsiscastError(f"{path} has no {POINTER} to name its default model. Give a model's file.")
        path /= (path / POINTER).read_text("utf-8-sig", "replace").strip()
    if not path.is_file():
        raise SepsiscastError(f"There is no model {str(path)!r}. Give a file, or one of: {', '.join(names)}.")
    return path


def load_model(choice: Choice | None = None) -> Model:
    """Load a shipped model by name, a model file, or a folder's default.

    With no choice it loads what SEPSISCAST_MODEL names, or else `robust`.
    """
    return read_model(find_model(choice))


ModelChoice = Model | Choice | None


def resolve_model(choice: ModelChoice) -> Model:
    """A model as it is, or else loaded."""
    return choice if isinstance(choice, Model) else load_model(choice)


def load_and_name(choice: Choice | None = None, default: Choice = DEFAULT) -> tuple[Model, str]:
    """The model, and the line that tells the user which it is."""
    path = find_model(choice, default)
    model = read_model(path)
    return model, f"Loaded model {model.name} from {path}"
