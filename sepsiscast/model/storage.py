"""The model file: a zip of a JSON manifest, LightGBM's text models, and the training stays' digests."""

import hashlib
import io
import json
import os
import zipfile
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from sepsiscast.errors import SepsiscastError
from sepsiscast.featurising import FeatureSet
from sepsiscast.model.calibration import Calibration
from sepsiscast.model.model import Model
from sepsiscast.model.policy import AlertPolicy
from sepsiscast.schema.variables import LAST_HOUR, NAMES
from sepsiscast.utility import Utility
from sepsiscast.writing.files import check_replaceable, head, write_whole

FORMAT_VERSION = 1
LARGEST_UNPACKED = 1 << 26
_FORMAT = "sepsiscast-model"
_MANIFEST = "sepsiscast.json"
_STAYS = "stays.bin"


def is_model_file(path: Path) -> bool:
    """True for a damaged model as well, which may be replaced: the manifest's name opens the file."""
    start = head(path)
    return start.startswith(b"PK") and _MANIFEST.encode() in start[:64]


def check_model_path(path: Path) -> None:
    check_replaceable(path, "a sepsiscast model", is_model_file)


def save_model(model: Model, path: str | os.PathLike[str]) -> None:
    """Write a model as one file, atomically, and only over another model. Equal models give equal bytes."""
    check_model_path(Path(path))
    manifest = {
        "format": _FORMAT,
        "format_version": FORMAT_VERSION,
        "name": model.name,
        "threshold": model.threshold,
        "calibration": asdict(model.calibration),
        "utility": asdict(model.utility),
        "provenance": model.provenance,
        "boosters": [
            {"weight": weight, "sha256": _digest(text)}
            for text, weight in zip(model.boosters, model.weights, strict=True)
        ],
        "means": dict(zip(NAMES, model.means.tolist(), strict=True)),
        "features": asdict(model.features),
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
    write_whole(Path(path), packed.getvalue())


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
    model = _from_manifest(manifest, boosters, read(_STAYS))
    if manifest["feature_names"] != model.features.names:
        raise SepsiscastError("it uses features that this release does not compute")
    _ = model.forest
    return model


def _from_manifest(manifest: dict[str, Any], boosters: tuple[str, ...], trained_on: bytes) -> Model:
    stored = manifest["calibration"]
    slope, intercept = _finite([stored["slope"], stored["intercept"]])
    calibration = Calibration(slope, intercept, _finite(stored["hours"]), _finite(stored["terms"]))
    hours = calibration.hours
    if len(hours) != len(calibration.terms) or list(hours) != sorted(hours) or not 0 <= hours[-1] <= LAST_HOUR:
        raise ValueError("its stay-length term is malformed")
    if calibration.slope <= 0 or not 0 < manifest["threshold"] < 1 or not boosters:
        raise ValueError("its calibration, threshold or ensemble is out of range")
    return Model(
        name=str(manifest["name"]),
        features=FeatureSet(**manifest["features"]),
        means=np.array(_finite([manifest["means"][name] for name in NAMES])),
        boosters=boosters,
        weights=_finite([booster["weight"] for booster in manifest["boosters"]]),
        calibration=calibration,
        policy=AlertPolicy(manifest["threshold"]),
        utility=Utility(**manifest["utility"]),
        provenance=dict(manifest["provenance"]),
        trained_on=np.frombuffer(trained_on, "<u8"),
    )


def _finite(numbers: list[Any]) -> tuple[Any, ...]:
    if not np.isfinite(floats := tuple(map(float, numbers))).all():
        raise ValueError("a number is not finite")
    return floats


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
