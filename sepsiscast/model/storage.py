"""The model file: a zip of a JSON manifest, LightGBM's text models, and the training stays' digests."""

import hashlib
import io
import json
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.featurising.featureset import FeatureSet
from sepsiscast.model.calibration import Calibration
from sepsiscast.model.model import Model
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.schema.variables import CHALLENGE, LAST_HOUR, Schema, Variable
from sepsiscast.utility import Utility

FORMAT_VERSION = 2
LARGEST_UNPACKED = 1 << 26
_FORMAT = "sepsiscast-model"
_MANIFEST = "sepsiscast.json"
_STAYS = "stays.bin"


def is_model_file(path: Path) -> bool:
    """True for a damaged model as well, which may be replaced: the manifest's name opens the file."""
    with open(path, "rb") as file:
        start = file.read(64)
    return start.startswith(b"PK") and _MANIFEST.encode() in start


def pack_model(model: Model) -> bytes:
    """Equal models give equal bytes."""
    manifest = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "name": model.name,
        "recipe": model.recipe,
        "policy": asdict(model.policy),
        "calibration": asdict(model.calibration),
        "utility": asdict(model.utility),
        "provenance": model.provenance,
        "boosters": [
            {"weight": weight, "sha256": _digest(text)}
            for text, weight in zip(model.boosters, model.weights, strict=True)
        ],
        "own_variables": [_facts(variable) for variable in model.schema.variables[len(CHALLENGE) :]],
        "stand_ins": dict(zip(model.schema.names, model.stand_ins.tolist(), strict=True)),
        "window": model.features.window,
        "feature_names": model.features.names,
    }
    members = {
        _MANIFEST: json.dumps(manifest, indent=1, allow_nan=False).encode(),
        **{f"booster-{index}.txt": text.encode() for index, text in enumerate(model.boosters)},
        _STAYS: np.unique(model.trained_on).astype("<u8").tobytes(),
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _facts(variable: Variable) -> dict[str, Any]:
    defaults = Variable._field_defaults | {"telltale": variable.telltale}  # Only built-in variables have one.
    return {key: fact for key, fact in variable._asdict().items() if key not in defaults or fact != defaults[key]}


def read_model(path: Path) -> Model:
    """Check everything here, so that neither LightGBM nor compiled code ever meets a bad file."""
    try:
        if not is_model_file(path):
            raise SepsiscastError("it is not a sepsiscast model file")
        with zipfile.ZipFile(path) as archive:
            return _unpack(archive)
    except SepsiscastError as error:
        raise SepsiscastError(f"Cannot load {path}: {str(error).rstrip('.')}.") from error
    except PermissionError:
        raise
    except (
        zipfile.BadZipFile,
        zlib.error,
        ArithmeticError,
        EOFError,
        LookupError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise SepsiscastError(f"Cannot load {path}: the file is cut short or corrupt ({error}).") from error


def _unpack(archive: zipfile.ZipFile) -> Model:
    if sum(member.file_size for member in archive.infolist()) > LARGEST_UNPACKED:
        raise SepsiscastError(f"it unpacks to more than the limit of {LARGEST_UNPACKED >> 20} MB")

    def read(name: str) -> bytes:
        member = archive.getinfo(name)
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise ValueError("unknown compression")
        with archive.open(member) as file:  # Asking for the stated size keeps a false one harmless.
            return file.read(member.file_size + 1)

    manifest = json.loads(read(_MANIFEST))
    if manifest["format"] != _FORMAT:
        raise SepsiscastError("it is not a sepsiscast model file")
    if manifest["format_version"] > FORMAT_VERSION:
        raise SepsiscastError(
            f"its format {manifest['format_version']} is newer than this release's {FORMAT_VERSION}. Upgrade sepsiscast"
        )
    boosters = tuple(read(f"booster-{index}.txt").decode() for index in range(len(manifest["boosters"])))
    if list(map(_digest, boosters)) != [booster["sha256"] for booster in manifest["boosters"]]:
        raise ValueError("its trees were altered")
    if manifest["format_version"] == 1:
        manifest = _from_format_1(manifest)
    model = _from_manifest(manifest, boosters, read(_STAYS))
    _ = model.forest
    return model


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    return manifest | {
        "recipe": manifest["provenance"]["recipe"]["name"],
        "policy": {"threshold": manifest["threshold"]},
        "own_variables": [],
        "stand_ins": manifest["means"],
        "window": manifest["features"]["window"],
    }


def _from_manifest(manifest: dict[str, Any], boosters: tuple[str, ...], trained_on: bytes) -> Model:
    stored = manifest["calibration"]
    slope, intercept = _finite([stored["slope"], stored["intercept"]])
    calibration = Calibration(slope, intercept, _finite(stored["hours"]), _finite(stored["terms"]))
    hours = calibration.hours
    if len(hours) != len(calibration.terms) or list(hours) != sorted(hours) or not 0 <= hours[-1] <= LAST_HOUR:
        raise ValueError("its stay-length term is malformed")
    if calibration.slope <= 0 or not boosters:
        raise ValueError("its calibration or ensemble is out of range")
    schema = Schema((*CHALLENGE, *map(_own_variable, manifest["own_variables"])))
    return Model(
        name=str(manifest["name"]),
        recipe=str(manifest["recipe"]),
        features=FeatureSet(tuple(manifest["feature_names"]), manifest["window"], schema),
        stand_ins=np.array(_finite([manifest["stand_ins"][name] for name in schema.names])),
        boosters=boosters,
        weights=_finite([booster["weight"] for booster in manifest["boosters"]]),
        calibration=calibration,
        policy=AlertPolicy(**manifest["policy"]),
        utility=Utility(**manifest["utility"]),
        provenance=dict(manifest["provenance"]),
        trained_on=np.frombuffer(trained_on, "<u8"),
    )


def _own_variable(facts: dict[str, Any]) -> Variable:
    def frozen(fact: Any) -> Any:
        return tuple(map(frozen, fact)) if isinstance(fact, list) else fact

    variable = Variable(**{key: frozen(fact) for key, fact in dict(facts).items()})
    if not isinstance(variable.name, str) or not variable.has_range:
        raise ValueError("one of its variables is malformed")
    return variable


def _finite(numbers: list[Any]) -> tuple[Any, ...]:
    if not np.isfinite(floats := tuple(map(float, numbers))).all():
        raise ValueError("a number is not finite")
    return floats


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
